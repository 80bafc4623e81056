// Credit loops: cycles of links that each wait for room in the next.
#pragma once

#include "harness/routing/lanes.h"

namespace ibconform::routing {

// Traffic from `source` to `destination` takes this link, and then that of the next step.
struct LoopStep {
  PortId from, to;
  Lid source;
  Lid destination;  // An MLID, if the traffic is a multicast group's.
  uint8_t sl = 0;
  uint8_t lane = 0;

  bool operator==(const LoopStep&) const = default;
};

enum class LoopVerdict : uint8_t {
  no_cycle,       // Not even on one lane.
  kept_apart,     // By lanes, or because some pairs have no path.
  loop,           // With the lanes that its routes really take.
  lanes_unknown,  // A cycle on one lane, and the SL of some route or group on a cycle is unknown.
  over_budget,    // A cycle on one lane, and more to ask than is allowed.
};

struct LoopSearch {
  LoopVerdict verdict = LoopVerdict::no_cycle;
  // The loop; or else the shortest cycle that there would be on one lane, with no SL or lane set.
  std::vector<LoopStep> steps;
};

struct Deadlock {
  LoopSearch among_hosts;
  // A loop that a multicast tree closes, where the hosts' routes need lanes and have no known loop
  // of their own. `among_hosts` is then about those routes alone.
  std::vector<LoopStep> closed_by_tree;
  // With traffic to and from switches and aggregation nodes. Not sought once the hosts have a loop.
  std::optional<LoopSearch> among_all;
  size_t requests = 0;
  bool lanes_assumed = false;  // Some SL-to-VL map was unknown.
  bool one_lane_assumed = false;
};

// Asks only about routes on cycles, and only what `lanes` does not say yet. The answers are left in
// `lanes`, which then gives the same loops with no oracle.
Deadlock find_deadlock(const Graph& graph, Lanes& lanes, const Oracle& oracle = {});

// The same for the routes between hosts alone.
LoopSearch find_loop_of_host_routes(const Graph& graph, Lanes& lanes, const Oracle& oracle = {});

// For saved tables. If they say nothing of SLs, and no map sends two SLs to different lanes, all
// traffic is taken to share one lane.
Deadlock find_saved_deadlock(const Graph& graph, Lanes lanes);

}  // namespace ibconform::routing
