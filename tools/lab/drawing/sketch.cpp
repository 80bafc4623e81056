#include "tools/lab/drawing/sketch.h"

#include <fmt/format.h>

#include "harness/inventory/hosts.h"

namespace ibconform::lab {
namespace {

std::string socket_name(const Inventory& fabric, PortAddress port) {
  return fmt::format("{}:{}", short_name_in(*fabric.owner(port).description), port.port);
}

void list_port(const Inventory& fabric, const RecordedNode& node, const RecordedPort& port,
               Lists& lists) {
  const std::string socket = socket_name(fabric, {node.guid, port.number});
  if (!node.is_switch()) {
    lists["host-guid"].push_back(to_text(port.guid));
    lists["host-socket"].push_back(socket);
    lists["host-cable"].push_back(socket + ' ' + socket_name(fabric, *port.peer));
    lists["port-name"].push_back(fmt::format("{}/P{}", *node.description, port.number));
    if (node.type == NodeType::router) lists["router-guid"].push_back(to_text(port.guid));
    return;
  }
  lists["switch-socket"].push_back(socket);
  if (!fabric.owner(*port.peer).is_switch()) return;
  lists["trunk-end"].push_back(fmt::format("{} {}", to_text(node.guid), port.number));
  if (*port.peer < PortAddress{node.guid, port.number}) return;
  lists["trunk"].push_back(socket);
  lists["trunk-cable"].push_back(socket + ' ' + socket_name(fabric, *port.peer));
}

Lists lists_of(const Blueprint& blueprint) {
  const Inventory& fabric = blueprint.fabric;
  const Guid home = fabric.at(blueprint.sm).peer->node;
  Lists lists;
  // A fabric may have none of these.
  for (const char* name : {"far-switch", "far-host", "router-guid", "trunk", "trunk-end"})
    lists[name];
  for (const RecordedNode& node : fabric.nodes) {
    const bool carries_sm = node.guid == blueprint.sm.node || node.guid == home;
    if (node.is_switch()) {
      lists["switch"].push_back(short_name_in(*node.description));
      lists["switch-guid"].push_back(to_text(node.guid));
    }
    if (!carries_sm && node.type != NodeType::router)
      lists[node.is_switch() ? "far-switch" : "far-host"].push_back(
          short_name_in(*node.description));
    for (const RecordedPort& port : node.ports) {
      if (port.peer) list_port(fabric, node, port, lists);
    }
  }
  return lists;
}

}  // namespace

Sketch::Node Sketch::add(NodeType type) {
  const uint64_t base = type == NodeType::switch_node ? 0x2'c90f'b000'0000 : 0x2'c90f'a000'0000;
  nodes_.push_back({type, Guid{base + (dice_.below(0x100) << 20) + (nodes_.size() << 8)}});
  return nodes_.size() - 1;
}

Sketch::Node Sketch::add_host(Node at, NodeType type) {
  const Node host = add(type);
  link(host, at);
  return host;
}

RecordedNode Sketch::built(Node node) {
  const auto [type, guid, ports] = nodes_[node];
  if (type == NodeType::switch_node) {
    // Each port costs SMPs. A second word of a multicast table begins at port 16.
    const uint8_t unused = nodes_.size() < 20 && dice_.percent(5) ? 16 : dice_.one_of({0, 0, 1});
    return new_node(type, guid, fmt::format("switch{}", node), ports + unused, 0xd2f0);
  }
  const char* kind = type == NodeType::router ? "router" : "host";
  RecordedNode host = new_node(type, guid, fmt::format("{}{} mlx5_0", kind, node), ports, 0x101b);
  for (RecordedPort& port : host.ports) port.guid = Guid{raw(guid) + (ports > 1 ? port.number : 0)};
  return host;
}

Lists Sketch::wire(Blueprint& blueprint, bool shuffled) && {
  if (shuffled) dice_.shuffle(links_);
  std::vector<std::array<PortAddress, 2>> cables;
  std::vector<PortAddress> hosts;
  const auto next_port = [&](Node node) {
    const PortAddress port{nodes_[node].guid, ++nodes_[node].ports};
    if (nodes_[node].type == NodeType::adapter) hosts.push_back(port);
    return port;
  };
  for (const Link& link : links_) cables.push_back({next_port(link.one), next_port(link.other)});
  Inventory& fabric = blueprint.fabric;
  for (Node node = 0; node < nodes_.size(); ++node) fabric.nodes.push_back(built(node));
  fabric.sort();
  for (const auto& [one, other] : cables) fabric.connect(one, other, {Width::x4, Speed::edr});
  dice_.shuffle(hosts);
  blueprint.sm = hosts.front();
  blueprint.client = hosts.back();
  Lists lists = lists_of(blueprint);
  std::map<size_t, std::vector<std::string>> rings;
  for (size_t index = 0; index < links_.size(); ++index) {
    if (const auto ring = links_[index].ring)
      rings[*ring].push_back(socket_name(fabric, cables[index][0]));
  }
  for (const auto& [ring, sockets] : rings)
    lists["ring"].push_back(fmt::format("{{{}}}", fmt::join(sockets, "|")));
  return lists;
}

}  // namespace ibconform::lab
