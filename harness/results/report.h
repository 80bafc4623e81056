// What a command has to say. The console, JSON, JUnit and HTML reports are all written from this.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <span>

#include "harness/results/results.h"

namespace ibconform {

struct BuildDifferences;
struct Candidate;
struct Comparison;
struct DrillReport;
struct EngineRanking;
struct FabricMap;
struct FailureRanking;
struct Fleet;
struct LoadTest;
struct Qualification;
struct ReachChange;
struct RouteReport;
struct Timeline;

struct Report {
  std::string command = "run";
  Results results;
  // How the fabric looks from this host, in words that are the same on hosts that are alike.
  std::map<std::string, std::string> view;
  std::shared_ptr<const Comparison> baseline;  // With one, only what got worse is a failure.
  std::vector<std::string> partly_compared;    // The partitions of which something was not seen.
  std::string proviso;                         // What must be done for the verdict to hold.
  std::string account;                         // What happened, with which the verdict opens.
  std::shared_ptr<const std::vector<ReachChange>> reach;
  std::shared_ptr<const FabricMap> map;
  std::shared_ptr<const LoadTest> load;
  std::shared_ptr<const Fleet> fleet;
  std::shared_ptr<const RouteReport> routes;
  std::shared_ptr<const Candidate> candidate;
  std::shared_ptr<const DrillReport> drills;
  std::shared_ptr<const EngineRanking> engines;
  std::shared_ptr<const FailureRanking> failures;
  std::shared_ptr<const Timeline> timeline;
  std::shared_ptr<const Qualification> qualification;
  std::shared_ptr<const BuildDifferences> differences;
};

// Worst first.
inline constexpr std::array all_verdicts = {Verdict::fail,  Verdict::error, Verdict::warning,
                                            Verdict::known, Verdict::pass,  Verdict::skipped};

size_t count_with(std::span<const CaseResult> cases, Verdict verdict);
// "66 skipped", as the verdict says it.
std::string count_text(Verdict verdict, size_t count);

// The cases of each check, which are neighbours in a list that is in order of check id.
std::vector<std::span<const CaseResult>> by_check(std::span<const CaseResult> cases);

// Whether this case is one of the reasons for exit status 1.
bool fails_the_run(const Report& report, const CaseResult& result);

// Whether it only warns of how a scenario of `qualify` was built, which no operator can change.
bool is_about_a_fixture(const CaseResult& result);

// Whether what it says of routes holds only for the static ones.
bool may_route_adaptively(const Report& report);

// The statement, with what it cites.
std::string rule_of(const Check& check);

// "a, b, c and 9 more".
std::string list_of(const std::vector<std::string>& names, size_t most);
// "a, b and c".
std::string series_of(const std::vector<std::string>& parts);

}  // namespace ibconform
