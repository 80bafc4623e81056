#include "harness/inventory/capture/assembly.h"

#include <fmt/core.h>

#include "harness/wire/link.h"

namespace ibconform {
namespace {

using Info = PortInfoRecord;

void describe_port(RecordedPort& port, const Info& record, const Info& end_port) {
  port.state = record[Info::port_state];
  // The rest of a down port's record is whatever it was when last up.
  if (port.state == PortState::down) return;
  port.width = record[Info::link_width_active];
  port.speed = active_speed(record, end_port);
  port.mtu = record[Info::mtu_cap];
  port.settings = Settings<Info>::of(record);
  if (port.guid != Guid{}) port.lmc = record[Info::lmc];
  if (!is_stateless_port0(record)) return;
  for (const Field* field : fields_reserved_on_base_port0()) port.settings.forget(*field);
}

bool has_address(const RecordedNode& node, Guid guid, Lid lid) {
  return std::ranges::any_of(
      node.ports, [&](const RecordedPort& port) { return port.guid == guid && port.lid == lid; });
}

// No source says how NVIDIA's SA lists planes. So a plane is believed whichever record names it
// first, and is like its port until its own record says more.
void add_plane(RecordedNode& node, const RecordedPort& port, uint8_t number) {
  if (number == 0 || number > node.port_count || node.port(number) != nullptr) return;
  RecordedPort plane = port;
  plane.number = number;
  plane.peer.reset();
  node.add_port(number) = std::move(plane);
}

}  // namespace

void Assembly::add_nodes(std::span<const NodeRecord> records) {
  std::vector<std::pair<Guid, const NodeRecord*>> by_guid;
  for (const NodeRecord& record : records) {
    // A port that has gone down can stay in the table, without a LID.
    if (record[NodeRecord::lid] != Lid{})
      by_guid.emplace_back(record[NodeRecord::node_guid], &record);
  }
  std::sort(by_guid.begin(), by_guid.end());
  for (const auto& entry : by_guid) add_node(*entry.second);
  inventory_.sort();
}

void Assembly::add_node(const NodeRecord& record) {
  std::vector<RecordedNode>& nodes = inventory_.nodes;
  const Guid guid = record[NodeRecord::node_guid];
  if (nodes.empty() || nodes.back().guid != guid) {
    nodes.push_back({.guid = guid,
                     .type = record[NodeRecord::node_type],
                     .description = record[NodeRecord::description],
                     .system_guid = record[NodeRecord::system_image_guid],
                     .port_count = record[NodeRecord::num_ports],
                     .settings = Settings<NodeRecord>::of(record)});
  }
  RecordedNode& owner = nodes.back();
  const uint8_t number = owner.is_switch() ? 0 : record[NodeRecord::local_port_num];
  const Lid lid = record[NodeRecord::lid];
  if (std::ranges::count(owner.ports, number, &RecordedPort::number) > 0) {
    contradiction(fmt::format("port {} of {} has two NodeRecords", number, to_text(guid)));
  } else if (!by_lid_.emplace(lid, nodes.size() - 1).second &&
             !has_address(owner, record[NodeRecord::port_guid], lid)) {
    contradiction(fmt::format("two NodeRecords have LID {}", to_text(lid)));
  } else {
    owner.ports.push_back({.number = number, .guid = record[NodeRecord::port_guid], .lid = lid});
  }
}

void Assembly::add_ports(std::span<const Info> records) {
  std::unordered_map<Lid, const Info*> end_ports;
  for (const Info& record : records) {
    const Lid lid = record[Info::lid];
    RecordedNode* owner = node(lid);
    if (!owner) {
      if (lid != Lid{}) unknown_lid(Info::layout, lid);
    } else if (!owner->is_switch() || record[Info::port_num] == 0) {
      end_ports[lid] = &record;
      if (may_be_a_plane(record, record)) add_plane(*owner, *port(lid), record[Info::port_num]);
      describe_port(*port(lid, record[Info::port_num]), record, record);
    }
  }
  for (const Info& record : records) {
    const auto end_port = end_ports.find(record[Info::lid]);
    if (end_port == end_ports.end() || record[Info::port_num] == 0) continue;
    RecordedNode& owner = *node(end_port->first);
    if (!owner.is_switch()) continue;
    owner.ports.reserve(owner.port_count + 1);
    owner.ports.push_back({.number = record[Info::port_num]});
    describe_port(owner.ports.back(), record, *end_port->second);
  }
  inventory_.sort();
  for (const RecordedNode& each : inventory_.nodes) {
    if (std::ranges::adjacent_find(each.ports, {}, &RecordedPort::number) != each.ports.end()) {
      contradiction(fmt::format("a port of {} has two PortInfoRecords", to_text(each.guid)));
    }
  }
}

void Assembly::add_links(std::span<const LinkRecord> records) {
  for (const LinkRecord& record : records) add_plane_at_end_of(record);
  for (const LinkRecord& record : records) add_link(record);
  require_links_both_ways();
}

void Assembly::add_plane_at_end_of(const LinkRecord& record) {
  const RecordedPort* from = port(record[LinkRecord::from_lid], record[LinkRecord::from_port]);
  if (!from || from->speed != Speed::xdr || !may_be_a_plane(from->width, from->speed)) return;
  const Lid lid = record[LinkRecord::to_lid];
  RecordedNode* owner = node(lid);
  if (!owner || owner->is_switch()) return;
  const LinkMode link = from->link();
  add_plane(*owner, *port(lid), record[LinkRecord::to_port]);
  // The one record of a port may have the width of all its planes.
  port(lid, record[LinkRecord::to_port])->set_link(link);
}

void Assembly::add_link(const LinkRecord& record) {
  const Lid from_lid = record[LinkRecord::from_lid];
  const Lid to_lid = record[LinkRecord::to_lid];
  if (from_lid == Lid{} || to_lid == Lid{}) return;
  for (const Lid lid : {from_lid, to_lid}) {
    if (!node(lid)) return unknown_lid(LinkRecord::layout, lid);
  }
  RecordedPort* from = port(from_lid, record[LinkRecord::from_port]);
  const RecordedPort* to = port(to_lid, record[LinkRecord::to_port]);
  if (from && to) {
    from->peer = PortAddress{node(to_lid)->guid, to->number};
  } else if (whole_fabric_) {
    contradiction(fmt::format("an end of the link from LID {} port {} has no PortInfoRecord",
                              to_text(from_lid), record[LinkRecord::from_port]));
  }
}

void Assembly::require_links_both_ways() {
  for (RecordedNode& each : inventory_.nodes) {
    for (RecordedPort& end : each.ports) {
      if (!end.peer || inventory_.port(*end.peer)->peer == PortAddress{each.guid, end.number}) {
        continue;
      }
      contradiction(fmt::format("the link from port {} of {} has no LinkRecord the other way",
                                end.number, to_text(each.guid)));
      end.peer.reset();
    }
  }
}

RecordedNode* Assembly::node(Lid lid) {
  const auto found = by_lid_.find(lid);
  return found == by_lid_.end() ? nullptr : &inventory_.nodes[found->second];
}

RecordedPort* Assembly::port(Lid lid, uint8_t number) {
  RecordedNode* owner = node(lid);
  if (!owner) return nullptr;
  auto* numbered = const_cast<RecordedPort*>(owner->port(number));
  if (owner->is_switch() || (numbered && numbered->lid == lid)) return numbered;
  return &*std::ranges::find(owner->ports, lid, &RecordedPort::lid);
}

void Assembly::unknown_lid(const Layout& layout, Lid lid) {
  if (!whole_fabric_) return;
  contradiction(
      fmt::format("a {} names LID {}, which has no NodeRecord", layout.name, to_text(lid)));
}

}  // namespace ibconform
