#include "tools/lab/faults/memory.h"

#include "harness/wire/link.h"

namespace ibconform::faults {
namespace {

void learn_port(Memory& memory, const PortInfoRecord& port) {
  if (!memory.end_ports.try_emplace(port[PortInfoRecord::lid], port).second) return;
  if (memory.sm_lid == Lid{}) memory.sm_lid = port[PortInfoRecord::master_sm_lid];
}

void learn_membership(Memory& memory, const Message& request, const McMemberRecord& reply) {
  const Gid mgid = reply[McMemberRecord::mgid];
  if (request.is_query()) {
    memory.groups.try_emplace(mgid, Group{reply, true});
    return;
  }
  Group& group = memory.groups.try_emplace(mgid, Group{reply}).first->second;
  group.members[reply[McMemberRecord::port_gid].guid] = reply[McMemberRecord::join_state];
  std::erase_if(group.members, [](const auto& member) { return member.second == 0; });
  memory.deleted_groups.erase(mgid);

  const bool held = std::ranges::any_of(group.members, [](const auto& member) {
    return (member.second & (join_state::full | join_state::send_only_full)) != 0;
  });
  if (held || group.permanent || request.method() == Method::set) return;
  memory.deleted_groups[mgid] = group.record;
  memory.groups.erase(mgid);
}

void learn_subscription(Memory& memory, Lid requester, InformInfo subscription) {
  const bool subscribes = subscription[InformInfo::subscribe] != 0;
  subscription.set(InformInfo::subscribe, 0).set(InformInfo::qpn, 0);
  const Bytes identity(subscription.bytes.begin(), subscription.bytes.end());
  if (subscribes) {
    memory.subscriptions[identity] = requester;
  } else {
    memory.subscriptions.erase(identity);
  }
}

}  // namespace

void Memory::learn(Lid requester, const Message& request, Message reply) {
  for (const ByteView record : reply.records()) {
    if (reply.is(NodeRecord::layout)) {
      nodes[NodeRecord::lid.read(record)] = NodeRecord::from(record);
      guids[NodeRecord::lid.read(record)] = NodeRecord::port_guid.read(record);
    } else if (reply.is(PortInfoRecord::layout)) {
      learn_port(*this, PortInfoRecord::from(record));
    } else if (reply.is(LinkRecord::layout)) {
      const LinkRecord link = LinkRecord::from(record);
      links[{link[LinkRecord::from_lid], link[LinkRecord::from_port]}] = link[LinkRecord::to_lid];
    } else if (reply.is(PathRecord::layout)) {
      guids.try_emplace(PathRecord::slid.read(record), PathRecord::sgid.read(record).guid);
    } else if (reply.is(McMemberRecord::layout)) {
      learn_membership(*this, request, McMemberRecord::from(record));
    } else if (reply.is(InformInfo::layout)) {
      learn_subscription(*this, requester, InformInfo::from(record));
    } else if (reply.is(ServiceRecord::layout) && request.method() == Method::set) {
      services[ServiceRecord::layout.identity_of(request.payload)] = requester;
    } else if (reply.is(ServiceRecord::layout) && request.method() == Method::remove) {
      services.erase(ServiceRecord::layout.identity_of(request.payload));
    }
  }
}

const Group* Memory::group(Gid mgid) const {
  const auto found = groups.find(mgid);
  return found == groups.end() ? nullptr : &found->second;
}

std::optional<Lid> Memory::lid_of(Guid port) const {
  for (const auto& [lid, guid] : guids) {
    if (guid == port) return lid;
  }
  return std::nullopt;
}

bool Memory::is_proxy(Lid requester, Gid port) const {
  return guids.contains(requester) && guids.at(requester) != port.guid;
}

bool Memory::is_switch(Lid lid) const {
  return nodes.contains(lid) && nodes.at(lid)[NodeRecord::node_type] == NodeType::switch_node;
}

Rate Memory::rate_of_port(Lid lid) const {
  constexpr Rate qdr_4x{7};
  if (!end_ports.contains(lid)) return qdr_4x;
  const PortInfoRecord& port = end_ports.at(lid);
  return rate_of(width_of_port(lid), active_speed(port, port)).value_or(qdr_4x);
}

Width Memory::width_of_port(Lid lid) const {
  return end_ports.contains(lid) ? end_ports.at(lid)[PortInfoRecord::link_width_active] : Width::x4;
}

}  // namespace ibconform::faults
