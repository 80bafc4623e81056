#include "harness/results/results.h"

#include <algorithm>
#include <array>

#include "harness/base/text.h"

namespace ibconform {

std::string to_text(Basis basis) {
  constexpr std::array names = {"compliance", "consistency", "convention", "advice"};
  return names.at(static_cast<size_t>(basis));
}

std::string to_text(Verdict verdict) {
  constexpr std::array names = {"skipped", "pass", "known", "warning", "error", "fail"};
  return names.at(static_cast<size_t>(verdict));
}

std::string DrillStep::text() const {
  return number == 0 ? "before the first step" : fmt::format("step {} ({})", number, event);
}

void CaseResult::skip(Lack for_lack_of, std::string_view why) {
  verdict = Verdict::skipped;
  lack = for_lack_of;
  reason = printable(why);
}

std::string to_text(Need need) {
  switch (need) {
    case Need::record: return "record";
    case Need::whole_record: return "whole_record";
    case Need::earlier_record: return "earlier_record";
    case Need::hardware: return "hardware";
    case Need::sm_files: return "sm_files";
    case Need::lab: return "lab";
    case Need::own_lab: return "own_lab";
    case Need::drill: return "drill";
    case Need::intent: return "intent";
    case Need::cabling_plan: return "cabling_plan";
    case Need::sa: break;
  }
  return "sa";
}

void sort_by_check(Results& results) {
  std::ranges::stable_sort(results.cases, {}, [](const CaseResult& each) { return each.check.id; });
}

void add_error(Results& results, const Check& step, const std::string& reason) {
  std::string one_line = reason;
  std::ranges::replace(one_line, '\n', ' ');
  results.cases.push_back(
      {.check = step, .verdict = Verdict::error, .reason = printable(one_line)});
}

bool counts_as_failure(Verdict verdict, bool strict) {
  return verdict == Verdict::fail || (strict && verdict == Verdict::warning);
}

ExitStatus exit_status(const Results& results) {
  bool something_ran = false;
  bool something_erred = !results.incomplete.empty();
  for (const CaseResult& result : results.cases) {
    if (counts_as_failure(result.verdict, results.facts.strict)) return ExitStatus::findings;
    something_ran = something_ran || result.verdict != Verdict::skipped;
    something_erred = something_erred || result.verdict == Verdict::error;
  }
  return something_ran && !something_erred ? ExitStatus::clean : ExitStatus::could_not_test;
}

}  // namespace ibconform
