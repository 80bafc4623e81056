#include "harness/results/conclusion.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/inventory/diff/diff.h"
#include "harness/results/baseline.h"
#include "harness/results/claims.h"
#include "harness/results/fleet.h"

namespace ibconform {
namespace {

constexpr const char* only_improvements =
    "it fails only for improvements, which --allow-improvements accepts";

std::string clauses(std::vector<std::string> parts) {
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, "; "));
}

ExitStatus status_of(const Report& report) {
  const Results& results = report.results;
  if (!report.baseline) return exit_status(results);
  if (!report.baseline->worse.empty()) return ExitStatus::findings;
  const bool tested = results.incomplete.empty() &&
                      count_with(results.cases, Verdict::error) == 0 &&
                      count_with(results.cases, Verdict::skipped) < results.cases.size();
  return tested ? ExitStatus::clean : ExitStatus::could_not_test;
}

std::string counts_of(const Results& results) {
  std::vector<std::string> counts;
  for (const Verdict verdict : all_verdicts) {
    if (const size_t count = count_with(results.cases, verdict))
      counts.push_back(count_text(verdict, count));
  }
  return count_of(results.cases.size(), "case") + (counts.empty() ? "" : ": ") +
         list_of(counts, counts.size());
}

std::string counts_of(const Fleet& fleet) {
  std::set<std::string_view> troubled;
  for (const HostGroup& group : fleet.groups)
    troubled.insert(group.hosts.begin(), group.hosts.end());
  const size_t all = fleet.reported.size() + fleet.missing.size();
  return fmt::format("{} of {} clean", all - troubled.size(), count_of(all, "host"));
}

bool fails_only_for_improvements(const Report& report) {
  const auto is_harmless = [&](const Finding& finding) {
    return finding.nuance == Nuance::improvement ||
           (finding.advisory && !report.results.facts.strict);
  };
  return report.results.incomplete.empty() &&
         std::ranges::all_of(report.results.cases, [&](const CaseResult& result) {
           if (result.verdict == Verdict::error) return false;
           return !fails_the_run(report, result) ||
                  (std::ranges::count(result.findings, Nuance::improvement, &Finding::nuance) > 0 &&
                   std::ranges::all_of(result.findings, is_harmless));
         });
}

std::string seen_in_part(const std::vector<std::string>& partitions) {
  if (partitions.empty()) return {};
  return fmt::format("partition{} {} could be compared only in part",
                     partitions.size() > 1 ? "s" : "", list_of(partitions, 4));
}

std::vector<std::string> caveats_of(const Report& report, ExitStatus status) {
  const RunFacts& facts = report.results.facts;
  std::vector<std::string> all{seen_in_part(report.partly_compared)};
  if (may_route_adaptively(report))
    all.emplace_back("adaptive routing may be on, and was not judged");
  if (facts.ports_moved > 0)
    all.push_back("the fabric changed during the run, at " + count_of(facts.ports_moved, "port"));
  if (facts.forgiven > 0)
    all.push_back(count_of(facts.forgiven, "mismatch was", "mismatches were") + " forgiven");
  if (!report.results.incomplete.empty()) all.emplace_back("the run is incomplete");
  if (status == ExitStatus::findings && fails_only_for_improvements(report))
    all.emplace_back(only_improvements);
  return all;
}

std::string found_in(const Diff& diff, ExitStatus status) {
  std::vector<std::string> same;
  std::vector<std::string> changed;
  for (const ChangeClass category : all_change_classes()) {
    if (diff.not_compared.contains(category)) continue;
    const auto is_of_it = [&](const Change& change) { return class_of(change.kind) == category; };
    (std::ranges::any_of(diff.changes, is_of_it) ? changed : same).push_back(to_text(category));
  }
  if (changed.empty()) return "both sides have the same " + series_of(same);
  return fmt::format("{} in {}{}",
                     status == ExitStatus::clean ? "there are only minor or accepted changes,"
                                                 : "there are changes",
                     series_of(changed),
                     same.empty() ? "" : "; all else that was compared is the same");
}

}  // namespace

std::string Conclusion::detail(const std::string& cause) const {
  const bool says_what_was_found = cause.empty() || status == ExitStatus::clean;
  return fmt::format("{} ({})",
                     clauses({lead, says_what_was_found ? found : "", cause, clauses(caveats)}),
                     counts);
}

Conclusion conclude(const Report& report) {
  const ExitStatus status = status_of(report);
  Conclusion conclusion{
      .status = status,
      .word = status == ExitStatus::findings ? "FAILED" : "COULD NOT TEST",
      .lead = clauses({report.proviso, report.account}),
      .found = claims_about(report),
      .caveats = caveats_of(report, status),
      .counts = clauses({report.fleet ? counts_of(*report.fleet) : "", counts_of(report.results)})};
  if (status == ExitStatus::clean) conclusion.word = "PASSED";
  if (const auto& baseline = report.baseline) {
    const std::string what = baseline->worse.empty() ? "nothing" : "something";
    if (status != ExitStatus::could_not_test)
      conclusion.lead = clauses({conclusion.lead, what + " is worse than the baseline"});
    conclusion.counts +=
        fmt::format("; {} worse, {} better", baseline->worse.size(), baseline->better.size());
  }
  return conclusion;
}

Conclusion conclude(const Diff& diff, bool strict) {
  const ExitStatus status = exit_status(diff, strict);
  const size_t classes = all_change_classes().size();
  Conclusion conclusion{.status = status,
                        .word = "UNCHANGED",
                        .found = found_in(diff, status),
                        .caveats = {seen_in_part(diff.unseen.partitions())},
                        .counts = fmt::format("{} of {} classes compared",
                                              classes - diff.not_compared.size(), classes)};
  if (status == ExitStatus::could_not_test) {
    conclusion.word = "COULD NOT COMPARE";
    conclusion.found = "no class that was asked for is on both sides";
  } else if (!diff.changes.empty()) {
    conclusion.word = status == ExitStatus::clean ? "NO FINDINGS" : "CHANGED";
    conclusion.counts = fmt::format(
        "{}, {} minor, {} accepted; {}", count_of(diff.count(Standing::finding), "finding"),
        diff.count(Standing::minor), diff.count(Standing::accepted), conclusion.counts);
  }
  const auto is_harmless = [&](const Change& change) {
    return change.is_improvement() || change.standing == Standing::accepted ||
           (change.standing == Standing::minor && !strict);
  };
  if (status == ExitStatus::findings && std::ranges::all_of(diff.changes, is_harmless))
    conclusion.caveats.emplace_back(only_improvements);
  return conclusion;
}

}  // namespace ibconform
