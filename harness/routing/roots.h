// Roots for up/down routing, which has no credit loop.
#pragma once

#include "harness/routing/graph.h"

namespace ibconform::routing {

struct Roots {
  // Those of a tree's top tier that every leaf reaches, or else a single switch. Up/down routes
  // then join each host to every port. Empty if the cables in view do not join all switches.
  std::vector<int> switches;
  size_t passed_over = 0;  // Of the top tier. They would carry no traffic between hosts.
  // In a tree of two tiers, each leaf and spine that have no cable between them.
  std::vector<std::pair<int, int>> missing_cables;
};

Roots up_down_roots(const Graph& graph);

// The switches that are farthest from any host. Empty if the cables in view do not join them all.
std::vector<int> top_tier(const Graph& graph);

}  // namespace ibconform::routing
