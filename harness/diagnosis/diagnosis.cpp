#include "harness/diagnosis/diagnosis.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "harness/base/screen.h"
#include "harness/base/text.h"
#include "harness/diagnosis/folding.h"

namespace ibconform {
namespace {

// Stored results hold a note as a sentence and nothing else.
bool tells_of_a_gap(const std::string& note) {
  constexpr std::array globs = {"not checked*",         "*not compared*",     "*could not be told*",
                                "*does not reproduce*", "* judged without *", "* left out *",
                                "* not tried*",         "*says nothing of*"};
  return std::ranges::any_of(globs, [&](const char* glob) { return glob_matches(glob, note); });
}

std::string start_with(const std::vector<Cause>& causes) {
  constexpr size_t longest_culprit = 150;
  const Cause& first = causes.front();
  if (first.culprit.empty()) return first.remedy;
  std::vector<std::string> others;
  for (const Cause& cause : std::span(causes).subspan(1)) {
    const bool as_grave = cause.fails_the_run == first.fails_the_run && !cause.in_baseline &&
                          cause.verdict == first.verdict;
    if (as_grave && !cause.culprit.empty())
      others.push_back(shortened(short_text(cause.culprit), longest_culprit / 2));
  }
  return fmt::format("Look at {}{}. See `ibconform explain {}`.",
                     shortened(first.culprit.text(), longest_culprit),
                     others.empty() ? "" : "; then at " + list_of(others, 2), first.check);
}

// The flag that would check most, of those that are safe on a fabric in use.
std::string check_more(const Report& report, const std::vector<Reason>& skipped) {
  const auto lacks = [&](std::string_view flag) {
    return std::ranges::any_of(
        skipped, [&](const Reason& reason) { return reason.text.find(flag) != std::string::npos; });
  };
  if (report.command != "run") return {};
  if (lacks("--smkey-file"))
    return "Give `--smkey-file` to check what only a trusted port may see.";
  if (lacks("--inventory"))
    return "Record the fabric with `ibconform snapshot`, and give that to `--inventory` after a "
           "change.";
  if (lacks("--writes")) return "Add `--writes` to check joins, services and subscriptions too.";
  return {};
}

}  // namespace

Diagnosis diagnose(const Report& report) {
  const std::vector<CaseResult>& cases = report.results.cases;
  Diagnosis diagnosis{.causes = fold(clues_in(report)),
                      .known = reasons_for(cases, Verdict::known),
                      .skipped = reasons_for(cases, Verdict::skipped)};
  for (const std::string& note : report.results.notes)
    (tells_of_a_gap(note) ? diagnosis.unchecked : diagnosis.notes).push_back(printable(note));
  const bool has_news = !diagnosis.causes.empty() && !diagnosis.causes.front().in_baseline;
  diagnosis.next_step =
      has_news ? start_with(diagnosis.causes) : check_more(report, diagnosis.skipped);
  return diagnosis;
}

}  // namespace ibconform
