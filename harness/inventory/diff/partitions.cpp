// P_Key tables, by membership and by index, and what that does to who can reach whom.
#include "harness/fabric/pkey_tables.h"
#include "harness/inventory/diff/comparison.h"

namespace ibconform::diffing {
namespace {

// Whether a partition that the port keeps has gone to another index.
bool has_moved_a_key(const PKeyTable& was, const PKeyTable& is) {
  for (size_t index = 0; index < was.size(); ++index) {
    const uint16_t partition = partition_of(was[index]);
    const bool is_in_place = index < is.size() && partition_of(is[index]) == partition;
    if (partition != 0 && !is_in_place && std::ranges::count(is, partition, partition_of) > 0)
      return true;
  }
  return false;
}

void compare_table(Comparison& comparison, const PortPair& port) {
  const std::vector<PKey>& was = *port.before.pkeys;
  const std::vector<PKey>& is = *port.after.pkeys;
  ChangeLog& log = comparison.log;
  ChangeItem item = comparison.item(port, "P_Keys", pkey_table_text(was), pkey_table_text(is));
  const auto [plan, undone] = log.judge_keys(item, memberships_in(was), memberships_in(is));
  for (const std::string& step : undone)
    log.add_alike(ChangeKind::pkey_membership, step, item, nullptr);
  if (item.before == item.after) return;
  const std::string steps = membership_change(was, is);
  for (const MembershipStep& step : membership_steps(was, is)) {
    if (!item.partition) item.partition = PKey{step.partition};
    if (step.kind == MembershipStep::left) item.nuance = Nuance::left_partition;
    if (step.kind == MembershipStep::made_limited && item.nuance == Nuance::none)
      item.nuance = Nuance::made_limited;
  }
  // Partitions list ports by GUID, so a replacement is easily left out of them.
  const auto cause = log.unless_accepted(comparison.cause_at(port.at.node));
  if (plan) {
    log.add_alike(ChangeKind::pkey_membership, steps, item, plan);
  } else if (!steps.empty()) {
    log.add_under(cause, ChangeKind::pkey_membership, steps, item);
  }
  if (steps.empty() || (plan && has_moved_a_key(was, is)))
    log.add_under(cause, ChangeKind::pkey_index, "P_Keys moved to other indexes", item);
}

bool has_both_tables(const PortPair& port) { return port.before.pkeys && port.after.pkeys; }

}  // namespace

void compare_partitions(Comparison& comparison) {
  comparison.both_have(ChangeClass::partitions, "P_Key tables, which need the SA key",
                       [](const Inventory& inventory) {
                         return inventory.recorded_by && inventory.recorded_by->trusted;
                       });
  for (const PortPair& port : comparison.ports) {
    if (has_both_tables(port) &&
        (port.before.pkeys != port.after.pkeys || comparison.log.plans_keys_of_ports()))
      compare_table(comparison, port);
  }
}

// Of the ports that both sides have. That a host has come or gone is a change of its own.
std::vector<ReachChange> compare_reach(const Comparison& comparison) {
  const auto has_new_keys = [](const PortPair& port) {
    return !port.on_switch && changed(port.before.pkeys, port.after.pkeys);
  };
  if (!comparison.log.wants(ChangeKind::pkey_membership) ||
      std::ranges::none_of(comparison.ports, has_new_keys))
    return {};
  const HostIndex index(comparison.after.inventory, comparison.options.names);
  std::vector<HostKeys> hosts(index.all().size());
  for (const PortPair& port : comparison.ports) {
    const RecordedHost* host = index.with_guid(port.at.node);
    if (!host || !has_both_tables(port)) continue;
    HostKeys& keys = hosts[host - index.all().data()];
    keys.host = host;
    std::ranges::copy(*port.before.pkeys, std::back_inserter(keys.before));
    std::ranges::copy(*port.after.pkeys, std::back_inserter(keys.after));
  }
  std::erase_if(hosts, [](const HostKeys& keys) { return keys.host == nullptr; });
  for (HostKeys& keys : hosts) {
    keys.before = memberships_in(keys.before);
    keys.after = memberships_in(keys.after);
  }
  return reach_changes(index, hosts, comparison.options.partition_names);
}

}  // namespace ibconform::diffing
