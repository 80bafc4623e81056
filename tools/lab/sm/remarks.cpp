#include "tools/lab/sm/remarks.h"

#include <algorithm>
#include <set>
#include <sstream>

#include "harness/base/text.h"

namespace ibconform::lab {
namespace {

struct Mark {
  std::string_view words;
  Topic topic;
  std::string_view role;
};

using enum Topic;

// The first that a line holds counts. A file that cannot be opened and a GUID that matches nothing
// are not here: OpenSM often passes over those, so the lab looks for itself.
constexpr Mark marks[] = {
    {" -> OpenSM ", version},
    {"Reading Cached Option File", read_options},
    {"SUBNET UP", came_up},
    {" tables configured on all switches", routed},
    {"Unrecognized token", unknown_option},
    {"< 16 VLs listed", caution, "options"},
    {"Invalid Cached Option", objection, "options"},
    {"Warning: Cached Option", objection, "options"},
    {"Parsing error in field", objection, "options"},
    {"Illegal max_rate_enum", objection, "options"},
    {"defines a rate limit lower", objection, "options"},
    {"re-enabling sweeping", objection, "options"},
    {"Setting lease period", objection, "options"},
    {" bitmask", objection, "options"},
    {"invalid CCT entry", objection, "options"},
    {"invalid SL specified", objection, "options"},
    {"in addition to SL", objection, "options"},
    {"cannot find or setup routing engine", objection, "options"},
    {"must override configured", objection, "options"},
    {"WRN NUE47", objection, "options"},
    {"WRN NUE48", objection, "options"},
    {"PARSE ERROR: line", objection, "partitions"},
    {"PARSE ERROR partition", objection, "partitions"},
    {"PARSE WARN: line", objection, "partitions"},
    {"Partition configuration in error", objection, "partitions"},
    {"as QoS is not enabled", objection, "partitions"},
    {"IP MC group (", objection, "partitions"},
    {"Failed to create MC group", objection, "partitions"},
    {"Pkey table is full", objection, "partitions"},
    {"ERR AC02", objection, "qos_policy_file"},
    {"ERR AC03", objection, "qos_policy_file"},
    {"ERR AC04", objection, "qos_policy_file"},
    {"ERR AC05", objection, "qos_policy_file"},
    {"ERR AC1", objection, "qos_policy_file"},
    {"cannot parse root guids", objection, "root_guid_file"},
    {"cannot parse node id", objection, "ids_guid_file"},
    {"parsing CN guid", objection, "cn_guid_file"},
    {"ompute node guid", objection, "cn_guid_file"},
    {"parsing I/O guid", objection, "io_guid_file"},
    {"I/O node guids", objection, "io_guid_file"},
    {"cannot parse hop_weights", objection, "hop_weights_file"},
    {"cannot parse port_search", objection, "port_search_ordering_file"},
    {"cannot parse guid routing", objection, "guid_routing_order_file"},
    {"cannot parse port prof", objection, "port_prof_ignore_file"},
    {"failed to parse node name map", objection, "node_name_map_name"},
    {": missing GUID", objection, "prefix_routes_file"},
    {": illegal GUID", objection, "prefix_routes_file"},
    {": illegal prefix", objection, "prefix_routes_file"},
    {": extra tokens ignored", objection, "prefix_routes_file"},
    {"ERR 4E12", objection, "torus_config"},
    {"ERR 4E13", objection, "torus_config"},
    {"ERR 6303", objection, "lfts_file"},
    {" found for switch ", objection, "lfts_file"},
    {"PARSE ERROR", objection},
    {"Syntax error", objection},
    {"fat-tree", gave_way},
    {"disabling UPDN", gave_way},
    {"ERR AA0", gave_way},
    {"ERR AB", gave_way},
    {"ERR AD", gave_way},
    {"ERR AE", gave_way},
    {"ERR 4D", gave_way},
    {"ERR 4E", gave_way},
    {"ERR NUE", gave_way},
};

const Mark* mark_in(std::string_view line) {
  const auto holds = [&](std::string_view words) { return line.find(words) != line.npos; };
  // It says the second of a TClass or a Q_Key of 0, and then does as it was told.
  if (holds("Loading Cached Option") || holds("requires valid value - using '0'")) return nullptr;
  const auto* mark = std::ranges::find_if(marks, holds, &Mark::words);
  return mark == std::end(marks) ? nullptr : mark;
}

// "Jan 31 23:59:59 000000 [THREAD] 0x01 -> function: message"
std::string_view message_in(std::string_view line) {
  const size_t arrow = line.find(" -> ");
  if (arrow == line.npos) return trim(line);
  line.remove_prefix(arrow + 4);
  const size_t space = line.find(' ');
  if (space != line.npos && line.substr(0, space).ends_with(':')) line.remove_prefix(space);
  return trim(line);
}

}  // namespace

std::string remarkable_lines(std::istream& said) {
  std::string lines;
  for (std::string line; std::getline(said, line);) {
    if (mark_in(line) != nullptr) lines += line + '\n';
  }
  return lines;
}

std::vector<Remark> remarks_in(const std::string& lines) {
  std::vector<Remark> remarks;
  std::set<std::string> seen;
  std::istringstream stream(lines);
  for (std::string line; std::getline(stream, line);) {
    const Mark* mark = mark_in(line);
    const std::string text = without_keys(message_in(line).substr(0, 300));
    if (mark != nullptr && (seen.insert(text).second || mark->topic == routed)) {
      remarks.push_back({mark->topic, mark->role, text});
    }
  }
  return remarks;
}

bool is_log_understood(const std::vector<Remark>& remarks) {
  return !version_in(remarks).empty() && std::ranges::count(remarks, came_up, &Remark::topic) > 0;
}

bool is_understood(const std::vector<Remark>& remarks) {
  return is_log_understood(remarks) &&
         std::ranges::count(remarks, read_options, &Remark::topic) > 0;
}

std::string banner_in(const std::string& output) {
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("OpenSM ")) return printable(trim(line));
  }
  return "";
}

std::string version_in(const std::vector<Remark>& remarks) {
  const auto first = std::ranges::find(remarks, version, &Remark::topic);
  return first != remarks.end() && first->text.starts_with("OpenSM ") ? first->text : "";
}

std::string routing_engine_in(const std::vector<Remark>& remarks) {
  std::string text;
  for (const Remark& remark : remarks) {
    if (remark.topic == routed)
      text = remark.text.substr(0, remark.text.find(" tables configured"));
  }
  return text.substr(text.rfind(' ') + 1);
}

std::string without_keys(std::string_view line) {
  const std::string lower = lower_case(line);
  for (size_t at = 1; (at = lower.find("key", at)) != lower.npos; at += 3) {
    const std::string_view before = std::string_view(lower).substr(0, at - (lower[at - 1] == '_'));
    const std::string_view after = std::string_view(lower).substr(at + 3);
    const bool is_public = before.ends_with('p') || before.ends_with('q') || before.ends_with(' ');
    const bool is_longer_name = after.starts_with('_') || after.starts_with(" lease");
    if (!is_public && !is_longer_name && !after.empty()) {
      return std::string(line.substr(0, at + 3)) + " (the rest may hold a key, and is not shown)";
    }
  }
  return std::string(line);
}

}  // namespace ibconform::lab
