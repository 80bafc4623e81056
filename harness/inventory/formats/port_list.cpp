#include "harness/inventory/formats/port_list.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "harness/base/text.h"
#include "harness/inventory/formats/saved_scan.h"

namespace ibconform {
namespace {

std::optional<NodeType> kind_in_list(std::string_view word) {
  const std::string name = lower_case(word);
  if (name == "sw") return NodeType::switch_node;
  if (name == "ca") return NodeType::adapter;
  if (name == "rt") return NodeType::router;
  return std::nullopt;
}

// A line is one of these:
//   CA  1  1 0x0002c90400000101 4x EDR - SW  2  1 0x0002c90400000200 ( 'h1 mlx5_0' - 'sw1' )
//   SW  2  9 0x0002c90400000200 4x SDR                                 'sw1'
class PortListReader : ScanReader {
 public:
  explicit PortListReader(const TextFile& file) : ScanReader(file) {}

  Inventory read() && {
    for (const Line& line : data_lines(is_port_list_line)) {
      line_ = line.number;
      read_line(line.text);
    }
    require_whole();
    for (RecordedNode& node : result_.nodes) {
      std::erase_if(node.ports,
                    [](const RecordedPort& port) { return port.number != 0 && !port.peer; });
      if (looks_like_aggregation_node(node)) {
        node.settings.set(NodeRecord::device_id, aggregation_node_device);
      }
    }
    result_.doubts.emplace_back(
        "the scan is incomplete: `ibnetdiscover -p` gives no node GUIDs, device ids or LMC");
    result_.sort();
    return std::move(result_);
  }

 private:
  RecordedNode& owner(PortAddress port) { return result_.nodes[index_.at(port.node)]; }

  // The ports of a switch are listed from the highest down to 1, unless someone has sorted them.
  void require_whole() {
    const bool is_sorted = before_last_.node == last_.node && before_last_.port < last_.port;
    if (last_.port > 1 && owner(last_).is_switch() && !is_sorted &&
        !near_ends_.contains({last_.node, 1})) {
      fail("the switch's lower ports are missing: is the file cut short?");
    }
    for (const auto& [port, line] : far_ends_) {
      line_ = line;
      if (!near_ends_.contains(port)) fail_for_one_end();
    }
  }

  // The list has no DeviceIDs. A host could take the name, but not a GUID just above its switch's.
  bool looks_like_aggregation_node(const RecordedNode& node) {
    constexpr uint64_t guids_of_a_switch = 32;
    const auto peer = node.ports.empty() ? std::nullopt : node.ports.back().peer;
    return node.type == NodeType::adapter && node.description->ends_with("Aggregation Node") &&
           peer && owner(*peer).is_switch() && raw(node.guid) - raw(peer->node) < guids_of_a_switch;
  }

  void read_line(std::string_view text) {
    const PortAddress near = take_port(text);
    near_ends_.insert(near);
    before_last_ = std::exchange(last_, near);
    const std::string_view width = take_word(text);
    const auto link = parse_link_mode(fmt::format("{}{}", width, take_word(text)));
    if (text.size() >= 2 && text.starts_with('\'') && text.ends_with('\'')) {
      owner(near).description = text.substr(1, text.size() - 2);
      return;
    }
    if (take_word(text) != "-") fail("expected the other end of the cable, or a name in quotes");
    const PortAddress far = take_port(text);
    read_names(text, near, far);
    connect(owner(near), near.port, owner(far), far.port, link);
    far_ends_.emplace(far, line_);
  }

  void read_names(std::string_view text, PortAddress near, PortAddress far) {
    constexpr std::string_view between = "' - '";
    const size_t first = text.find('\'');
    const size_t middle = text.find(between, first + 1);
    const size_t last = text.rfind('\'');
    if (middle == std::string::npos || last < middle + between.size() || !text.ends_with(')')) {
      fail("expected the names of both nodes: is the file cut short?");
    }
    owner(near).description = text.substr(first + 1, middle - first - 1);
    owner(far).description = text.substr(0, last).substr(middle + between.size());
  }

  PortAddress take_port(std::string_view& text) {
    const auto kind = kind_in_list(take_word(text));
    const auto lid = parse_number(take_word(text));
    const auto number = parse_number(take_word(text));
    const auto guid = parse_hex(take_word(text));
    if (!kind || !lid || *lid > UINT16_MAX || !number || *number == 0 ||
        *number > max_port_number || !guid || *guid == 0) {
      fail("expected CA, SW or RT, then a LID, a port number and a GUID");
    }
    const PortAddress port{Guid{*guid}, static_cast<uint8_t>(*number)};
    const bool is_new = index_.try_emplace(port.node, result_.nodes.size()).second;
    if (is_new) result_.nodes.push_back({.guid = port.node, .type = *kind});
    RecordedNode& node = owner(port);
    // The planes of a port have its LID too.
    const bool is_another_port = !is_new && !node.is_switch() && !node.port(port.port) &&
                                 node.ports.front().lid != unicast_or_none(*lid);
    if (node.type != *kind || is_another_port) {
      fail(fmt::format("two ports have the GUID {}", to_text(port.node)));
    }
    raise_port_count(node, port.port);
    RecordedPort& end = node.add_port(node.is_switch() ? 0 : port.port);
    end.guid = port.node;
    end.lid = unicast_or_none(*lid);
    return port;
  }

  std::unordered_map<Guid, size_t> index_;
  PortAddress last_, before_last_;
  std::set<PortAddress> near_ends_;
  std::map<PortAddress, size_t> far_ends_;  // With the line.
};

}  // namespace

bool is_port_list_line(std::string_view text) {
  return kind_in_list(take_word(text)) && parse_number(take_word(text)) && !text.starts_with('"');
}

Inventory parse_port_list(const TextFile& file) { return PortListReader(file).read(); }

std::optional<Inventory> with_nodes_of(const Inventory& other, const Inventory& list) {
  if (list.knows.whole_nodes || !other.knows.whole_nodes) return std::nullopt;
  std::map<Guid, std::pair<const RecordedNode*, const RecordedPort*>> owners;
  for (const RecordedNode& node : other.nodes) {
    for (const RecordedPort& port : node.ports) {
      if (port.guid != Guid{}) owners[port.guid] = {&node, &port};
    }
  }
  const auto node_of = [&](Guid port) {
    const auto owner = owners.find(port);
    return owner == owners.end() ? port : owner->second.first->guid;
  };

  Inventory result = list;
  result.nodes.clear();
  std::map<Guid, size_t> places;
  std::set<PortAddress> taken;
  for (const RecordedNode& node : list.nodes) {
    const auto [place, is_new] = places.try_emplace(node_of(node.guid), result.nodes.size());
    if (is_new) {
      result.nodes.push_back({.guid = place->first,
                              .type = node.type,
                              .description = node.description,
                              .settings = node.settings});
    }
    for (RecordedPort port : node.ports) {
      // The two files cannot be about the same hardware.
      if (!taken.insert({place->first, port.number}).second) return std::nullopt;
      if (port.peer) port.peer->node = node_of(port.peer->node);
      if (owners.contains(port.guid)) port.lmc = owners.at(port.guid).second->lmc;
      result.nodes[place->second].ports.push_back(std::move(port));
    }
  }
  result.sort();
  return result;
}

}  // namespace ibconform
