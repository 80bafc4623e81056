#include "harness/diagnosis/diagnosis.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/diagnosis/clue.h"

namespace ibconform {
namespace {

// Empty if there is no room for it: a sentence that is cut short sends nobody anywhere.
std::string name_of(const Subject& culprit, size_t most_bytes) {
  if (culprit.text().size() <= most_bytes) return culprit.text();
  return short_text(culprit).size() <= most_bytes ? short_text(culprit) : "";
}

std::string start_with(const Cause& first, const std::vector<Cause>& causes) {
  constexpr size_t longest_culprit = 150;
  const std::string culprit = name_of(first.culprit, longest_culprit);
  if (culprit.empty()) return {};
  std::vector<std::string> others;
  for (const Cause& cause : causes) {
    const bool as_grave =
        cause.fails_the_run == first.fails_the_run && cause.verdict == first.verdict;
    const std::string other = name_of(short_text(cause.culprit), longest_culprit / 2);
    if (&cause != &first && as_grave && cause.is_news() && !other.empty() &&
        std::ranges::count(others, other) == 0)
      others.push_back(other);
  }
  if (others.size() > 3) {
    others[2] = fmt::format("{} more", others.size() - 2);
    others.resize(3);
  }
  return fmt::format("Look at {}{}. See `ibconform explain {}`.", culprit,
                     others.empty() ? "" : ", then at " + series_of(others), first.check);
}

// A bundle is read-only, so it cannot show how the SA takes a write.
std::string how_to_show_the_maker(const Report& report, const std::vector<Cause>& causes) {
  std::optional<Level> least;
  for (const Cause& cause : causes) {
    const Check& check = cause.sightings.front().result->check;
    // What an operator may have chosen, such as `reports 0`, is nothing to show the maker.
    const Finding* finding = cause.sightings.front().finding;
    if (cause.is_news() && finding && !finding->advisory && check.scope == Scope::sa)
      least = std::min(least.value_or(check.level), check.level);
  }
  if (!least || report.command != "run") return {};
  return *least == Level::read ? " For the SM's maker, run `ibconform bundle --anonymise -o FILE`."
                               : " For the SM's maker, run it again with `--trace FILE`.";
}

// The flag that would check most, of those that are safe on a fabric in use.
std::string check_more(const Report& report) {
  constexpr std::pair<Lack, const char*> steps[] = {
      {Lack::key, "Give `--smkey-file` to check what only a trusted port may see."},
      {Lack::inventory,
       "Record the fabric with `ibconform snapshot`, and give that to `--inventory` after a "
       "change."},
      {Lack::writes, "Add `--writes` to check joins, services and subscriptions too."}};
  if (report.command != "run") return {};
  for (const auto& [lack, step] : steps) {
    if (std::ranges::count(report.results.cases, lack, &CaseResult::lack) > 0) return step;
  }
  return {};
}

}  // namespace

Diagnosis diagnose(const Report& report) {
  const std::vector<CaseResult>& cases = report.results.cases;
  Diagnosis diagnosis{.causes = fold(clues_in(report)),
                      .known = reasons_for(cases, Verdict::known)};
  // If nothing ran, each reason is why nothing could be checked.
  const bool any_ran = count_with(cases, Verdict::skipped) < cases.size();
  for (Reason& reason : reasons_for(cases, Verdict::skipped)) {
    const bool applies = !any_ran || !reason.cases[0]->does_not_apply();
    (applies ? diagnosis.skipped : diagnosis.inapplicable).push_back(std::move(reason));
  }
  for (Note note : report.results.notes) {
    note.text = printable(note.text);
    if (note.is_a_gap()) {
      diagnosis.unchecked.push_back(std::move(note));
    } else {
      diagnosis.notes.push_back(note.sentence());
    }
  }
  const auto news = std::ranges::find_if(diagnosis.causes, &Cause::is_news);
  diagnosis.next_step =
      news == diagnosis.causes.end() ? check_more(report) : start_with(*news, diagnosis.causes);
  diagnosis.next_step =
      std::string(trim(diagnosis.next_step + how_to_show_the_maker(report, diagnosis.causes)));
  return diagnosis;
}

}  // namespace ibconform
