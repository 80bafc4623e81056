#include "harness/fabric/virtual_ports.h"

#include <algorithm>
#include <functional>
#include <set>

#include "harness/fabric/fabric.h"

namespace ibconform {
namespace {

using Node = NodeRecord;
using Port = PortInfoRecord;
using Path = PathRecord;
using Lft = LinearForwardingRecord;
using Exit = std::pair<Lid, uint8_t>;  // A switch and one of its ports.

constexpr size_t all_lids = 0x10000;

// A table that cannot be had is no evidence. It is for others to report.
template <class R>
std::span<const R> listed(Fabric& fabric) {
  try {
    return fabric.listed(R::layout).template as<R>();
  } catch (const TableRefused&) {
    return {};
  } catch (const MalformedReply&) {
    return {};
  } catch (const Refused&) {
    return {};
  }
}

// Traffic to a virtual port needs a GRH, and a host adds one only to a path with a hop limit.
bool asks_for_grh(const Path& path) { return path[Path::hop_limit] > 0; }

void for_each_route(std::span<const Lft> blocks, const std::function<void(Exit, Lid)>& visit) {
  for (const Lft& block : blocks) {
    const Lid owner = block[Lft::lid];
    const size_t first = block[Lft::block_num] * Lft::lids_per_block;
    for (size_t i = 0; i < Lft::lids_per_block && first + i < raw(first_multicast_lid); ++i) {
      if (block.port(i) != Lft::no_route)
        visit({owner, block.port(i)}, static_cast<Lid>(first + i));
    }
  }
}

}  // namespace

bool supports_virtualization(const Port& port) {
  return (port[Port::capability_mask] & port_capability::has_mask2) &&
         (port[Port::capability_mask2] & port_capability2::virtualization);
}

bool may_hold_virtual_ports(const Layout& layout) {
  return &layout == &Node::layout || &layout == &Port::layout || &layout == &Path::layout;
}

VirtualPorts::VirtualPorts(Fabric& fabric) : fabric_(fabric) {
  for (const Port& port : listed<Port>(fabric)) {
    if (port[Port::port_num] != 0 && supports_virtualization(port))
      capable_.insert(port[Port::lid]);
  }
  if (capable_.empty()) return;
  mark_cabled_ports();
  mark_ports_with_guid_tables();
  widen_to_lmc_ranges();
  std::erase_if(capable_, [&](Lid lid) { return !physical_[raw(lid)]; });
  if (capable_.empty()) return;
  find_own_lids();
  find_sharers();
}

void VirtualPorts::mark_cabled_ports() {
  physical_.resize(all_lids);
  physical_[0] = true;
  physical_[raw(fabric_.client().local().lid)] = true;
  physical_guids_.insert(fabric_.client().local().gid.guid);
  for (const LinkRecord& link : listed<LinkRecord>(fabric_)) {
    physical_[raw(link[LinkRecord::from_lid])] = true;
    physical_[raw(link[LinkRecord::to_lid])] = true;
  }
  for (const Node& node : listed<Node>(fabric_)) {
    if (node[Node::node_type] != NodeType::adapter) physical_[raw(node[Node::lid])] = true;
  }
  // A partition can hide a switch and yet leave some of its ports in view.
  for (const Port& port : listed<Port>(fabric_)) {
    if (port[Port::port_num] == 0 || port[Port::capability_mask] == 0)
      physical_[raw(port[Port::lid])] = true;
  }
}

// The second witness, since the cable of a limited member has no LinkRecord either.
void VirtualPorts::mark_ports_with_guid_tables() {
  const auto nodes = listed<Node>(fabric_);
  std::unordered_set<Lid> seen;
  const bool in_doubt = std::ranges::any_of(nodes, [&](const Node& node) {
    return !physical_[raw(node[Node::lid])] || !seen.insert(node[Node::lid]).second;
  });
  if (!in_doubt) return;

  const auto reply =
      fabric_.client().table(Query<GuidInfoRecord>().where(GuidInfoRecord::block_num, 0));
  for (const GuidInfoRecord& block : reply.table.as<GuidInfoRecord>()) {
    has_guid_tables_ = true;
    physical_[raw(block[GuidInfoRecord::lid])] = true;
    physical_guids_.insert(block[GuidInfoRecord::guid0]);
  }
  for (const Node& node : nodes) {
    if (physical_guids_.contains(node[Node::port_guid])) physical_[raw(node[Node::lid])] = true;
  }
}

void VirtualPorts::widen_to_lmc_ranges() {
  for (const Port& port : listed<Port>(fabric_)) {
    const size_t base = raw(port[Port::lid]);
    if (!physical_[base] || port[Port::capability_mask] == 0) continue;
    const size_t end = std::min(base + (size_t{1} << port[Port::lmc]), all_lids);
    for (size_t lid = base; lid < end; ++lid) physical_[lid] = true;
  }
}

void VirtualPorts::find_own_lids() {
  struct Evidence {
    bool records = false;
    bool path = false;
    bool grh = false;
  };
  std::map<Lid, Evidence> doubtful;
  std::unordered_set<Guid> known_guids;
  for (const Node& node : listed<Node>(fabric_)) {
    if (physical_[raw(node[Node::lid])]) {
      known_guids.insert(node[Node::port_guid]);
    } else {
      doubtful[node[Node::lid]].records = true;
    }
  }
  for (const Port& port : listed<Port>(fabric_)) {
    if (!physical_[raw(port[Port::lid])]) doubtful[port[Port::lid]].records = true;
  }
  for (const Path& path : listed<Path>(fabric_)) {
    if (physical_[raw(path[Path::dlid])] || known_guids.contains(path[Path::dgid].guid)) continue;
    Evidence& evidence = doubtful[path[Path::dlid]];
    evidence.path = true;
    evidence.grh |= asks_for_grh(path);
  }

  for (const auto& [lid, evidence] : doubtful) {
    if (lid >= first_multicast_lid) continue;
    if (evidence.grh || routed(lid) == Routed::to_a_host_of_vms ||
        (evidence.records && has_guid_tables_ && routed(lid) != Routed::elsewhere)) {
      own_lids_[lid] = evidence.path;
    }
  }
}

void VirtualPorts::find_sharers() {
  std::unordered_set<Lid> confirmed;
  std::unordered_set<Guid> listed_guids;
  for (const Node& node : listed<Node>(fabric_)) {
    listed_guids.insert(node[Node::port_guid]);
    if (physical_guids_.contains(node[Node::port_guid])) confirmed.insert(node[Node::lid]);
  }
  for (const Node& node : listed<Node>(fabric_)) {
    const Lid lid = node[Node::lid];
    const Guid guid = node[Node::port_guid];
    if (!capable_.contains(lid) || !confirmed.contains(lid) || physical_guids_.contains(guid))
      continue;
    if (sharing_guids_.insert(guid).second) ++sharers_[lid];
  }
  for (const Path& path : listed<Path>(fabric_)) {
    const Guid guid = path[Path::dgid].guid;
    if (asks_for_grh(path) && capable_.contains(path[Path::dlid]) && !listed_guids.contains(guid))
      sharing_guids_.insert(guid);
  }
}

VirtualPorts::Routed VirtualPorts::routed(Lid lid) {
  if (!routes_) routes_ = follow_routes();
  return (*routes_)[raw(lid)];
}

std::vector<VirtualPorts::Routed> VirtualPorts::follow_routes() {
  const auto blocks = listed<Lft>(fabric_);
  // With ports hidden from us, a route that ends out of sight says nothing.
  const bool sees_all = std::ranges::count(fabric_.client().local().pkeys, default_pkey) > 0;
  std::vector<Routed> routes(all_lids, Routed::unknown);

  std::set<Exit> cabled;
  std::set<Exit> to_hosts;
  std::unordered_set<Lid> hidden_cable = capable_;
  for (const LinkRecord& link : listed<LinkRecord>(fabric_)) {
    const Exit exit{link[LinkRecord::from_lid], link[LinkRecord::from_port]};
    cabled.insert(exit);
    if (capable_.contains(link[LinkRecord::to_lid])) to_hosts.insert(exit);
    hidden_cable.erase(link[LinkRecord::to_lid]);
  }
  for_each_route(blocks, [&](Exit exit, Lid lid) {
    if (!sees_all) return;
    routes[raw(lid)] = Routed::elsewhere;
    if (hidden_cable.contains(lid) && !cabled.contains(exit)) to_hosts.insert(exit);
  });
  for_each_route(blocks, [&](Exit exit, Lid lid) {
    if (!physical_[raw(lid)] && to_hosts.contains(exit))
      routes[raw(lid)] = Routed::to_a_host_of_vms;
  });
  return routes;
}

size_t VirtualPorts::count() const { return own_lids_.size() + sharing_guids_.size(); }

bool VirtualPorts::is_own_lid(Lid lid) {
  if (capable_.empty() || lid >= first_multicast_lid || physical_[raw(lid)]) return false;
  return own_lids_.contains(lid) || routed(lid) == Routed::to_a_host_of_vms;
}

bool VirtualPorts::is_end(Lid lid, Gid gid) const {
  return own_lids_.contains(lid) || sharing_guids_.contains(gid.guid);
}

Table VirtualPorts::without(const Table& table) const {
  const Layout& layout = table.layout();
  std::unordered_map<Lid, size_t> seen;
  const auto is_virtual = [&](ByteView record) {
    if (&layout == &Path::layout) {
      return is_end(Path::slid.read(record), Path::sgid.read(record)) ||
             is_end(Path::dlid.read(record), Path::dgid.read(record));
    }
    if (&layout == &Node::layout)
      return is_end(Node::lid.read(record), {0, Node::port_guid.read(record)});
    if (&layout != &Port::layout) return false;
    // A PortInfoRecord has no GUID, so those at a shared LID can only be counted.
    const Lid lid = Port::lid.read(record);
    if (!share(lid)) return own_lids_.contains(lid);
    const size_t earlier = seen[lid]++;
    return earlier > 0 && earlier <= sharers_.at(lid);
  };
  Table kept(layout);
  for (size_t i = 0; i < table.size(); ++i) {
    if (!is_virtual(table[i])) kept.add(table[i]);
  }
  return kept;
}

}  // namespace ibconform
