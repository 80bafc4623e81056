// Roots for up/down routing, which has no credit loop.
#pragma once

#include "harness/routing/graph.h"

namespace ibconform::routing {

// Switches from which up/down routes join every two hosts: the top tier of a tree if that does, and
// otherwise a single switch, which always does. Empty if no cables in view join them all.
std::vector<int> up_down_roots(const Graph& graph);

}  // namespace ibconform::routing
