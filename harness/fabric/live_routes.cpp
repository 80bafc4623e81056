#include "harness/fabric/live_routes.h"

#include <algorithm>

#include "harness/wire/link.h"

namespace ibconform {
namespace {

using routing::End;
using routing::Parts;

End end_of(Fabric& fabric, const EndPort& port) {
  return {
      .role = routing::role_of(port.node[NodeRecord::node_type], is_aggregation_node(port.node)),
      .guid = port.guid(),
      .node_guid = port.node[NodeRecord::node_guid],
      .name = fabric.name(port.node),
      .lid = port.lid(),
      .lmc = port.info[PortInfoRecord::lmc],
      .port = port.is_switch() ? port.node[NodeRecord::num_ports] : port.number(),
      .runs_sm = port.lid() == fabric.client().local().sm_lid};
}

double gbps_at(Fabric& fabric, PortId hop) {
  const EndPort* owner = fabric.find(hop.lid);
  const PortInfoRecord* port = fabric.port(hop.lid, hop.port);
  if (!owner || !port) return 0;
  const auto rate =
      rate_of((*port)[PortInfoRecord::link_width_active], active_speed(*port, owner->info));
  return rate ? rate->gbps() : 0;
}

// The port that holds all the LIDs that a table sends to one exit, by exit; null if there are more.
std::map<uint8_t, const EndPort*> sole_destinations(Fabric& fabric, const Bytes& table) {
  std::map<uint8_t, const EndPort*> found;
  for (size_t number = 1; number < table.size(); ++number) {
    const auto lid = static_cast<Lid>(number);
    if (table[number] == routing::no_route) continue;
    const EndPort* holder = fabric.find(lid);
    if (!holder && fabric.virtual_ports().is_own_lid(lid)) continue;
    const EndPort*& sole = found.try_emplace(table[number], holder).first->second;
    if (sole != holder) sole = nullptr;
  }
  return found;
}

bool has_loose_port(Fabric& fabric, Lid switch_lid) {
  const unsigned ports = fabric.find(switch_lid)->node[NodeRecord::num_ports];
  for (unsigned number = 1; number <= ports; ++number) {
    const PortInfoRecord* port = fabric.port(switch_lid, number);
    const bool down = port && (*port)[PortInfoRecord::port_state] == PortState::down;
    if (!down && !fabric.link_from(switch_lid, number)) return true;
  }
  return false;
}

// A host that is only ever a limited member shares no partition with its own switch port, so its
// cable has no LinkRecord. It hangs from the port that is the route to it and to nothing else.
void add_hidden_cables(Fabric& fabric, Parts& parts) {
  const auto is_loose = [&](const EndPort& port) {
    return !port.is_switch() && !fabric.link_from(port.lid(), port.number());
  };
  if (std::ranges::none_of(fabric.end_ports(), is_loose)) return;
  for (const auto& [lid, table] : parts.tables) {
    if (!has_loose_port(fabric, lid)) continue;
    for (const auto& [exit, host] : sole_destinations(fabric, table)) {
      if (exit == 0 || !host || !is_loose(*host) || fabric.link_from(lid, exit)) continue;
      const PortId far{host->lid(), host->number()};
      parts.cables.push_back({{lid, exit}, far, gbps_at(fabric, far)});
    }
  }
}

// An SA may give a plane no NodeRecord of its own.
void add_plane(Fabric& fabric, PortId from, PortId to, Parts& parts) {
  const EndPort* host = fabric.find(to.lid);
  if (!host || host->is_switch() || host->number() == to.port) return;
  const EndPort* owner = fabric.find(from.lid);
  const PortInfoRecord* port = fabric.port(from.lid, from.port);
  if (!owner || !port || !may_be_a_plane(*port, owner->info)) return;
  parts.ends.emplace_back(end_of(fabric, *host)).port = to.port;
}

}  // namespace

Parts cabling_of(Fabric& fabric) {
  Parts parts;
  for (const EndPort& port : fabric.end_ports()) parts.ends.push_back(end_of(fabric, port));
  for (const PortInfoRecord& port : fabric.all<PortInfoRecord>()) {
    // A base port 0 takes packets whatever state it reports.
    const PortId hop{port[PortInfoRecord::lid], port[PortInfoRecord::port_num]};
    if (hop.port != 0 && port[PortInfoRecord::port_state] == PortState::down) {
      parts.down.push_back(hop);
    }
  }
  for (const LinkRecord& link : fabric.all<LinkRecord>()) {
    const PortId from{link[LinkRecord::from_lid], link[LinkRecord::from_port]};
    const PortId to{link[LinkRecord::to_lid], link[LinkRecord::to_port]};
    parts.cables.push_back({from, to, gbps_at(fabric, from)});
    add_plane(fabric, from, to, parts);
  }
  return parts;
}

Parts forwarding_of(Fabric& fabric) {
  using Block = LinearForwardingRecord;
  const std::span<const Block> blocks = fabric.all<Block>();
  Parts parts = cabling_of(fabric);
  for (const End& end : parts.ends) {
    if (end.is_switch() && !fabric.unread_switches().contains(end.lid)) parts.tables[end.lid];
  }
  for (const Block& block : blocks) {
    const auto table = parts.tables.find(block[Block::lid]);
    const size_t first = block[Block::block_num] * Block::lids_per_block;
    if (table == parts.tables.end() || first >= raw(first_multicast_lid)) continue;
    Bytes& ports = table->second;
    ports.resize(std::max(ports.size(), first + Block::lids_per_block), routing::no_route);
    std::copy_n(&block.bytes[Block::ports.offset / 8], Block::lids_per_block, &ports[first]);
  }
  return parts;
}

Parts traffic_of(Fabric& fabric) {
  Parts parts = forwarding_of(fabric);
  add_hidden_cables(fabric, parts);
  return parts;
}

}  // namespace ibconform
