#include "harness/inventory/diff/failover.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/fabric/pkey_tables.h"

namespace ibconform::diffing {
namespace {

struct Failover {
  const Side& before;
  const Side& after;
  PortAddress from;
  PortAddress to;
};

std::optional<PortAddress> sole_master_of(const Inventory& inventory) {
  if (!inventory.sms ||
      std::ranges::count(*inventory.sms, SmState::master, &RecordedSm::state) != 1)
    return std::nullopt;
  return inventory.address_of(inventory.master()->port_guid);
}

PKeyTable pkeys_at(const Side& side, PortAddress address) {
  const RecordedPort* port = side.inventory.port(address);
  return port ? port->pkeys.value_or(PKeyTable()) : PKeyTable();
}

bool follows_the_master(const Failover& failover, PortAddress port) {
  const auto& [before, after, from, to] = failover;
  if (port != from && port != to) return false;
  const SmPortKeys old_master{pkeys_at(before, from), pkeys_at(after, from)};
  const SmPortKeys new_master{pkeys_at(after, to), pkeys_at(before, to)};
  return port == from ? self_explains(old_master, new_master)
                      : self_explains(new_master, old_master);
}

bool is_a_finding_of(const Change& change, ChangeKind kind) {
  return change.standing == Standing::finding && change.kind == kind;
}

void set_apart_self(const Failover& failover, bool allowed, std::vector<Change>& changes) {
  Change moved{.kind = ChangeKind::pkey_membership,
               .summary = "The P_Keys that the partition file gives to SELF moved with the master",
               .standing = allowed ? Standing::accepted : Standing::finding,
               .reason = allowed ? "--allow-failover" : "",
               .remedy = "A planned failover passes with `--allow-failover`."};
  for (Change& change : changes) {
    if (!is_a_finding_of(change, ChangeKind::pkey_membership)) continue;
    std::erase_if(change.items, [&](const ChangeItem& item) {
      const bool follows = follows_the_master(failover, item.at);
      if (follows) moved.items.push_back(item);
      return follows;
    });
  }
  std::erase_if(changes, [](const Change& change) { return change.items.empty(); });
  if (!moved.items.empty()) changes.push_back(std::move(moved));
}

bool points_to_the_file(const Change& change, bool qos_differs) {
  using enum ChangeKind;
  // A QoS policy can set a group's SL too.
  return is_a_finding_of(change, pkey_membership) || is_a_finding_of(change, group_missing) ||
         is_a_finding_of(change, group_added) ||
         (is_a_finding_of(change, group_changed) && !qos_differs);
}

bool comes_of_the_file(const Change& change, bool qos_differs) {
  using enum ChangeKind;
  return is_a_finding_of(change, pkey_index) || is_a_finding_of(change, path_missing) ||
         is_a_finding_of(change, path_added) ||
         (is_a_finding_of(change, path_changed) && !qos_differs);
}

void blame_the_file(const Failover& failover, std::vector<Change>& changes) {
  const bool qos_differs = std::ranges::count(changes, ChangeKind::qos_changed, &Change::kind) > 0;
  // What has a remedy of its own has been explained.
  const auto points = [&](const Change& change) {
    return change.remedy.empty() && points_to_the_file(change, qos_differs);
  };
  const auto first = std::ranges::find_if(changes, points);
  if (first == changes.end()) return;
  // OpenSM gives a group that exists no new parameters.
  const bool needs_restart = std::ranges::any_of(changes, [&](const Change& change) {
    return change.kind == ChangeKind::group_changed && points(change);
  });
  const Subject to = failover.after.label(failover.to);
  const Subject summary = "The new master has another partition file than the old one had: " + to;
  Change cause{.kind = first->kind,
               .summary = summary,
               .remedy = fmt::format("Copy the partition file of {} to {}, and {}.",
                                     failover.before.label(failover.from), to,
                                     needs_restart ? "restart its SM" : "send its SM SIGHUP")};
  std::erase_if(changes, [&](const Change& change) {
    // With the groups as they were, the hosts' failure to join has another cause.
    const bool cannot_join = needs_restart && is_a_finding_of(change, ChangeKind::ipoib_lost);
    if (!points(change) && !comes_of_the_file(change, qos_differs) && !cannot_join) return false;
    const bool shuts_hosts_out = change.kind == ChangeKind::group_changed &&
                                 std::ranges::any_of(change.items, &ChangeItem::consequence);
    if (cannot_join || shuts_hosts_out) cause.summary = "Hosts have lost IPoIB. " + summary;
    for (const ChangeItem& item : change.items) {
      cause.items.push_back(item);
      cause.items.back().consequence |= change.kind != cause.kind;
    }
    return true;
  });
  std::stable_partition(cause.items.begin(), cause.items.end(), [&](const ChangeItem& item) {
    return !item.consequence && has_left_a_partition(pkeys_at(failover.before, item.at),
                                                     pkeys_at(failover.after, item.at));
  });
  changes.push_back(std::move(cause));
}

}  // namespace

void tie_to_failover(const Side& before, const Side& after, const DiffOptions& options,
                     std::vector<Change>& changes) {
  const auto from = sole_master_of(before.inventory);
  const auto to = sole_master_of(after.inventory);
  // An SM whose adapter was replaced is still the same one.
  if (!from || !to || from == to || before.counterpart(*from) == to) return;
  const Failover failover{before, after, *from, *to};
  set_apart_self(failover, options.allow_failover, changes);
  blame_the_file(failover, changes);
  std::ranges::stable_sort(changes, {}, &Change::kind);
}

}  // namespace ibconform::diffing
