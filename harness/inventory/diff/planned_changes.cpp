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

std::string parse_object(const TextFile& file, size_t line, std::string_view text) {
  if (!text.starts_with('"')) {
    const size_t comment = text.starts_with('#') ? 0 : std::min(text.find(" #"), text.find("\t#"));
    return std::string(trim(text.substr(0, comment)));
  }
  const size_t closing = text.find('"', 1);
  if (closing == std::string_view::npos) throw file.error_at(line, "the quote is not closed");
  const std::string_view rest = trim(text.substr(closing + 1));
  if (!rest.empty() && rest[0] != '#') throw file.error_at(line, "a line names only one object");
  return std::string(text.substr(1, closing - 1));
}

}  // namespace

bool covers(const PlannedChange& planned, ChangeKind kind) {
  return glob_matches(planned.what, to_text(kind)) ||
         glob_matches(planned.what, to_text(class_of(kind)));
}

std::vector<PlannedChange> parse_planned_changes(const TextFile& file) {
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
    const PlannedChange planned{
        std::string(what),
        usual_spelling(parse_object(file, line.number, trim(line.text.substr(what.size())))),
        printable(fmt::format("{}:{}", file.path, line.number))};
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
