// Cycles in a graph of dependencies between buffers.
#pragma once

#include "harness/wire/types.h"

namespace ibconform::routing {

// Traffic from `source` to `destination` holds buffer `from` while it waits for buffer `to`.
struct Dependency {
  int from;
  int to;
  int source;  // An index of Graph::ends().
  Lid destination;
  uint8_t sl = 0;
};

// Those that lie on some cycle.
std::vector<Dependency> on_cycles(std::vector<Dependency> dependencies);

// Empty only if there is no cycle. In a very tangled graph it is the shortest that a bounded search
// finds. It is chosen by the numbers of the buffers alone.
std::vector<Dependency> shortest_cycle(std::vector<Dependency> dependencies);

}  // namespace ibconform::routing
