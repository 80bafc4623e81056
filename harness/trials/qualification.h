// What `qualify` has tried, and how the results of its scenarios become one report.
#pragma once

#include "harness/results/catalogue.h"
#include "harness/results/deviations.h"

namespace ibconform {

// The checks that are about the SM's process and log, which no Run makes.
namespace qualify_check {
inline const DeclaredCheck configuration(
    {.id = "qualify.configuration",
     .scope = Scope::manager,
     .statement = "The SM accepts every option and file of a scenario"});
inline const DeclaredCheck ends({.id = "qualify.ends",
                                 .scope = Scope::manager,
                                 .statement = "On SIGTERM the SM ends soon, with status 0"});
inline const DeclaredCheck routing(
    {.id = "qualify.routing",
     .scope = Scope::manager,
     .statement = "The routing engine that was asked for is the one that runs"});
inline const DeclaredCheck starts({.id = "qualify.starts",
                                   .scope = Scope::manager,
                                   .statement = "The SM starts, and brings the subnet up"});
inline const DeclaredCheck survives(
    {.id = "qualify.survives",
     .scope = Scope::manager,
     .statement = "The SM keeps running and answering through every check"});
}  // namespace qualify_check

// One scenario. All its text is safe to print.
struct Trial {
  std::string name;
  std::string about;
  std::string command;  // Runs it again.
  Results results;
  std::string not_run;  // Why, if it was not.
};

struct Qualification {
  struct Row {
    std::string name;
    std::string about;
    std::string command;
    Verdict verdict = Verdict::skipped;  // Of its worst case; pass if that fails nothing.
    std::string not_run;
    size_t cases = 0;  // Those that ran.
    size_t failed = 0;
    double seconds = 0;
  };
  std::vector<Row> scenarios;
};

// Makes each warning a failure, unless it is advice. The globs name checks whose warnings are all
// failures, and those whose warnings are all advice.
void hold_to_conventions(Results& results, const std::vector<std::string>& insisted,
                         const std::vector<std::string>& advised,
                         const std::vector<Deviation>& deviations);

// Adds the counts of requests and the like.
void add_figures(RunFacts& total, const RunFacts& part);
// Each case gets its scenario's name in front of its variant. One that was skipped is kept only if
// no scenario ran it, and then once.
Results combined_results(const std::vector<Trial>& trials, const RunFacts& host);
Qualification qualification_of(const std::vector<Trial>& trials);

std::vector<std::string> scenario_columns();
std::vector<std::vector<std::string>> scenario_rows(const Qualification& qualification);

}  // namespace ibconform
