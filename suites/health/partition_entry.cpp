#include "suites/health/partition_entry.h"

#include <fmt/format.h>

#include "suites/support/partitions.h"
#include "suites/support/record_tables.h"
#include "suites/support/recorded.h"

namespace ibconform {
namespace {

constexpr size_t most_members_quoted = 8;

std::string_view membership_of(const PartitionMember& member, PKey key) {
  if (!member.full) return "limited";
  return std::ranges::count(*member.port->pkeys, PKey{partition_of(key)}) > 0 ? "both" : "full";
}

// Of all end ports, or of the switches' alone, the SM's aside.
size_t end_port_count(bool switches_only) {
  const auto& counts = per_tables().get([] {
    std::array<size_t, 2> all{};
    const Guid sm = sm_port_in_use();
    for (const RecordedNode& node : topology().nodes) {
      for (const RecordedPort& port : node.ports)
        all.at(node.is_switch()) += port.lid != Lid{} && port.guid != sm;
    }
    return all;
  });
  return counts[1] + (switches_only ? 0 : counts[0]);
}

// The membership that all of those have. Empty if they differ, or some are no members.
std::string_view shared_membership(const PartitionMembers& members, PKey key, bool switches_only) {
  const Guid sm = sm_port_in_use();
  std::map<std::string_view, size_t> kinds;
  for (const PartitionMember& member : members) {
    if (member.port->guid != sm && (!switches_only || member.node->is_switch()))
      ++kinds[membership_of(member, key)];
  }
  return kinds.size() == 1 && kinds.begin()->second == end_port_count(switches_only)
             ? kinds.begin()->first
             : "";
}

// ALL also takes in the hosts that are yet to come, so it is kept for the default partition, of
// which those are members in any case. A later member overrules an earlier one.
std::vector<std::string> members_as_listed(const PartitionMembers& members, PKey key) {
  const bool is_default = key == default_pkey;
  const Guid sm = sm_port_in_use();
  std::string_view of_all = is_default ? shared_membership(members, key, false) : "";
  if (is_default && of_all.empty()) of_all = "limited";
  std::string_view of_switches = shared_membership(members, key, true);
  // ALL_SWITCHES would take in an SM's switch that is no member.
  const bool sm_is_a_switch = topology().node(sm) && topology().node(sm)->is_switch();
  if (of_switches.empty() ||
      (!is_default && sm_is_a_switch &&
       std::ranges::none_of(members, [sm](const auto& each) { return each.port->guid == sm; })))
    of_switches = of_all;

  std::vector<std::string> listed;
  if (is_default) listed.push_back(fmt::format("ALL={}", of_all));
  if (of_switches != of_all) listed.push_back(fmt::format("ALL_SWITCHES={}", of_switches));
  for (const PartitionMember& member : members) {
    const std::string_view membership = membership_of(member, key);
    if (membership != (member.node->is_switch() ? of_switches : of_all))
      listed.push_back(fmt::format(
          "{}={}", is_default && member.port->guid == sm ? "SELF" : to_text(member.port->guid),
          membership));
  }
  return listed;
}

std::string flags_of(const McMemberRecord& group, Rate rate, Mtu mtu) {
  using Group = McMemberRecord;
  constexpr unsigned link_local = 2;
  std::string flags = fmt::format("ipoib,rate={}", rate.code);
  const auto add = [&](std::string_view name, unsigned value, unsigned usual) {
    if (value != usual) flags += fmt::format(",{}={}", name, value);
  };
  add("mtu", raw(mtu), raw(Mtu::bytes_2048));
  add("sl", group[Group::sl], 0);
  add("scope", group[Group::mgid].prefix >> 48 & 0xf, link_local);
  add("Q_Key", group[Group::qkey], usual_ipoib_qkey);
  add("TClass", group[Group::tclass], 0);
  add("FlowLabel", group[Group::flow_label], 0);
  return flags;
}

// Nothing if only some members have it at index 0, which takes two entries to say.
std::optional<bool> comes_first(const PartitionMembers& members, PKey key) {
  if (key == default_pkey) return false;
  const size_t count = std::ranges::count_if(members, [key](const PartitionMember& member) {
    return partition_of(member.port->pkeys->front()) == partition_of(key);
  });
  if (count > 0 && count < members.size()) return std::nullopt;
  return count > 0;
}

std::string whole_entry(const McMemberRecord& group, Rate rate, Mtu mtu) {
  if (!has_key() || !sees_every_port()) return {};
  const PKey key = as_full_member(group[McMemberRecord::pkey]);
  const RecordedPartition* partition =
      topology_with<&GrowingRecord::add_partitions>().partition(partition_of(key));
  const auto held_by = partition_members().find(partition_of(key));
  if (!partition || partition->hidden_group || held_by == partition_members().end()) return {};
  const std::vector<std::string> members = members_as_listed(held_by->second, key);
  const std::optional<bool> first = comes_first(held_by->second, key);
  if (members.size() > most_members_quoted || !first) return {};
  return fmt::format("{}={},{}{}:{};", key == default_pkey ? "Default" : "NAME",
                     partition_text(key), flags_of(group, rate, mtu), *first ? ",indx0" : "",
                     fmt::join(members, ","));
}

}  // namespace

// OpenSM keeps a group as it is when it only reads the file again.
std::string how_to_regroup(const McMemberRecord& group, Rate rate, Mtu mtu) {
  std::vector<std::string> flags;
  if (rate != group[McMemberRecord::rate]) flags.push_back(fmt::format("`rate={}`", rate.code));
  if (mtu != group[McMemberRecord::mtu]) flags.push_back(fmt::format("`mtu={}`", raw(mtu)));
  const std::string edit =
      fmt::format("In the partition file, set {} in the flags of partition {}, and restart the SM.",
                  fmt::join(flags, " and "), partition_text(group[McMemberRecord::pkey]));
  const std::string entry = whole_entry(group, rate, mtu);
  if (entry.empty()) return edit + " Leave the members as they are.";
  return fmt::format(
      "{} For the ports that are up, the whole entry is `{}`; where yours lists other members or "
      "groups, keep those.",
      edit, entry);
}

}  // namespace ibconform
