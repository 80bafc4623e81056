#include "harness/results/report.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/results/baseline.h"

namespace ibconform {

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

bool fails_the_run(const Report& report, const CaseResult& result) {
  if (report.baseline) return report.baseline->is_worse(result);
  return counts_as_failure(result.verdict, report.results.facts.strict);
}

bool is_about_a_fixture(const CaseResult& result) {
  return !result.scenario.empty() && result.verdict == Verdict::warning &&
         result.check.scope != Scope::run;
}

bool may_route_adaptively(const Report& report) {
  return std::ranges::count(report.results.notes, Note::Kind::adaptive_routing, &Note::kind) > 0;
}

std::string rule_of(const Check& check) {
  return check.cites.empty() ? check.statement : check.statement + " [" + check.cites + ']';
}

std::string list_of(const std::vector<std::string>& names, size_t most) {
  const auto named = std::span(names).first(std::min(names.size(), most));
  return fmt::format("{}{}", fmt::join(named, ", "),
                     names.size() > most ? fmt::format(" and {} more", names.size() - most) : "");
}

std::string series_of(const std::vector<std::string>& parts) {
  if (parts.size() < 2) return list_of(parts, 1);
  return fmt::format("{} and {}", fmt::join(parts.begin(), parts.end() - 1, ", "), parts.back());
}

}  // namespace ibconform
