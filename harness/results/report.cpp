#include "harness/results/report.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/results/baseline.h"
#include "harness/results/fleet.h"

namespace ibconform {
namespace {

std::string word_for(ExitStatus status) {
  if (status == ExitStatus::clean) return "PASSED";
  return status == ExitStatus::findings ? "FAILED" : "COULD NOT TEST";
}

std::string counts_of(const Results& results) {
  std::string text;
  for (const Verdict verdict : all_verdicts) {
    const size_t count = count_with(results.cases, verdict);
    if (count > 0) text += (text.empty() ? "" : ", ") + count_text(verdict, count);
  }
  if (text.empty()) return "nothing ran";
  return fmt::format("{} ({} of {})", text, count_of(results.cases.size(), "case"),
                     count_of(by_check(results.cases).size(), "check"));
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

std::string summary_of(const Comparison& comparison) {
  const size_t worse = comparison.worse.size();
  return fmt::format("{} worse than the baseline, {} better; ",
                     worse == 0 ? "nothing" : count_of(worse, "case"), comparison.better.size());
}

std::string summary_of(const Fleet& fleet) {
  std::set<std::string_view> troubled;
  for (const HostGroup& group : fleet.groups)
    troubled.insert(group.hosts.begin(), group.hosts.end());
  return fmt::format("{} of {} clean; ",
                     fleet.reported.size() + fleet.missing.size() - troubled.size(),
                     count_of(fleet.reported.size() + fleet.missing.size(), "host"));
}

bool fails_only_for_improvements(const Report& report) {
  const auto is_harmless = [&](const Finding& finding) {
    return report.improvements.contains(finding.object.text()) ||
           (finding.advisory && !report.results.facts.strict);
  };
  return report.results.incomplete.empty() &&
         std::ranges::all_of(report.results.cases, [&](const CaseResult& result) {
           if (result.verdict == Verdict::error) return false;
           return !fails_the_run(report, result) ||
                  (result.check.id.starts_with("inventory.") && !result.findings.empty() &&
                   std::ranges::all_of(result.findings, is_harmless));
         });
}

}  // namespace

size_t count_with(std::span<const CaseResult> cases, Verdict verdict) {
  return std::ranges::count(cases, verdict, &CaseResult::verdict);
}

std::string count_text(Verdict verdict, size_t count) {
  switch (verdict) {
    case Verdict::fail: return fmt::format("{} failed", count);
    case Verdict::error: return count_of(count, "error");
    case Verdict::warning: return count_of(count, "warning");
    case Verdict::known: return fmt::format("{} known", count);
    case Verdict::pass: return fmt::format("{} passed", count);
    case Verdict::skipped: break;
  }
  return fmt::format("{} skipped", count);
}

std::vector<std::span<const CaseResult>> by_check(std::span<const CaseResult> cases) {
  std::vector<std::span<const CaseResult>> checks;
  while (!cases.empty()) {
    size_t count = 1;
    while (count < cases.size() && cases[count].check.id == cases[0].check.id) ++count;
    checks.push_back(cases.first(count));
    cases = cases.subspan(count);
  }
  return checks;
}

Conclusion conclude(const Report& report) {
  const Results& results = report.results;
  const ExitStatus status = status_of(report);
  std::string detail = report.proviso.empty() ? "" : report.proviso + "; ";
  if (report.baseline) detail += summary_of(*report.baseline);
  if (report.fleet) detail += summary_of(*report.fleet);
  detail += counts_of(results);
  if (const size_t moved = results.facts.ports_moved) {
    detail += "; the fabric changed during the run, at " + count_of(moved, "port");
  }
  if (const size_t forgiven = results.facts.forgiven) {
    detail += "; " + count_of(forgiven, "mismatch was", "mismatches were") + " forgiven";
  }
  if (!results.incomplete.empty()) detail += "; the run is incomplete";
  detail += caveats(report.partly_compared, status == ExitStatus::findings &&
                                                !report.improvements.empty() &&
                                                fails_only_for_improvements(report));
  return {status, word_for(status), detail};
}

std::string caveats(const std::vector<std::string>& partly_compared,
                    bool fails_only_for_improvements) {
  std::string text;
  if (!partly_compared.empty()) {
    text = fmt::format("; partition{} {} compared only in part",
                       partly_compared.size() > 1 ? "s" : "", list_of(partly_compared, 4));
  }
  if (fails_only_for_improvements) {
    text += "; it fails only for improvements, which --allow-improvements accepts";
  }
  return text;
}

bool fails_the_run(const Report& report, const CaseResult& result) {
  if (report.baseline) return report.baseline->is_worse(result);
  return counts_as_failure(result.verdict, report.results.facts.strict);
}

std::string rule_of(const Check& check) {
  return check.cites.empty() ? check.statement : check.statement + " [" + check.cites + ']';
}

std::string list_of(const std::vector<std::string>& names, size_t most) {
  const auto named = std::span(names).first(std::min(names.size(), most));
  return fmt::format("{}{}", fmt::join(named, ", "),
                     names.size() > most ? fmt::format(" and {} more", names.size() - most) : "");
}

}  // namespace ibconform
