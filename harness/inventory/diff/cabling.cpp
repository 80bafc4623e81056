// Cables that are missing, new or moved, between nodes that both inventories have.
#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/inventory/diff/comparison.h"

namespace ibconform::diffing {
namespace {

// Each end of the cables that only one side has, with its other end. All by their later address.
using Cables = std::map<PortAddress, PortAddress>;

// Partitions can hide the cable of an Active port, and from a limited member the port too.
bool other_rules_out(const Side& side, PortAddress end) {
  const RecordedPort* port = side.other.port(end);
  return port ? port->peer || port->state != PortState::active : side.other_would_show_every_port();
}

Cables cables_only_in(const Side& side, bool is_later) {
  Cables cables;
  for (const RecordedNode& node : side.inventory.nodes) {
    for (const RecordedPort& port : node.ports) {
      const PortAddress here{node.guid, port.number};
      if (!port.peer || *port.peer < here) continue;
      const auto near = side.counterpart(here);
      const auto far = side.counterpart(*port.peer);
      if (!near || !far) continue;
      const RecordedPort* other = side.other.port(*near);
      if (other && other->peer == far) continue;
      if (!other_rules_out(side, *near) && !other_rules_out(side, *far)) continue;
      const auto [a, b] = is_later ? std::pair{here, *port.peer} : std::pair{*near, *far};
      cables[a] = b;
      cables[b] = a;
    }
  }
  return cables;
}

class Recabling {
 public:
  explicit Recabling(Comparison& comparison)
      : comparison_(comparison),
        gone_(cables_only_in(comparison.before, false)),
        come_(cables_only_in(comparison.after, true)) {}

  void report() {
    for (const Cables* cables : {&gone_, &come_}) {
      for (const auto& [end, far] : *cables) {
        if (seen_.insert(end).second) report_ends(ends_linked_to(end));
      }
    }
  }

 private:
  using Ends = std::vector<PortAddress>;

  // Old and new cables that share ports are one job: a move, or a swap.
  Ends ends_linked_to(PortAddress first) {
    Ends ends{first};
    for (size_t next = 0; next < ends.size(); ++next) {
      for (const Cables* cables : {&gone_, &come_}) {
        const auto cable = cables->find(ends[next]);
        if (cable != cables->end() && seen_.insert(cable->second).second) {
          ends.push_back(cable->second);
        }
      }
    }
    // People think of a host's cable as the host's.
    std::stable_partition(ends.begin(), ends.end(), [&](PortAddress end) {
      return !comparison_.after.inventory.node(end.node)->is_switch();
    });
    return ends;
  }

  // A port of an adapter is in an inventory only while it has a cable.
  Subject label(PortAddress end) const {
    if (comparison_.after.inventory.port(end)) return comparison_.after.label(end);
    return comparison_.before.label(*comparison_.after.counterpart(end));
  }

  ChangeItem item(PortAddress end) const {
    const auto far_end = [&](const Cables& cables) {
      return cables.contains(end) ? "to " + label(cables.at(end)) : "absent";
    };
    return {label(end),     "cable", far_end(gone_),
            far_end(come_), end,     (come_.contains(end) ? come_ : gone_).at(end)};
  }

  // The ends that stayed plugged in, one for each cable.
  std::vector<ChangeItem> moved_cables(const Ends& ends) const {
    std::vector<ChangeItem> items;
    std::set<PortAddress> told;
    for (const PortAddress end : ends) {
      if (!gone_.contains(end) || !come_.contains(end) || told.contains(end)) continue;
      told.insert({gone_.at(end), come_.at(end)});
      items.push_back(item(end));
    }
    return items;
  }

  Change change_of(const Ends& ends) const {
    if (const std::vector<ChangeItem> moved = moved_cables(ends); !moved.empty()) {
      const std::string others =
          moved.size() == 1 ? "" : fmt::format(" and {} more", moved.size() - 1);
      return {ChangeKind::cable_moved,
              "Moved " + count_of(moved.size(), "cable") + ": " + moved[0].object + others, moved};
    }
    const bool missing = gone_.contains(ends[0]);
    return {missing ? ChangeKind::cable_missing : ChangeKind::cable_added,
            (missing ? "Missing link between " : "New link between ") + label(ends[0]) + " and " +
                label(ends.back()),
            {item(ends[0])}};
  }

  void report_ends(const Ends& ends) {
    const auto cause = comparison_.log.add(change_of(ends));
    for (const PortAddress end : ends) comparison_.link_causes[end] = cause;
  }

  Comparison& comparison_;
  Cables gone_;
  Cables come_;
  std::set<PortAddress> seen_;
};

}  // namespace

void compare_cabling(Comparison& comparison) {
  if (comparison.both_have(ChangeClass::cabling, "links", &Inventory::has_cabling)) {
    Recabling(comparison).report();
  }
}

}  // namespace ibconform::diffing
