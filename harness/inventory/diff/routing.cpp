// Routing that is clearly worse than the record, where no change of cabling explains it.
#include <fmt/core.h>

#include <algorithm>

#include "harness/inventory/diff/parameters.h"
#include "harness/routing/comparison.h"

namespace ibconform::diffing {
namespace {

struct Count {
  size_t trunk_ends = 0;
  size_t hosts = 0;
};

// The cables that the other inventory lacks, or has at another width or speed.
Count cables_only_in(const Side& side) {
  Count count;
  for (const RecordedNode& node : side.inventory.nodes) {
    for (const RecordedPort& port : node.ports) {
      if (!port.peer || node.is_aggregation_node()) continue;
      const auto there = side.counterpart(PortAddress{node.guid, port.number});
      const RecordedPort* other = there ? side.other.port(*there) : nullptr;
      if (other && other->peer && other->peer == side.counterpart(*port.peer) &&
          !changed(port.width, other->width) && !changed(port.speed, other->speed)) {
        continue;
      }
      count.hosts += !node.is_switch();
      count.trunk_ends += node.is_switch() && side.inventory.owner(*port.peer).is_switch();
    }
  }
  return count;
}

// A cable that has moved is in both counts.
routing::Recabling recabling_of(const Comparison& comparison) {
  const Count gone = cables_only_in(comparison.before);
  const Count come = cables_only_in(comparison.after);
  return {.trunks = (std::max(gone.trunk_ends, come.trunk_ends) + 1) / 2,
          .hosts = std::max(gone.hosts, come.hosts)};
}

void compare_breaks(Comparison& comparison, const routing::Summary& was,
                    const routing::Summary& is) {
  if (!was.broken || !is.broken || is.broken->size() <= was.broken->size()) return;
  const Side& after = comparison.after;
  for (const auto& [source, destination] : *is.broken) {
    const auto from = after.inventory.address_of(source);
    const auto to = after.inventory.address_of(destination);
    if (!from || !to) continue;
    comparison.log.add_alike(
        ChangeKind::route_broken, "Cut off from other hosts",
        {after.label(*to), "route from " + after.label(*from).text(), "complete", "broken", *to});
  }
}

void compare_loops(Comparison& comparison, routing::CreditLoop was, routing::CreditLoop is) {
  using enum routing::CreditLoop;
  if (is == present && was != present && was != unknown) {
    comparison.log.add({ChangeKind::credit_loop,
                        "New credit loop in the routes between hosts, which can stop all traffic",
                        {{"routing", "credit loop", "none", "present"}}});
  } else if (is == present) {
    comparison.notes.emplace_back(was == present
                                      ? "The routes have a credit loop, as they had before"
                                      : "The routes have a credit loop, which may not be new");
  } else if (is == unknown && was != unknown) {
    comparison.notes.push_back(
        not_checked("whether there is a credit loop now; see `ibconform routes`"));
  }
}

}  // namespace

void compare_routing(Comparison& comparison) {
  const auto has_summary = [](const Inventory& inventory) { return inventory.routing.has_value(); };
  if (!comparison.both_have(ChangeClass::routing, "summary of the routes", has_summary)) return;
  const Inventory& before = comparison.before.inventory;
  const Inventory& after = comparison.after.inventory;
  if (!have_one_view(before, after)) {
    comparison.not_compared[ChangeClass::routing] =
        "the two recording ports are in other partitions, and see other routes";
    return;
  }
  if (!comparison.log.wants(ChangeKind::routing_worse)) return;

  compare_breaks(comparison, *before.routing, *after.routing);
  compare_loops(comparison, before.routing->credit_loop, after.routing->credit_loop);
  for (const routing::Regression& worse :
       regressions(*before.routing, *after.routing, recabling_of(comparison))) {
    if (worse.explained) {
      comparison.notes.push_back(
          fmt::format("Routing is worse, as the changes of cabling explain: {} was {}, now {}",
                      worse.figure, worse.before, worse.after));
    } else {
      comparison.log.add_alike(ChangeKind::routing_worse, "Clearly worse",
                               {"routing", worse.figure, worse.before, worse.after});
    }
  }
}

}  // namespace ibconform::diffing
