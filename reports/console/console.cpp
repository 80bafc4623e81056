// The one screen: the causes, what was not checked, the next step and the verdict.
#include "reports/console/console.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "harness/base/screen.h"
#include "harness/base/text.h"
#include "harness/diagnosis/diagnosis.h"
#include "harness/results/baseline.h"
#include "harness/trials/candidate.h"

namespace ibconform {
namespace {

constexpr size_t cause_indent = 8;
constexpr size_t unlimited = std::numeric_limits<size_t>::max();

// How much of each part is shown.
struct Fit {
  size_t grave_causes;  // In full. Those that fail the run, or else the first.
  size_t other_causes;  // In full.
  size_t brief_causes;  // In a line each.
  size_t consequences;  // Under each cause.
  size_t remarks;       // Of what was not checked, and of the notes.
  size_t remark_bytes;
  bool checksums = false;  // Of what a rehearsal has tested.
};

constexpr Fit whole_report{unlimited, unlimited, 0, 3, unlimited, unlimited, true};

// The first with which the report fits the screen is taken, or else the last.
constexpr std::array<Fit, 13> ever_tighter = {{{8, 8, 8, 3, 8, 280, true},
                                               {8, 8, 8, 3, 4, 180, true},
                                               {8, 8, 8, 3, 8, 280},
                                               {8, 8, 8, 3, 4, 180},
                                               {8, 8, 8, 3, 2, 180},
                                               {8, 2, 8, 3, 2, 180},
                                               {8, 1, 6, 3, 2, 180},
                                               {8, 0, 6, 3, 2, 180},
                                               {8, 0, 4, 2, 1, 180},
                                               {8, 0, 3, 1, 1, 90},
                                               {6, 0, 2, 1, 1, 90},
                                               {4, 0, 5, 0, 1, 90},
                                               {3, 0, 6, 0, 1, 90}}};

// To say that one more is left out would take as much room as to show it.
size_t how_many(size_t count, size_t most) {
  return count - 1 <= most ? count : std::min(count, most);
}

Colour colour_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::fail: return Colour::red;
    case Verdict::error: return Colour::magenta;
    case Verdict::warning: return Colour::yellow;
    case Verdict::pass: return Colour::green;
    default: return Colour::faint;
  }
}

Colour colour_of(ExitStatus status) {
  if (status == ExitStatus::clean) return Colour::green;
  return status == ExitStatus::findings ? Colour::red : Colour::magenta;
}

std::string checks_under(const Cause& cause) {
  std::vector<std::string> ids;
  for (const CaseResult* result : cause.cases) {
    if (std::ranges::count(ids, result->check.id) == 0) ids.push_back(result->check.id);
  }
  const Finding* first = cause.sightings.front().finding;
  if (cause.cases.size() == 1) ids[0] = cause.cases[0]->name();
  if (first && cause.sentence.find(first->symptom) == std::string::npos)
    ids[0] += " (" + first->symptom + ')';
  const bool many_cases = cause.cases.size() > ids.size();
  return list_of(ids, 3) + (many_cases ? ", in " + count_of(cause.cases.size(), "case") : "");
}

// Each reason with how many cases it keeps out. Those that a flag would mend come first.
std::string skips_in_brief(std::vector<Reason> skipped) {
  constexpr size_t most_bytes = 150;
  if (skipped.size() == 1) return shortened(printable(skipped[0].text), 2 * most_bytes);
  std::stable_partition(skipped.begin(), skipped.end(), [](const Reason& reason) {
    return reason.text.find("--") != std::string::npos;
  });
  std::string text;
  size_t told = 0;
  for (const Reason& reason : skipped) {
    const std::string entry =
        fmt::format("{} ({})", shortened(printable(reason.text), most_bytes), reason.cases.size());
    if (told > 0 && text.size() + entry.size() > most_bytes) continue;
    text += (told++ > 0 ? "; " : "") + entry;
  }
  if (told < skipped.size()) text += "; and " + count_of(skipped.size() - told, "more reason");
  return text;
}

// The flag that would mend it is the part to keep.
std::string note_in_brief(const std::string& note, size_t most_bytes) {
  const std::string text = with_short_lists(note);
  const size_t flag = std::min(text.rfind(": give --"), text.size());
  const size_t kept = text.size() - flag;
  if (kept > most_bytes / 2) return shortened(text, most_bytes);
  return shortened(text.substr(0, flag), most_bytes - kept) + text.substr(flag);
}

class Screen {
 public:
  Screen(const Report& report, const Diagnosis& diagnosis, ConsoleStyle style, Fit fit)
      : report_(report), diagnosis_(diagnosis), style_(style), fit_(fit) {}

  std::string text() && {
    causes();
    not_checked();
    known();
    remarks("Note: ", diagnosis_.notes);
    what_was_tested();
    ending();
    return std::move(text_);
  }

 private:
  // With -v, a line is left whole, for grep.
  void paragraph(const std::string& label, size_t indent, std::string_view text) {
    text_ += style_.verbose ? fmt::format("{}{}\n", label, text) : wrapped(label, text, indent);
  }
  void paragraph(const std::string& label, std::string_view text) {
    paragraph(label, label.size(), text);
  }

  void causes() {
    size_t grave = 0;
    size_t others = 0;
    std::vector<const Cause*> rest;
    for (const Cause& cause : diagnosis_.causes) {
      const bool is_grave = cause.fails_the_run || cause.verdict == Verdict::error || grave == 0;
      if ((style_.verbose || !cause.in_baseline) &&
          (is_grave ? grave++ < fit_.grave_causes : others++ < fit_.other_causes)) {
        in_full(cause);
      } else {
        rest.push_back(&cause);
      }
    }
    std::stable_partition(rest.begin(), rest.end(), [](const Cause* cause) {
      return cause->cuts_off && !cause->in_baseline;
    });
    const size_t shown = how_many(rest.size(), fit_.brief_causes);
    for (const Cause* cause : std::span(rest).first(shown)) in_brief(*cause);
    if (shown < rest.size())
      text_ += fmt::format("... and {} (-v)\n", count_of(rest.size() - shown, "more cause"));
    if (!rest.empty()) text_ += '\n';
  }

  void part(std::string_view name, std::string_view text) {
    paragraph(fmt::format("{:{}}{:<8}", "", cause_indent, name), text);
  }

  // However little room there is, the worst of a cause is told.
  void consequences(const Cause& cause, size_t most) {
    const size_t needed = cause.first_consequence_is_worse && !cause.in_baseline ? 1 : 0;
    for (size_t i = 0; i < std::min(cause.consequences.size(), std::max(most, needed)); ++i) {
      const size_t bytes = std::max(fit_.remark_bytes, i < needed ? 3 * screen_width / 2 : 0);
      const std::string& text = cause.consequences[i];
      part("also", style_.verbose ? text : shortened(text, bytes - cause_indent));
    }
  }

  void in_full(const Cause& cause) {
    paragraph(style_.tag(cause.verdict) + ' ', cause_indent,
              cause.sentence + (cause.in_baseline ? " (no worse than the baseline)" : ""));
    consequences(cause, fit_.consequences);
    const Finding* first = cause.sightings.front().finding;
    if (first && first->request.find('=') != std::string::npos && cause.cases.size() <= 3)
      part("request", first->request);
    part("checks", checks_under(cause));
    if (!cause.remedy.empty()) part("remedy", cause.remedy);
    text_ += '\n';
  }

  void in_brief(const Cause& cause) {
    const auto [result, finding] = cause.sightings.front();
    const std::string what = cause.in_baseline ? finding->symptom + " (no worse than the baseline)"
                                               : shortened(cause.headline, 3 * screen_width / 2);
    paragraph(style_.tag(cause.verdict) + ' ', cause_indent, result->check.id + ": " + what);
    consequences(cause, 0);
  }

  void remarks(const std::string& label, std::vector<std::string> all) {
    std::stable_partition(all.begin(), all.end(), [](const std::string& note) {
      return note.find("--") != std::string::npos;
    });
    const size_t shown = how_many(all.size(), fit_.remarks);
    for (const std::string& note : std::span(all).first(shown)) {
      paragraph(label, style_.verbose ? note : note_in_brief(note, fit_.remark_bytes));
    }
    if (shown < all.size()) paragraph(label, fmt::format("and {} more (-v)", all.size() - shown));
  }

  void not_checked() {
    const size_t skipped = count_with(report_.results.cases, Verdict::skipped);
    if (skipped == 0 && diagnosis_.unchecked.empty()) return;
    text_ += style_.paint("Not checked", Colour::bold) + '\n';
    if (skipped > 0) {
      paragraph("  - ", fmt::format("Skipped {}: {}", count_of(skipped, "case"),
                                    skips_in_brief(diagnosis_.skipped)));
    }
    std::vector<std::string> gaps = diagnosis_.unchecked;
    constexpr std::string_view heading = "Not checked: ";
    for (std::string& gap : gaps) {
      if (gap.starts_with(heading) && !style_.verbose) gap.erase(0, heading.size());
    }
    remarks("  - ", std::move(gaps));
  }

  void known() {
    if (diagnosis_.known.empty()) return;
    paragraph("Known deviations: ",
              fmt::format("{}, in {}{}", diagnosis_.known.size(),
                          count_of(count_with(report_.results.cases, Verdict::known), "case"),
                          style_.verbose ? "" : "; -v lists them"));
  }

  void what_was_tested() {
    if (const auto& candidate = report_.candidate; candidate && fit_.checksums) {
      text_ += "Tested:\n";
      for (const auto& [name, value] : candidate->facts())
        paragraph(fmt::format("  {:<15} ", name), value);
    } else if (candidate) {
      std::string text = candidate->title();
      if (!candidate->routing_engine.empty()) text += ", routing with " + candidate->routing_engine;
      for (const Candidate::File& file : candidate->files) text += ", " + file.path;
      paragraph("Tested: ", text);
    }
    if (const auto& baseline = report_.baseline) {
      const size_t left_out = baseline->not_run.size();
      paragraph("Baseline: ",
                baseline->origin + (left_out == 0
                                        ? ""
                                        : fmt::format("; {} passed there but not part of this run",
                                                      count_of(left_out, "case"))));
    }
  }

  void ending() {
    const Results& results = report_.results;
    if (!results.incomplete.empty()) paragraph("Stopped early: ", printable(results.incomplete));
    if (results.facts.requests > 0) {
      text_ += fmt::format("{} in {:.1f} s\n", count_of(results.facts.requests, "request"),
                           results.facts.seconds);
    }
    if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
    if (!diagnosis_.next_step.empty()) paragraph("Next: ", diagnosis_.next_step);
    const Conclusion conclusion = conclude(report_);
    text_ += fmt::format("{}: {}\n", style_.paint(conclusion.word, colour_of(conclusion.status)),
                         conclusion.detail);
  }

  const Report& report_;
  const Diagnosis& diagnosis_;
  ConsoleStyle style_;
  Fit fit_;
  std::string text_;
};

}  // namespace

std::string ConsoleStyle::tag(Verdict verdict) const {
  return paint(fmt::format("{:<7}", to_text(verdict)), colour_of(verdict));
}

std::string console_report(const Report& report, ConsoleStyle style) {
  const Diagnosis diagnosis = diagnose(report);
  const std::string sections = console_sections(report, style);
  if (style.verbose) {
    return '\n' + console_details(report, style) + sections +
           Screen(report, diagnosis, style, whole_report).text();
  }
  std::string text;
  for (const Fit& fit : ever_tighter) {
    text = '\n' + sections + Screen(report, diagnosis, style, fit).text();
    if (count_lines(text) <= screen_lines) break;
  }
  return text;
}

std::string console_verdict(const Report& report) {
  const Conclusion conclusion = conclude(report);
  std::string line = conclusion.word + ": " + conclusion.detail;
  std::vector<Cause> causes = diagnose(report).causes;
  std::erase_if(causes, [](const Cause& cause) { return cause.in_baseline; });
  if (!causes.empty()) {
    line += fmt::format(
        "; {}: {}",
        causes.size() == 1 ? "1 cause" : fmt::format("first of {} causes", causes.size()),
        shortened(causes.front().headline, 2 * screen_width));
  }
  return line;
}

}  // namespace ibconform
