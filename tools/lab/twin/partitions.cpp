// Writes a partition file from an inventory. Only numbers go into it, never a name.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "harness/wire/link.h"
#include "tools/lab/twin/twin.h"

namespace ibconform::lab {
namespace {

struct Membership {
  bool full = false;
  bool limited = false;
  bool first = false;  // The key is at index 0.
};

struct Partition {
  uint8_t sl = 0;
  std::map<Guid, Membership> members;
  std::vector<RecordedGroup> groups;
};

// Without the SA key only the recording port's table is known, and a key for each path.
std::vector<PKey> keys_of(const Inventory& recorded, const RecordedPort& port) {
  if (port.pkeys) return *port.pkeys;
  const auto& viewer = recorded.recorded_by;
  if (viewer && viewer->port_guid == port.guid && !viewer->pkeys.empty()) return viewer->pkeys;
  if (!port.path || partition_of(port.path->pkey) == default_partition) return {default_pkey};
  return {PKey{default_partition}, as_full_member(port.path->pkey)};
}

// For a file that says nothing of groups: IPoIB as most sites have it, and open to every host.
RecordedGroup usual_broadcast_group(const Inventory& recorded) {
  PathParameters path{
      .pkey = default_pkey, .mtu = Mtu::bytes_2048, .rate = *rate_of(Width::x4, Speed::qdr)};
  for (const RecordedNode& node : recorded.nodes) {
    for (const RecordedPort& port : node.ports) {
      if (node.is_switch()) continue;
      if (const auto rate = rate_of(port.width, port.speed); rate && *rate < path.rate)
        path.rate = *rate;
      if (mtu_bytes(port.mtu) != 0) path.mtu = std::min(path.mtu, port.mtu);
    }
  }
  return {.mgid = ipoib_broadcast_gid(default_pkey),
          .configured = true,
          .parameters = path,
          .qkey = usual_ipoib_qkey};
}

std::map<uint16_t, Partition> partitions_in(const Inventory& recorded) {
  std::map<uint16_t, Partition> partitions;
  std::vector<RecordedGroup> groups = recorded.groups.value_or(std::vector<RecordedGroup>{});
  for (const RecordedPartition& each :
       recorded.partitions.value_or(std::vector<RecordedPartition>{})) {
    if (each.hidden_group) groups.emplace_back(*each.hidden_group).qkey = usual_ipoib_qkey;
    for (const MemberPath& path : each.paths) {
      if (path.parameters) partitions[each.number].sl = path.parameters->sl;
    }
  }
  if (!recorded.groups && !recorded.partitions) groups.push_back(usual_broadcast_group(recorded));
  for (const RecordedGroup& group : groups) {
    if (!group.configured || !is_valid(group.parameters.pkey)) continue;
    Partition& partition = partitions[partition_of(group.parameters.pkey)];
    partition.groups.push_back(group);
    if (is_ipoib_broadcast(group.mgid)) partition.sl = group.parameters.sl;
  }
  for (const RecordedNode& node : recorded.nodes) {
    for (const RecordedPort& port : node.ports) {
      if (port.guid == Guid{}) continue;
      if (port.path && is_valid(port.path->pkey)) {
        partitions[partition_of(port.path->pkey)].sl = port.path->sl;
      }
      const std::vector<PKey> keys = keys_of(recorded, port);
      for (const PKey key : keys) {
        if (!is_valid(key)) continue;
        Membership& member = partitions[partition_of(key)].members[port.guid];
        (is_full_member(key) ? member.full : member.limited) = true;
        member.first = member.first || (key == keys[0] && partition_of(key) != default_partition);
      }
    }
  }
  return partitions;
}

std::string heading(uint16_t partition) {
  return partition == default_partition ? "Default=0x7fff"
                                        : fmt::format("p{0:04x}={0:#06x}", partition);
}

// OpenSM wants an IP group's rate and MTU on its partition too, so each has a definition of its
// own.
std::string group_definition(uint16_t partition, const RecordedGroup& group) {
  const PathParameters& path = group.parameters;
  const std::string flags =
      fmt::format("rate={},mtu={},sl={},scope={},Q_Key={:#x},TClass={},FlowLabel={}",
                  raw(path.rate), raw(path.mtu), path.sl, group.mgid.prefix >> 48 & 0xf, group.qkey,
                  group.tclass, group.flow_label);
  if (is_ipoib_broadcast(group.mgid)) {
    return fmt::format("{},ipoib,{}: NONE;\n", heading(partition), flags);
  }
  return fmt::format("{0},{1}:\n  mgid={2},{1}\n  NONE;\n", heading(partition), flags,
                     to_text(group.mgid));
}

std::string member_definition(uint16_t number, const Partition& partition, bool first) {
  std::string members;
  for (const auto& [guid, member] : partition.members) {
    if (member.first != first) continue;
    const char* kind = !member.full ? "limited" : member.limited ? "both" : "full";
    members += fmt::format("  {}={},\n", to_text(guid), kind);
  }
  if (first && members.empty()) return "";
  return fmt::format("{},sl={}{}:\n{}  NONE;\n", heading(number), partition.sl,
                     first ? ",indx0" : "", members);
}

}  // namespace

std::string partitions_of(const Inventory& recorded) {
  std::string text;
  for (const auto& [number, partition] : partitions_in(recorded)) {
    for (const RecordedGroup& group : partition.groups) text += group_definition(number, group);
    text +=
        member_definition(number, partition, true) + member_definition(number, partition, false);
  }
  return text;
}

std::map<uint16_t, uint8_t> partition_sls(const Inventory& recorded) {
  std::map<uint16_t, uint8_t> sls;
  for (const auto& [number, partition] : partitions_in(recorded)) sls[number] = partition.sl;
  return sls;
}

std::set<PortAddress> members_to_ask(const Inventory& recorded) {
  std::set<uint16_t> wanted;
  for (const RecordedPartition& each :
       recorded.partitions.value_or(std::vector<RecordedPartition>{})) {
    if (each.group_unseen.empty() && recorded.recorded_by &&
        !recorded.recorded_by->holds(PKey{each.number})) {
      wanted.insert(each.number);
    }
  }
  std::set<PortAddress> members;
  for (const RecordedNode& node : recorded.nodes) {
    for (const RecordedPort& port : node.ports) {
      if (!port.pkeys || node.is_switch() || port.state != PortState::active) continue;
      for (const PKey key : *port.pkeys) {
        if (wanted.erase(partition_of(key)) > 0) members.insert({node.guid, port.number});
      }
    }
  }
  return members;
}

}  // namespace ibconform::lab
