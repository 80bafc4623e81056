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
#include "harness/results/run_steps.h"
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

// The flags whose lack has a line of its own, as it keeps out whole kinds of check.
std::string_view flag_against(Lack lack) {
  switch (lack) {
    case Lack::writes: return "--writes";
    case Lack::disruptive: return "--disruptive";
    case Lack::key: return "the SA key (--smkey-file)";
    case Lack::inventory: return "--inventory";
    case Lack::hardware: return "--hardware";
    default: return {};
  }
}

// The flag that would mend it is the part to keep. What limits the verdict itself is kept whole.
std::string note_in_brief(Note note, size_t most_bytes) {
  if (note.kind == Note::Kind::adaptive_routing) return note.sentence();
  note.text = shortened(with_short_lists(note.text), most_bytes - note.advice().size());
  return note.text + note.advice();
}

class Screen {
 public:
  Screen(const Report& report, const Diagnosis& diagnosis, ConsoleStyle style, Fit fit)
      : report_(report), diagnosis_(diagnosis), style_(style), fit_(fit) {}

  std::string text() && {
    causes();
    not_checked();
    known();
    remarks("Note: ", {diagnosis_.notes.begin(), diagnosis_.notes.end()});
    what_was_tested();
    ending();
    return std::move(text_);
  }

 private:
  void paragraph(const std::string& label, std::string_view text, size_t indent = 0) {
    text_ += style_.paragraph(label, text, indent);
  }

  void causes() {
    size_t grave = 0;
    size_t others = 0;
    std::vector<const Cause*> rest;
    for (const Cause& cause : diagnosis_.causes) {
      if (cause.of_a_fixture && !style_.verbose) continue;
      if (std::ranges::all_of(cause.cases, [](auto* each) { return is_on_the_work_list(*each); }))
        continue;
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
    paragraph(style_.tag(cause.verdict) + ' ',
              cause.sentence + (cause.in_baseline ? " (no worse than the baseline)" : ""),
              cause_indent);
    consequences(cause, fit_.consequences);
    const Finding* first = cause.sightings.front().finding;
    if (first && !first->request.record.empty() && first->request.text != first->request.call() &&
        cause.cases.size() <= 3)
      part("request", first->request.text);
    part("checks", checks_under(cause));
    if (!cause.remedy.empty()) part("remedy", cause.remedy);
    text_ += '\n';
  }

  void in_brief(const Cause& cause) {
    const auto [result, finding] = cause.sightings.front();
    const std::string what = cause.in_baseline ? finding->symptom + " (no worse than the baseline)"
                                               : shortened(cause.headline, 3 * screen_width / 2);
    paragraph(style_.tag(cause.verdict) + ' ', result->check.id + ": " + what, cause_indent);
    consequences(cause, 0);
  }

  void remarks(const std::string& label, const std::vector<Note>& all) {
    const size_t shown = how_many(all.size(), fit_.remarks);
    for (const Note& note : std::span(all).first(shown))
      paragraph(label, style_.verbose ? note.sentence() : note_in_brief(note, fit_.remark_bytes));
    if (shown < all.size()) paragraph(label, fmt::format("and {} more (-v)", all.size() - shown));
  }

  void not_checked() {
    if (diagnosis_.skipped.empty() && diagnosis_.unchecked.empty()) return;
    text_ += style_.paint("Not checked", Colour::bold) + '\n';
    std::vector<Note> gaps = diagnosis_.unchecked;
    // First what the verdict speaks of, then what a flag would mend, then how a twin differs, then
    // skips, and then the rest.
    auto place = std::stable_partition(gaps.begin(), gaps.end(), [](const Note& gap) {
      return gap.kind == Note::Kind::adaptive_routing;
    });
    place =
        std::stable_partition(place, gaps.end(), [](const Note& gap) { return !gap.flag.empty(); });
    place = std::stable_partition(
        place, gaps.end(), [](const Note& gap) { return gap.kind == Note::Kind::twin_limit; });
    std::map<Lack, size_t> by_flag;
    for (const Reason& reason : diagnosis_.skipped) {
      const Lack lack = reason.cases[0]->lack;
      if (!flag_against(lack).empty()) {
        by_flag[lack] += reason.cases.size();
      } else if (!style_.verbose) {
        // An audit has few checks, and which of them a file cannot answer is half its result.
        const bool names_them = report_.command == "audit" && reason.cases.size() <= 5;
        const std::string which = names_them ? list_of(check_ids(reason.cases), 5)
                                             : count_of(reason.cases.size(), "case");
        place = gaps.insert(place, which + ": " + printable(reason.text)) + 1;
      }
    }
    std::vector<std::string> flags;
    for (const auto& [lack, count] : by_flag)
      flags.push_back(fmt::format("{} ({})", flag_against(lack), count_of(count, "case")));
    if (!flags.empty()) paragraph("  - ", "what needs " + list_of(flags, flags.size()));
    remarks("  - ", gaps);
  }

  void known() {
    if (diagnosis_.known.empty()) return;
    paragraph("Known deviations: ",
              fmt::format("the SM showed {}, which the run does not hold against it{}",
                          diagnosis_.known.size(), style_.verbose ? "" : " (-v)"));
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
    const auto tells_why = [](const Cause& cause) { return cause.check == run_step::complete.id; };
    if (!results.incomplete.empty() && std::ranges::none_of(diagnosis_.causes, tells_why))
      paragraph("Stopped early: ", printable(results.incomplete));
    if (results.facts.requests > 0) {
      text_ += fmt::format("{} in {:.1f} s\n", count_of(results.facts.requests, "request"),
                           results.facts.seconds);
    }
    if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
    text_ += style_.ending(diagnosis_.next_step, conclude(report_));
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

std::string ConsoleStyle::paragraph(const std::string& label, std::string_view text,
                                    size_t indent) const {
  return verbose ? fmt::format("{}{}\n", label, text)
                 : wrapped(label, text, indent > 0 ? indent : label.size());
}

std::string ConsoleStyle::ending(const std::string& next_step, const Conclusion& conclusion) const {
  return fmt::format("{}{}: {}\n", next_step.empty() ? "" : paragraph("Next: ", next_step),
                     paint(conclusion.word, colour_of(conclusion.status)), conclusion.detail());
}

std::string console_report(const Report& report, ConsoleStyle style) {
  const Diagnosis diagnosis = diagnose(report);
  const std::string sections = console_sections(report, style);
  const std::string work = console_work_list(report.results, style);
  if (style.verbose) {
    return '\n' + console_details(report, diagnosis, style) + work + sections +
           Screen(report, diagnosis, style, whole_report).text();
  }
  return work + fitted(ever_tighter, [&](Fit fit) {
           return '\n' + sections + Screen(report, diagnosis, style, fit).text();
         });
}

std::string console_verdict(const Conclusion& conclusion, const std::vector<std::string>& causes) {
  if (causes.empty()) return conclusion.word + ": " + conclusion.detail();
  const char* noun = conclusion.status == ExitStatus::clean ? "warning" : "cause";
  return conclusion.word + ": " +
         conclusion.detail(fmt::format("{}{}: {}", causes.size() > 1 ? "first of " : "",
                                       count_of(causes.size(), noun),
                                       shortened(causes[0], 2 * screen_width)));
}

std::string console_verdict(const Report& report) {
  std::vector<std::string> headlines;
  for (const Cause& cause : diagnose(report).causes) {
    if (cause.is_news()) headlines.push_back(cause.headline);
  }
  return console_verdict(conclude(report), headlines);
}

}  // namespace ibconform
