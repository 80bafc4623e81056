#include "harness/inventory/formats/port_list.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "harness/base/text.h"
#include "harness/inventory/formats/ibnetdiscover.h"
#include "harness/inventory/formats/saved_scan.h"

namespace ibconform {
namespace {

using topology::Kind;
using topology::PortRef;

constexpr size_t npos = std::string_view::npos;

std::optional<Kind> kind_named(std::string_view word) {
  const std::string name = lower_case(word);
  if (name == "sw") return Kind::switch_node;
  if (name == "ca") return Kind::adapter;
  if (name == "rt") return Kind::router;
  return std::nullopt;
}

// A line is one of these:
//   CA  1  1 0x0002c90400000101 4x EDR - SW  2  1 0x0002c90400000200 ( 'h1 mlx5_0' - 'sw1' )
//   SW  2  9 0x0002c90400000200 4x SDR                                 'sw1'
class Reader {
 public:
  explicit Reader(const TextFile& file) : file_(file) {}

  topology::Topology read() && {
    for (const Line& line : data_lines(file_, is_port_list_line)) {
      line_ = line.number;
      read_line(line.text);
    }
    for (topology::Node& node : result_.nodes) {
      if (looks_like_aggregation_node(node)) node.device_id = aggregation_node_device;
    }
    return std::move(result_);
  }

 private:
  [[noreturn]] void fail(std::string_view problem) const { throw file_.error_at(line_, problem); }

  // The list has no DeviceIDs. A host could take the name, but not a GUID just above its switch's.
  bool looks_like_aggregation_node(const topology::Node& node) const {
    constexpr uint64_t guids_of_a_switch = 32;
    const auto peer = node.ports.back().peer;
    return node.kind == Kind::adapter && node.description.ends_with("Aggregation Node") && peer &&
           result_.nodes[peer->node].is_switch() &&
           node.guid - result_.nodes[peer->node].guid < guids_of_a_switch;
  }

  void read_line(std::string_view text) {
    const PortRef near = take_port(text);
    const std::string_view width = take_word(text);
    const auto link = topology::parse_link(fmt::format("{}{}", width, take_word(text)));
    if (text.size() >= 2 && text.starts_with('\'') && text.ends_with('\'')) {
      result_.nodes[near.node].description = text.substr(1, text.size() - 2);
      return;
    }
    if (take_word(text) != "-") fail("expected the other end of the cable, or a name in quotes");
    const PortRef far = take_port(text);
    read_names(text, near, far);
    if (near == far) fail("a port is cabled to itself");
    if (result_.at(near).peer.value_or(far) != far || result_.at(far).peer.value_or(near) != near) {
      fail("another line puts a different cable in one of these two ports");
    }
    result_.connect(near, far, link ? link : result_.at(far).link);
  }

  void read_names(std::string_view text, PortRef near, PortRef far) {
    constexpr std::string_view between = "' - '";
    const size_t first = text.find('\'');
    const size_t middle = text.find(between, first + 1);
    const size_t last = text.rfind('\'');
    if (middle == npos || last < middle + between.size() || !text.ends_with(')')) {
      fail("expected the names of both nodes: is the file cut short?");
    }
    result_.nodes[near.node].description = text.substr(first + 1, middle - first - 1);
    result_.nodes[far.node].description = text.substr(0, last).substr(middle + between.size());
  }

  PortRef take_port(std::string_view& text) {
    const auto kind = kind_named(take_word(text));
    const auto lid = parse_number(take_word(text));
    const auto number = parse_number(take_word(text));
    const auto guid = parse_hex(take_word(text));
    if (!kind || !lid || *lid > UINT16_MAX || !number || *number == 0 ||
        *number > max_topology_port || !guid || *guid == 0) {
      fail("expected CA, SW or RT, then a LID, a port number and a GUID");
    }
    const auto [entry, is_new] = index_.try_emplace(*guid, result_.nodes.size());
    if (is_new) result_.nodes.push_back({.kind = *kind, .guid = *guid});
    topology::Node& node = result_.nodes[entry->second];
    if (node.kind != *kind || (!is_new && !node.is_switch() && node.port_count() != *number)) {
      fail(fmt::format("two ports have the GUID {}", to_text(Guid{*guid})));
    }
    if (node.ports.size() <= *number) {
      port_total_ += *number + 1 - node.ports.size();
      node.ports.resize(*number + 1);
    }
    if (result_.nodes.size() > max_topology_nodes || port_total_ > max_topology_ports) {
      fail(fmt::format("more than {} nodes or {} ports", max_topology_nodes, max_topology_ports));
    }
    topology::Port& end = node.ports[node.is_switch() ? 0 : *number];
    end.guid = *guid;
    end.lid = unicast_or_none(*lid);
    return {entry->second, static_cast<uint8_t>(*number)};
  }

  const TextFile& file_;
  size_t line_ = 0;
  size_t port_total_ = 0;
  topology::Topology result_;
  std::unordered_map<uint64_t, uint32_t> index_;
};

// Every other form of ibnetdiscover's output counts a node's ports.
bool is_port_list(const Inventory& inventory) {
  return inventory.source == InventorySource::ibnetdiscover && !inventory.nodes.empty() &&
         inventory.nodes.front().port_count == 0;
}

}  // namespace

bool is_port_list_line(std::string_view text) {
  return kind_named(take_word(text)) && parse_number(take_word(text)) && !text.starts_with('"');
}

topology::Topology parse_port_list(const TextFile& file) { return Reader(file).read(); }

void mark_as_port_list(Inventory& inventory) {
  for (RecordedNode& node : inventory.nodes) node.port_count = 0;
}

std::optional<Inventory> with_nodes_of(const Inventory& other, const Inventory& list) {
  if (!is_port_list(list) || is_port_list(other)) return std::nullopt;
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
