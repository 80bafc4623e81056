// OpenSM passes over a GUID that it does not find, mostly without a word.
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <sstream>

#include "harness/base/text.h"
#include "tools/lab/site/complaints.h"

namespace ibconform::lab {
namespace {

using Words = std::vector<std::string>;

enum class Wanted { port, switch_node, switch_and_port_number };

struct Mention {
  size_t line;
  uint64_t first;
  uint64_t last;  // A QoS policy has ranges.
  uint64_t port_number = 0;
};
using Mentions = std::vector<Mention>;

Words split(std::string_view text, std::string_view separators) {
  Words words;
  for (size_t at = 0; (at = text.find_first_not_of(separators, at)) != text.npos;) {
    at += words.emplace_back(text.substr(at, text.find_first_of(separators, at) - at)).size();
  }
  return words;
}

std::string_view without_comment(const Line& line) {
  return line.text.substr(0, line.text.find('#'));
}

// Zero if it is none. OpenSM itself objects to that.
uint64_t number_of(std::string_view word, int base = 0) {
  const std::string text(trim(word));
  char* end = nullptr;
  const uint64_t number = std::strtoull(text.c_str(), &end, base);
  return *end == '\0' ? number : 0;
}

void add(Mentions& found, const Line& line, uint64_t guid) {
  found.push_back({line.number, guid, guid});
}

// "name=0x11,flags: GUID=full, GUID;" over any number of lines. A group takes the rest of its line.
Mentions in_partitions(const TextFile& file) {
  Mentions found;
  bool in_members = false;
  for (const Line& line : file.lines()) {
    std::istringstream definitions{std::string(without_comment(line))};
    for (std::string text; std::getline(definitions, text, ';');) {
      if (!in_members && text.find(':') != text.npos) {
        text.erase(0, text.find(':') + 1);
        in_members = true;
      }
      for (const std::string& member :
           split(in_members ? text.substr(0, text.find("mgid")) : "", ",")) {
        add(found, line, number_of(member.substr(0, member.find('='))));
      }
      in_members = in_members && definitions.eof();
    }
  }
  return found;
}

// "port-guid: A, B-C", and "any, target-port-guid A : SL".
Mentions in_qos_policy(const TextFile& file) {
  constexpr std::string_view keyword = "port-guid";
  Mentions found;
  for (const Line& line : file.lines()) {
    const std::string_view text = without_comment(line);
    const size_t at = text.find(keyword);
    if (at == text.npos || text.find(':') < at) continue;
    const Words parts = split(trim(text.substr(at + keyword.size())), ":");
    for (const std::string& range : split(parts.empty() ? "" : parts[0], ",")) {
      const uint64_t one = number_of(range.substr(0, range.find('-')));
      const uint64_t other = number_of(range.substr(range.find('-') + 1));
      found.push_back({line.number, std::min(one, other), std::max(one, other)});
    }
  }
  return found;
}

// A GUID at the start of each line, and perhaps a port's number after it.
Mentions in_list(const TextFile& file) {
  Mentions found;
  for (const Line& line : file.lines()) {
    const Words words = split(without_comment(line), " \t");
    if (words.empty()) continue;
    add(found, line, number_of(words[0]));
    if (words.size() > 1) found.back().port_number = number_of(words[1]);
  }
  return found;
}

// "PREFIX GUID", where a star stands for any.
Mentions in_prefix_routes(const TextFile& file) {
  Mentions found;
  for (const Line& line : file.lines()) {
    const Words words = split(without_comment(line), " \t");
    if (words.size() > 1) add(found, line, number_of(words[1], 16));
  }
  return found;
}

// "xp_link GUID GUID"
Mentions in_torus(const TextFile& file) {
  Mentions found;
  for (const Line& line : file.lines()) {
    const Words words = split(without_comment(line), " \t");
    if (words.size() < 3 || !words[0].ends_with("_link")) continue;
    for (const std::string& word : {words[1], words[2]}) add(found, line, number_of(word));
  }
  return found;
}

// "Unicast lids [0-9] of switch Lid 2 guid GUID ('name'):", or "Switch: guid GUID".
Mentions in_dump(const TextFile& file) {
  Mentions found;
  for (const Line& line : file.lines()) {
    if (!line.text.starts_with("Unicast") && !line.text.starts_with("Switch")) continue;
    const Words words = split(line.text, " \t:");
    const auto keyword = std::find(words.begin(), words.end() - 1, "guid");
    if (keyword != words.end() - 1) add(found, line, number_of(keyword[1]));
  }
  return found;
}

struct Format {
  std::string_view role;
  Mentions (*read)(const TextFile&);
  Wanted wanted;
};

constexpr Format formats[] = {
    {partitions_role, in_partitions, Wanted::port},
    {"qos_policy_file", in_qos_policy, Wanted::port},
    {"cn_guid_file", in_list, Wanted::port},
    {"io_guid_file", in_list, Wanted::port},
    {"guid_routing_order_file", in_list, Wanted::port},
    {"prefix_routes_file", in_prefix_routes, Wanted::port},
    {"root_guid_file", in_list, Wanted::switch_node},
    {"ids_guid_file", in_list, Wanted::switch_node},
    {"torus_config", in_torus, Wanted::switch_node},
    {"lfts_file", in_dump, Wanted::switch_node},
    {"lid_matrix_dump_file", in_dump, Wanted::switch_node},
    {"hop_weights_file", in_list, Wanted::switch_and_port_number},
    {"port_prof_ignore_file", in_list, Wanted::switch_and_port_number},
    {"port_search_ordering_file", in_list, Wanted::switch_and_port_number},
    {"dimn_ports_file", in_list, Wanted::switch_and_port_number},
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
  Complaint judge(const Mention& mention, Wanted wanted) const {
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
    for (const Mention& mention : format.read(*file)) {
      if (mention.first == 0) continue;
      Complaint complaint = guids.judge(mention, format.wanted);
      complaint.place = fmt::format("{}:{}", file->path, mention.line);
      if (!complaint.problem.empty()) found.push_back(std::move(complaint));
    }
  }
  return found;
}

}  // namespace ibconform::lab
