// Ports that had IPoIB, and have lost it although they are up and in the partition.
#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/inventory/diff/parameters.h"

namespace ibconform::diffing {
namespace {

bool is_still_member(const RecordedPort& port, uint16_t partition) {
  return port.state == PortState::active && port.peer &&
         (!port.pkeys || holds_partition(*port.pkeys, partition));
}

void compare_members(Comparison& comparison, std::span<const PortPair* const> had,
                     uint16_t partition, const std::vector<Guid>& now) {
  std::vector<const PortPair*> lost;
  size_t kept = 0;
  for (const PortPair* port : had) {
    if (!is_still_member(port->after, partition)) continue;
    if (std::ranges::binary_search(now, port->after.guid)) {
      ++kept;
    } else {
      lost.push_back(port);
    }
  }
  if (lost.size() + kept < 2) return;  // A group of one has no tree.

  const std::string heading = fmt::format("No IPoIB any more in partition {:#06x}", partition);
  const auto group_change = comparison.group_causes.find(partition);
  const bool group_changed = group_change != comparison.group_causes.end();
  const bool may_be_booting =
      comparison.options.allow_hosts_off && kept > lost.size() && !group_changed;
  Change booting{.kind = ChangeKind::ipoib_lost,
                 .summary = heading,
                 .standing = Standing::accepted,
                 .reason = "most hosts have it, so these may be booting"};
  for (const PortPair* port : lost) {
    ChangeItem item = comparison.item(*port, "IPoIB", "up", "down");
    item.partition = PKey{partition};
    if (may_be_booting && !comparison.link_causes.contains(port->at)) {
      booting.items.push_back(std::move(item));
    } else {
      const auto cause = group_changed ? group_change->second : comparison.cause_at(port->at);
      comparison.log.add_under(comparison.log.unless_accepted(cause), ChangeKind::ipoib_lost,
                               heading, std::move(item));
    }
  }
  if (!booting.items.empty()) comparison.log.add_as_it_stands(std::move(booting));
}

}  // namespace

void compare_ipoib(Comparison& comparison) {
  const Inventory& before = comparison.before.inventory;
  const Inventory& after = comparison.after.inventory;
  if (!comparison.log.wants(ChangeKind::ipoib_lost) || !have_one_view(before, after)) return;
  const Inventory& lacking = before.ipoib.empty() ? before : after;
  if (before.ipoib.empty() != after.ipoib.empty() &&
      std::ranges::any_of(lacking.groups.value_or(std::vector<RecordedGroup>()), is_ipoib_broadcast,
                          &RecordedGroup::mgid)) {
    comparison.notes.push_back(limit_note(fmt::format(
        "Not compared: which hosts have IPoIB, as {} does not say", printable(lacking.origin))));
  }
  std::unordered_map<Guid, const PortPair*> ports;
  for (const PortPair& port : comparison.ports) {
    if (!port.on_switch) ports[port.before.guid] = &port;
  }
  for (const auto& [partition, now] : after.ipoib) {
    if (!before.ipoib.contains(partition)) continue;
    std::vector<const PortPair*> had;
    for (const Guid guid : before.ipoib.at(partition)) {
      if (ports.contains(guid)) had.push_back(ports.at(guid));
    }
    compare_members(comparison, had, partition, now);
  }
}

}  // namespace ibconform::diffing
