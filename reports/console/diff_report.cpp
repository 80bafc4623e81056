#include "reports/console/diff_report.h"

#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <utility>

#include "harness/base/screen.h"
#include "harness/base/text.h"
#include "harness/diagnosis/clue.h"
#include "harness/findings/change_findings.h"
#include "harness/results/report.h"
#include "reports/console/reach_report.h"

namespace ibconform {
namespace {

// How much is shown: changes of one kind, changes in all, and objects of one change.
struct DiffFit {
  size_t of_a_kind;
  size_t changes;
  size_t items;
};

constexpr std::array<DiffFit, 6> ever_shorter = {
    {{10, 20, 8}, {10, 20, 4}, {10, 20, 2}, {10, 20, 1}, {10, 20, 0}, {5, 10, 0}}};

class DiffConsole {
 public:
  DiffConsole(const Diff& diff, ConsoleStyle style, DiffFit fit)
      : diff_(diff), style_(style), fit_(fit) {}

  std::string write(const Conclusion& conclusion) && {
    text_ = fmt::format("Before: {}\nAfter:  {}\n", diff_.before, diff_.after);
    if (!diff_.reach.empty()) text_ += '\n' + reach_changes_text(diff_.reach, style_);
    write_changes(Standing::finding, Colour::red);
    write_changes(Standing::minor, Colour::yellow);
    write_changes(Standing::accepted, Colour::faint);
    text_ += '\n';
    write_gaps();
    if (cut_) text_ += "-v lists everything.\n";
    const std::string next_step =
        first_ ? fmt::format("Look at {}. See `ibconform explain inventory.{}`.",
                             culprit_in(finding_of(*first_)), to_text(class_of(first_->kind)))
               : "";
    text_ += style_.ending(next_step, conclusion);
    return std::move(text_);
  }

 private:
  void paragraph(const std::string& label, const std::string& text, size_t indent = 0) {
    text_ += style_.paragraph(label, style_.verbose ? text : with_short_lists(text), indent);
  }

  void write_gaps() {
    for (const Note& note : notes_of(diff_))
      paragraph(note.is_a_gap() ? "" : "Note: ", note.sentence(), note.is_a_gap() ? 2 : 0);
  }

  void write_changes(Standing standing, Colour colour) {
    for (const ChangeKind kind : all_change_kinds()) {
      size_t count = 0;
      size_t shown = 0;
      for (const Change& change : diff_.changes) {
        if (change.standing != standing || change.kind != kind) continue;
        // No kind goes unnamed, however many changes come before it.
        if (++count > 1 && (count > fit_.of_a_kind || written_ >= fit_.changes)) continue;
        write_change(change, colour);
        ++shown;
      }
      if (shown == count) continue;
      text_ += fmt::format("\n... and {} more of kind {}\n", count - shown, to_text(kind));
      cut_ = true;
    }
  }

  void write_change(const Change& change, Colour colour) {
    ++written_;
    if (!first_ && change.standing != Standing::accepted) first_ = &change;
    const std::string label = to_text(change.standing) + ':';
    text_ += '\n';
    paragraph(style_.paint(label, colour) + ' ',
              fmt::format("{} [{}]", change.summary, to_text(change.kind)), label.size() + 1);
    if (!change.reason.empty()) text_ += fmt::format("  {}\n", change.reason);
    const size_t shown = std::min(change.items.size(), fit_.items);
    for (const ChangeItem& item : std::span(change.items).first(shown)) write_item(item);
    cut_ = cut_ || shown < change.items.size();
    if (shown > 0 && shown < change.items.size())
      text_ += fmt::format("  ... and {} more\n", change.items.size() - shown);
    const std::string remedy = remedy_for(change);
    if (!remedy.empty() && std::exchange(last_remedy_, remedy) != remedy)
      paragraph("  remedy: ", remedy);
  }

  void write_item(const ChangeItem& item) {
    const auto value = [&](const Subject& subject) {
      return style_.verbose ? subject.text() : shortened(subject.text(), 3 * screen_width / 2);
    };
    if (item.after == "absent") {
      paragraph("  ", fmt::format("{} {}: was {}", item.object, item.field, value(item.before)));
    } else if (item.before == "absent") {
      paragraph("  ", fmt::format("{} {}: now {}", item.object, item.field, value(item.after)));
    } else {
      paragraph("  ", fmt::format("{} {}", item.object, item.field));
      paragraph("    was ", value(item.before));
      paragraph("    now ", value(item.after));
    }
  }

  const Diff& diff_;
  ConsoleStyle style_;
  DiffFit fit_;
  std::string text_;
  std::string last_remedy_;
  const Change* first_ = nullptr;
  size_t written_ = 0;
  bool cut_ = false;
};

}  // namespace

std::string diff_text(const Diff& diff, bool strict, ConsoleStyle style) {
  const Conclusion conclusion = conclude(diff, strict);
  if (style.verbose)
    return DiffConsole(diff, style, {SIZE_MAX, SIZE_MAX, SIZE_MAX}).write(conclusion);
  return fitted(ever_shorter,
                [&](DiffFit fit) { return DiffConsole(diff, style, fit).write(conclusion); });
}

std::string diff_verdict(const Diff& diff, bool strict) {
  std::vector<std::string> causes;
  for (const Standing standing : {Standing::finding, Standing::minor}) {
    for (const Change& change : diff.changes) {
      if (change.standing == standing) causes.push_back(short_text(change.summary));
    }
  }
  return console_verdict(conclude(diff, strict), causes);
}

}  // namespace ibconform
