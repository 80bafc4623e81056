// OpenSM passes over a GUID that it does not find, mostly without a word.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "harness/configuration/partition_file.h"
#include "harness/configuration/qos_policy.h"
#include "tools/lab/site/complaints.h"

namespace ibconform::lab {
namespace {

enum class Wanted { port, switch_node, switch_and_port_number };

using Mentions = std::vector<GuidMention>;
using LineWords = std::vector<std::string_view>;

// Zero if it is none. OpenSM itself objects to that.
GuidMention mention_of(size_t line, std::string_view word, int base = 0) {
  const uint64_t guid = sm_number(word, base).value_or(0);
  return {line, guid, guid};
}

Mentions in_partitions(const TextFile& file) { return PartitionFile(file, false, false).guids(); }
Mentions in_qos_policy(const TextFile& file) { return parse_qos_policy(file).guids; }

// `read` gives the mentions among the words of one line.
template <Mentions (*read)(size_t line, const LineWords& words)>
Mentions by_line(const TextFile& file) {
  Mentions found;
  for (const Line& line : sm_lines(file.content)) {
    const LineWords words = parts_of(line.text, " \t");
    if (!words.empty()) std::ranges::copy(read(line.number, words), std::back_inserter(found));
  }
  return found;
}

// A GUID, and perhaps a port's number after it.
Mentions in_list(size_t line, const LineWords& words) {
  GuidMention mention = mention_of(line, words[0]);
  if (words.size() > 1) mention.port_number = sm_number(words[1]).value_or(0);
  return {mention};
}

// "PREFIX GUID", where a star stands for any.
Mentions in_prefix_routes(size_t line, const LineWords& words) {
  return words.size() > 1 ? Mentions{mention_of(line, words[1], 16)} : Mentions{};
}

// "xp_link GUID GUID"
Mentions in_torus(size_t line, const LineWords& words) {
  if (words.size() < 3 || !words[0].ends_with("_link")) return {};
  return {mention_of(line, words[1]), mention_of(line, words[2])};
}

// "Unicast lids [0-9] of switch Lid 2 guid GUID ('name'):", or "Switch: guid GUID".
Mentions in_dump(size_t line, const LineWords& words) {
  const auto keyword = std::find(words.begin(), words.end() - 1, "guid");
  const bool is_heading = words[0].starts_with("Unicast") || words[0].starts_with("Switch");
  if (!is_heading || keyword == words.end() - 1) return {};
  return {mention_of(line, keyword[1].substr(0, keyword[1].find(':')))};
}

struct Format {
  std::string_view role;
  Mentions (*read)(const TextFile&);
  Wanted wanted;
};

constexpr Format formats[] = {
    {partitions_role, in_partitions, Wanted::port},
    {"qos_policy_file", in_qos_policy, Wanted::port},
    {"cn_guid_file", by_line<in_list>, Wanted::port},
    {"io_guid_file", by_line<in_list>, Wanted::port},
    {"guid_routing_order_file", by_line<in_list>, Wanted::port},
    {"prefix_routes_file", by_line<in_prefix_routes>, Wanted::port},
    {"root_guid_file", by_line<in_list>, Wanted::switch_node},
    {"ids_guid_file", by_line<in_list>, Wanted::switch_node},
    {"torus_config", by_line<in_torus>, Wanted::switch_node},
    {"lfts_file", by_line<in_dump>, Wanted::switch_node},
    {"lid_matrix_dump_file", by_line<in_dump>, Wanted::switch_node},
    {"hop_weights_file", by_line<in_list>, Wanted::switch_and_port_number},
    {"port_prof_ignore_file", by_line<in_list>, Wanted::switch_and_port_number},
    {"port_search_ordering_file", by_line<in_list>, Wanted::switch_and_port_number},
    {"dimn_ports_file", by_line<in_list>, Wanted::switch_and_port_number},
};

class Guids {
 public:
  explicit Guids(const Inventory& fabric) : fabric_(fabric) {
    for (const RecordedNode& node : fabric.nodes) {
      for (const RecordedPort& port : node.ports) {
        if (node.is_end_port(port.number)) ports_.emplace(raw(port.guid), &node);
      }
    }
  }

  // Without a problem if it names what is wanted.
  Complaint judge(const GuidMention& mention, Wanted wanted) const {
    const std::string guid = to_text(Guid{mention.first});
    const RecordedNode* node = fabric_.node(Guid{mention.first});
    const auto port = ports_.lower_bound(mention.first);
    const bool is_port = port != ports_.end() && port->first <= mention.last;
    if (wanted == Wanted::port) {
      if (is_port) return {};
      if (node != nullptr) {
        return {.problem = fmt::format("No port has the GUID {}: it is the node GUID of {}{}", guid,
                                       name_of(*node), port_guids_of(*node))};
      }
      const std::string range =
          mention.last == mention.first
              ? "the GUID " + guid
              : fmt::format("a GUID from {} to {}", guid, to_text(Guid{mention.last}));
      return {.problem = "No port has " + range, .kind = Complaint::Kind::unknown_port};
    }
    if (node == nullptr || !node->is_switch()) {
      std::string problem = "No switch has the node GUID " + guid;
      if (node != nullptr) problem += ": it is that of " + name_of(*node);
      if (node == nullptr && is_port) problem += ": it is a port GUID of " + name_of(*port->second);
      return {.problem = problem};
    }
    if (wanted == Wanted::switch_node ||
        (mention.port_number > 0 && mention.port_number <= node->port_count)) {
      return {};
    }
    return {.problem = "The GUID is not followed by the number of a port of " + name_of(*node)};
  }

 private:
  static std::string name_of(const RecordedNode& node) {
    return fmt::format("the {} \"{}\"", node.kind(), node.description.value_or(""));
  }

  static std::string port_guids_of(const RecordedNode& node) {
    std::string text;
    for (const RecordedPort& port : node.ports) {
      if (node.is_end_port(port.number) && (port.peer || node.is_switch())) {
        text += fmt::format(", whose port {} has {}", port.number, to_text(port.guid));
      }
    }
    return text;
  }

  const Inventory& fabric_;
  std::map<uint64_t, const RecordedNode*> ports_;
};

}  // namespace

std::vector<Complaint> stray_guids(const Site& site, const Inventory& fabric) {
  const Guids guids(fabric);
  std::vector<Complaint> found;
  for (const Format& format : formats) {
    const SiteFile* file = site.file(format.role);
    if (file == nullptr) continue;
    for (const GuidMention& mention : format.read(*file)) {
      if (mention.first == 0) continue;
      Complaint complaint = guids.judge(mention, format.wanted);
      complaint.place = fmt::format("{}:{}", file->path, mention.line);
      if (!complaint.problem.empty()) found.push_back(std::move(complaint));
    }
  }
  return found;
}

}  // namespace ibconform::lab
