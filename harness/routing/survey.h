// The broken routes of a graph, by cause, and what is out of its view.
#pragma once

#include "harness/routing/walk.h"

namespace ibconform::routing {

// One cause of broken routes. It points into the graph.
struct RouteFault {
  RouteEnd end;
  PortId at;                // Where they break; for a loop, at its switch of lowest LID.
  bool everywhere = false;  // Switches all over break the routes to this one destination.
  size_t destinations = 0;  // How many LIDs it cuts off from some source.
  const End* source;        // One of the pairs that it parts.
  const End* destination;
  Lid destination_lid;
};

struct RouteSurvey {
  std::vector<RouteFault> faults;
  size_t followed = 0;  // Routes, from a switch to a LID, whose end was seen.
};

// Follows every route. `matters` is asked only about pairs whose route is broken.
using PairFilter = std::function<bool(const End& source, const End& destination)>;
RouteSurvey survey(const Graph& graph, const PairFilter& matters);

// What no analysis of this graph covers, for its report to say.
struct Unseen {
  size_t tables = 0;  // Of switches that are in view.
  size_t lids = 0;    // Forwarded, and held by no port whose cable is in view.
  size_t exits = 0;   // Ports that a table names, and that lead out of view.
};

Unseen unseen_in(const Graph& graph);

}  // namespace ibconform::routing
