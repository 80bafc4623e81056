// What one build of the SM does otherwise than another.
#pragma once

#include "harness/base/files.h"
#include "harness/results/catalogue.h"
#include "harness/trials/candidate.h"

namespace ibconform {

inline const DeclaredCheck same_behaviour_check(
    {.id = "qualify.same",
     .scope = Scope::manager,
     .statement = "The SM answers, programs and writes what the build of --against does"});

// All that differs in one field, with its simplest example. All its text is safe to print.
struct BuildDifference {
  std::string kind;
  std::string attribute;
  std::string field;
  std::vector<std::string> scenarios;  // Those in which it was seen. A twin has none.
  bool accepted = false;

  std::string where;    // The scenario, drill and step.
  std::string object;   // The port that asked, was programmed or was told.
  std::string request;  // Empty unless it is an answer.
  std::string record;   // Of several.
  std::string before;
  std::string after;
  std::string command;  // Shows it again.

  std::string name() const { return kind + ' ' + attribute + ' ' + field; }
  std::string example() const;
};

struct BuildDifferences {
  Candidate::Program older;
  std::vector<BuildDifference> all;
  std::vector<std::string> by_chance;  // What the old build varies by itself, named likewise.
  std::set<std::string> compared;      // The scenarios whose labs have all run.
  size_t samples = 0;                  // How many answers, tables, Reports and files were compared.
};

// A line of the file for --accept. All are globs.
struct MeantDifference {
  std::string name;
  std::string scenario;
  std::string place;  // The file and line.

  bool covers(const std::string& difference, const std::string& in_scenario) const;
};

std::vector<MeantDifference> parse_meant_differences(const TextFile& file);

// One for each difference, or one that passes.
std::vector<CaseResult> cases_of(const BuildDifferences& differences);

std::string summary_of(const BuildDifferences& differences);
std::vector<std::string> difference_columns();
std::vector<std::vector<std::string>> difference_rows(const BuildDifferences& differences);

}  // namespace ibconform
