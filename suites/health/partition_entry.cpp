#include "suites/health/partition_entry.h"

#include <fmt/format.h>

#include "suites/support/partitions.h"
#include "suites/support/record_tables.h"

namespace ibconform {
namespace {

constexpr size_t most_members_quoted = 8;

// Empty for a port that is no member.
std::string_view membership_of(const EndPort& port, PKey key) {
  const std::vector<PKey>& keys = fabric().pkeys(port);
  const bool full = std::ranges::count(keys, as_full_member(key)) > 0;
  const bool limited = std::ranges::count(keys, PKey{partition_of(key)}) > 0;
  if (full) return limited ? "both" : "full";
  return limited ? "limited" : "";
}

// The membership that every port of this type has, or every port at all, the SM's aside.
std::string_view shared_membership(PKey key, std::optional<NodeType> type, const EndPort* sm) {
  std::set<std::string_view> kinds;
  for (const EndPort& port : fabric().end_ports()) {
    if (&port != sm && (!type || port.node[NodeRecord::node_type] == type))
      kinds.insert(membership_of(port, key));
  }
  return kinds.size() == 1 ? *kinds.begin() : "";
}

// ALL also takes in the hosts that are yet to come, so it is kept for the default partition, of
// which those are members in any case. A later member overrules an earlier one.
std::vector<std::string> members_as_listed(const LivePartition& partition) {
  const PKey key = full_key(partition);
  const bool is_default = key == default_pkey;
  const EndPort* sm = is_default ? fabric().find(sa().local().sm_lid) : nullptr;
  std::string_view of_all = is_default ? shared_membership(key, std::nullopt, sm) : "";
  if (is_default && of_all.empty()) of_all = "limited";
  std::string_view of_switches = shared_membership(key, NodeType::switch_node, sm);
  if (of_switches.empty()) of_switches = of_all;

  std::vector<std::string> members;
  if (is_default) members.push_back(fmt::format("ALL={}", of_all));
  if (of_switches != of_all) members.push_back(fmt::format("ALL_SWITCHES={}", of_switches));
  for (const auto& [port, full] : partition.members) {
    const std::string_view membership = membership_of(*port, key);
    if (membership != (port->is_switch() ? of_switches : of_all))
      members.push_back(
          fmt::format("{}={}", port == sm ? "SELF" : to_text(port->guid()), membership));
  }
  return members;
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
std::optional<bool> comes_first(const LivePartition& partition) {
  if (full_key(partition) == default_pkey) return false;
  const size_t count = std::ranges::count_if(partition.members, [&](const auto& member) {
    return partition_of(fabric().pkeys(*member.port).front()) == partition.number;
  });
  if (count > 0 && count < partition.members.size()) return std::nullopt;
  return count > 0;
}

std::string whole_entry(const McMemberRecord& group, Rate rate, Mtu mtu) {
  if (!sa().trusted() || !sees_every_port()) return {};
  const PKey key = group[McMemberRecord::pkey];
  const auto& all = every_partition();
  const auto partition = std::ranges::find(all, partition_of(key), &LivePartition::number);
  if (partition == all.end() || partition->group_is_from_path) return {};
  const std::vector<std::string> members = members_as_listed(*partition);
  const std::optional<bool> first = comes_first(*partition);
  if (members.size() > most_members_quoted || !first) return {};
  return fmt::format("{}={},{}{}:{};", as_full_member(key) == default_pkey ? "Default" : "NAME",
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
