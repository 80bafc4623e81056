#include "reports/console/diff_report.h"

#include <fmt/format.h>

#include "harness/base/json_file.h"
#include "harness/base/terminal.h"
#include "harness/base/text.h"
#include "harness/results/report.h"

namespace ibconform {
namespace {

constexpr size_t most_changes_of_a_kind = 10;
constexpr size_t most_items = 8;

class DiffConsole {
 public:
  explicit DiffConsole(ConsoleStyle style) : style_(style) {}

  // The findings come last, just above the verdict.
  std::string write(const Diff& diff, const Conclusion& conclusion) && {
    text_ = fmt::format("Before: {}\nAfter:  {}\n", diff.before, diff.after);
    write_gaps(diff);
    write_changes(diff, Standing::accepted, Colour::faint);
    write_changes(diff, Standing::minor, Colour::yellow);
    write_changes(diff, Standing::finding, Colour::red);
    if (cut_) text_ += "\n-v lists everything.\n";
    const Colour colour = conclusion.status == ExitStatus::clean ? Colour::green : Colour::red;
    text_ += fmt::format("\n{}: {}\n", paint(conclusion.word, colour), conclusion.detail);
    return std::move(text_);
  }

 private:
  std::string paint(const std::string& text, Colour colour) const {
    return style_.colour ? painted(text, colour) : text;
  }

  void write_gaps(const Diff& diff) {
    std::map<std::string, std::vector<std::string>> by_reason;
    for (const auto& [category, reason] : diff.not_compared) {
      by_reason[reason].push_back(to_text(category));
    }
    for (const auto& [reason, classes] : by_reason) {
      text_ += fmt::format("Not compared: {} ({})\n", fmt::join(classes, ", "), reason);
    }
    for (const std::string& gap : diff.unseen.sentences())
      text_ += fmt::format("Not compared: {}\n", gap);
    for (const std::string& note : diff.notes) text_ += fmt::format("Note: {}\n", note);
  }

  void write_changes(const Diff& diff, Standing standing, Colour colour) {
    for (const ChangeKind kind : all_change_kinds()) {
      size_t count = 0;
      for (const Change& change : diff.changes) {
        if (change.standing != standing || change.kind != kind) continue;
        if (++count <= most_changes_of_a_kind || style_.verbose) write_change(change, colour);
      }
      if (count <= most_changes_of_a_kind || style_.verbose) continue;
      text_ += fmt::format("\n... and {} more of kind {}\n", count - most_changes_of_a_kind,
                           to_text(kind));
      cut_ = true;
    }
  }

  void write_change(const Change& change, Colour colour) {
    text_ += fmt::format("\n{} {} [{}]\n", paint(to_text(change.standing) + ':', colour),
                         change.summary, to_text(change.kind));
    if (!change.reason.empty()) text_ += fmt::format("  {}\n", change.reason);
    const size_t shown =
        style_.verbose ? change.items.size() : std::min(change.items.size(), most_items);
    for (size_t index = 0; index < shown; ++index) {
      const ChangeItem& item = change.items[index];
      if (item.after == "absent") {
        text_ += fmt::format("  {} {}: was {}\n", item.object, item.field, item.before);
      } else if (item.before == "absent") {
        text_ += fmt::format("  {} {}: now {}\n", item.object, item.field, item.after);
      } else {
        text_ += fmt::format("  {} {}\n    was {}\n    now {}\n", item.object, item.field,
                             item.before, item.after);
      }
    }
    if (shown == change.items.size()) return;
    text_ += fmt::format("  ... and {} more\n", change.items.size() - shown);
    cut_ = true;
  }

  ConsoleStyle style_;
  std::string text_;
  bool cut_ = false;
};

std::string item_json(const ChangeItem& item) {
  std::string place;
  if (item.at.node != Guid{}) {
    place = fmt::format(R"(,"node_guid":"{}","port":{})", to_text(item.at.node), item.at.port);
  }
  if (item.peer) {
    place += fmt::format(R"(,"peer_guid":"{}","peer_port":{})", to_text(item.peer->node),
                         item.peer->port);
  }
  return fmt::format(R"({{"object":{},"field":{},"before":{},"after":{},"consequence":{}{}}})",
                     json_string(item.object.text()), json_string(item.field),
                     json_string(item.before.text()), json_string(item.after.text()),
                     item.consequence, place);
}

std::string change_json(const Change& change) {
  std::vector<std::string> items;
  for (const ChangeItem& item : change.items) items.push_back("\n  " + item_json(item));
  return fmt::format(R"({{"kind":"{}","class":"{}","standing":"{}","improvement":{},)"
                     R"("summary":{},"reason":{},"items":[{}]}})",
                     to_text(change.kind), to_text(class_of(change.kind)), to_text(change.standing),
                     change.is_improvement(), json_string(change.summary.text()),
                     json_string(change.reason), fmt::join(items, ","));
}

std::string unseen_json(const UnseenInPartitions& unseen) {
  std::map<uint16_t, std::vector<std::string>> by_partition;
  for (const auto& [what, numbers] : unseen.by_what) {
    for (const uint16_t number : numbers) by_partition[number].push_back(json_string(what));
  }
  std::vector<std::string> members;
  for (const auto& [number, gaps] : by_partition) {
    members.push_back(fmt::format("\n\"{:#06x}\":[{}]", number, fmt::join(gaps, ",")));
  }
  return fmt::format("{}", fmt::join(members, ","));
}

}  // namespace

Conclusion conclude(const Diff& diff, bool strict) {
  const ExitStatus status = exit_status(diff, strict);
  if (status == ExitStatus::could_not_test) {
    return {status, "COULD NOT COMPARE", "no class that was asked for is on both sides"};
  }
  const size_t classes = all_change_classes().size();
  const auto is_harmless = [&](const Change& change) {
    return change.is_improvement() || change.standing == Standing::accepted ||
           (change.standing == Standing::minor && !strict);
  };
  const std::string compared =
      fmt::format("{} of {} classes compared", classes - diff.not_compared.size(), classes) +
      caveats(diff.unseen.partitions(),
              status == ExitStatus::findings && std::ranges::all_of(diff.changes, is_harmless));
  if (diff.changes.empty()) return {status, "UNCHANGED", compared};
  return {status, status == ExitStatus::clean ? "NO FINDINGS" : "CHANGED",
          fmt::format("{}, {} minor, {} accepted; {}",
                      count_of(diff.count(Standing::finding), "finding"),
                      diff.count(Standing::minor), diff.count(Standing::accepted), compared)};
}

std::string diff_text(const Diff& diff, bool strict, ConsoleStyle style) {
  return DiffConsole(style).write(diff, conclude(diff, strict));
}

std::string diff_json(const Diff& diff, bool strict) {
  std::vector<std::string> gaps;
  for (const auto& [category, reason] : diff.not_compared) {
    gaps.push_back(fmt::format(R"("{}":{})", to_text(category), json_string(reason)));
  }
  std::vector<std::string> notes;
  for (const std::string& note : diff.notes) notes.push_back(json_string(note));
  std::vector<std::string> changes;
  for (const Change& change : diff.changes) changes.push_back('\n' + change_json(change));
  return fmt::format(R"({{
"format":"ibconform-diff",
"version":1,
"before":{},
"after":{},
"exit_status":{},
"counts":{{"finding":{},"minor":{},"accepted":{}}},
"not_compared":{{{}}},
"partly_compared":{{{}}},
"notes":[{}],
"changes":[{}]
}}
)",
                     json_string(diff.before), json_string(diff.after),
                     raw(exit_status(diff, strict)), diff.count(Standing::finding),
                     diff.count(Standing::minor), diff.count(Standing::accepted),
                     fmt::join(gaps, ","), unseen_json(diff.unseen), fmt::join(notes, ","),
                     fmt::join(changes, ","));
}

}  // namespace ibconform
