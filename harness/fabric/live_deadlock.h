// The search for credit loops on the live fabric, which asks the SA for trees and lanes.
#pragma once

#include "harness/base/note.h"
#include "harness/fabric/fabric.h"
#include "harness/routing/deadlock.h"

namespace ibconform {

struct LiveDeadlock {
  routing::Graph graph;  // With the multicast trees.
  routing::Lanes lanes;  // What the SA was asked.
  routing::Deadlock deadlock;
  std::vector<Note> notes;  // On groups that were left out.
};

// Asks the SA for the SLs of paths and for SL-to-VL maps.
routing::Oracle lane_oracle(Fabric& fabric);

// With the multicast trees, as far as the SA gives them.
routing::Parts traffic_and_trees_of(Fabric& fabric);

// Throws RoutesNotRead under --no-routes.
LiveDeadlock search_for_deadlock(Fabric& fabric);

}  // namespace ibconform
