// Links that the routes leave idle, routes that go a long way round, and cables that lag.
#pragma once

#include "harness/routing/graph.h"

namespace ibconform::routing {

// Links of one switch that lead to hosts as directly as a sibling that carries more than its share.
struct IdleLinks {
  std::vector<PortId> idle;
  PortId busiest;
  size_t carried = 0;  // The LIDs of hosts that the switch sends through `busiest`.
  double share = 0;    // Those that it would, if it spread them by speed.
};

struct Detours {
  double pairs = 0;  // Of hosts. A pair counts in part if only some of its LIDs go the long way.
  // The worst.
  Lid source{}, destination{};
  unsigned hops = 0, fewest_hops = 0;
};

struct Balance {
  std::vector<IdleLinks> idle;  // At most one for each switch, in each plane.
  Detours detours;
};

Balance judge_balance(const Graph& graph);

struct SlowCable {
  Cable cable;
  double sibling_gbps;
};

// The cables that are slower than another between the same two switches. It needs no table.
std::vector<SlowCable> slow_cables(const Graph& graph);

}  // namespace ibconform::routing
