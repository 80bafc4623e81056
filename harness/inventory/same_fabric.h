// Whether two records are of one fabric, however much it has changed.
#pragma once

#include "harness/inventory/inventory.h"
#include "harness/routing/graph.h"

namespace ibconform {

// The GUIDs of a fabric's end ports.
struct Population {
  explicit Population(const Inventory& record);
  Population(const routing::Graph& graph, std::string source);

  std::string origin;
  std::set<Guid> switches;
  std::set<Guid> others;
};

// Throws CouldNotTest, since no comparison of two fabrics says anything of either.
void require_same_fabric(const Population& record, const Population& now);

}  // namespace ibconform
