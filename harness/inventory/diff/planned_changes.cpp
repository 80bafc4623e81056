#include "harness/inventory/diff/planned_changes.h"

#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/inventory/lookup/node_names.h"

namespace ibconform {
namespace {

constexpr size_t most_planned_changes = 10'000;

// GUIDs and MGIDs can be spelt in several ways, and are matched in ours.
std::string usual_spelling(const std::string& object) {
  if (const auto guid = parse_guid(object)) return to_text(*guid);
  const auto gid = parse_gid(object);
  return gid ? to_text(*gid) : object;
}

bool is_a_step(std::string_view word) {
  return lower_case(word) == "joins" || lower_case(word) == "leaves";
}

std::string_view without_comment(std::string_view text) {
  return trim(
      text.substr(0, text.starts_with('#') ? 0 : std::min(text.find(" #"), text.find("\t#"))));
}

// Takes the object off `text`, and leaves the steps if the kind may have any.
std::string take_object(const TextFile& file, size_t line, std::string_view& text, bool has_steps) {
  if (!text.starts_with('"')) {
    const std::string_view whole = text = without_comment(text);
    for (std::string_view rest = text; !rest.empty(); text = rest) {
      if (is_a_step(take_word(rest)) && has_steps) break;
    }
    return std::string(trim(whole.substr(0, whole.size() - text.size())));
  }
  const size_t closing = text.find('"', 1);
  if (closing == std::string_view::npos) throw file.error_at(line, "the quote is not closed");
  std::string object(text.substr(1, closing - 1));
  text = without_comment(trim(text.substr(closing + 1)));
  if (!text.empty() && !has_steps) throw file.error_at(line, "a line names only one object");
  return object;
}

// As a partition file has it, with or without the bit for full membership.
std::optional<uint16_t> partition_numbered(std::string_view word) {
  const std::optional<uint64_t> number = parse_number(word);
  if (!number || word.size() > 6 || !lower_case(word).starts_with("0x")) return std::nullopt;
  return partition_of(static_cast<PKey>(*number));
}

uint16_t partition_called(const TextFile& file, size_t line, std::string_view word,
                          const PartitionNames& names) {
  if (const auto number = partition_numbered(word)) return *number;
  for (const auto& [number, name] : names) {
    if (lower_case(name) == lower_case(word)) return number;
  }
  throw file.error_at(
      line, fmt::format(
                "\"{}\" is neither a P_Key, such as 0x0021, nor a name in the file of --partitions",
                printable(word.substr(0, 40))));
}

// "joins 0x22 as full, leaves 0x21".
std::vector<PlannedStep> parse_steps(const TextFile& file, size_t line, std::string text,
                                     const PartitionNames& names) {
  std::ranges::replace(text, ',', ' ');
  std::vector<PlannedStep> steps;
  for (std::string_view rest = trim(text); !rest.empty();) {
    const std::string word = lower_case(take_word(rest));
    const bool may_say_how = !steps.empty() && steps.back().joins && !steps.back().as_full;
    if (is_a_step(word)) {
      steps.push_back({word == "joins", partition_called(file, line, take_word(rest), names)});
    } else if (may_say_how && (word == "full" || word == "limited")) {
      steps.back().as_full = word == "full";
    } else if (!may_say_how || word != "as") {
      throw file.error_at(line,
                          "expected one object, and then `joins P_KEY`, with `full` or `limited`, "
                          "or `leaves P_KEY`");
    }
  }
  return steps;
}

}  // namespace

bool covers(const PlannedChange& planned, ChangeKind kind) {
  return glob_matches(planned.what, to_text(kind)) ||
         glob_matches(planned.what, to_text(class_of(kind)));
}

std::vector<PlannedChange> parse_planned_changes(const TextFile& file,
                                                 const PartitionNames& names) {
  const std::vector<ChangeKind> kinds = all_change_kinds();
  std::vector<PlannedChange> all;
  for (const Line& line : file.lines()) {
    if (all.size() == most_planned_changes) {
      throw file.error_at(line.number,
                          fmt::format("more than the limit of {} changes", most_planned_changes));
    }
    if (line.text.find('\0') != std::string_view::npos)
      throw file.error_at(line.number, "a NUL byte");
    const std::string_view what = line.text.substr(0, line.text.find_first_of(" \t"));
    PlannedChange planned{.what = std::string(what),
                          .place = printable(fmt::format("{}:{}", file.path, line.number))};
    const bool of_keys = covers(planned, ChangeKind::pkey_membership);
    std::string_view rest = trim(line.text.substr(what.size()));
    const std::string object = take_object(file, line.number, rest, of_keys);
    planned.steps = parse_steps(file, line.number, std::string(rest), names);
    if (of_keys && planned.steps.empty()) planned.partition = partition_numbered(object);
    planned.object = planned.partition ? object : usual_spelling(object);
    if (std::ranges::none_of(kinds, [&](ChangeKind kind) { return covers(planned, kind); })) {
      throw file.error_at(line.number,
                          fmt::format("\"{}\" is no kind or class of change, such as node_missing "
                                      "or partitions",
                                      printable(what.substr(0, 40))));
    }
    if (planned.object.empty()) {
      throw file.error_at(line.number, "expected a name, a GUID, an MGID or * after the kind");
    }
    all.push_back(planned);
  }
  return all;
}

}  // namespace ibconform
