// What is known of the lanes that routes take, and how to learn more.
#pragma once

#include "harness/routing/graph.h"

namespace ibconform::routing {

constexpr unsigned level_count = 16;
using Levels = uint16_t;                           // A bit for each SL.
using LaneMap = std::array<uint8_t, level_count>;  // The VL of each SL.

struct Lanes {
  // By the source's base LID, then by the destination LID: the SLs of the paths from any LID of the
  // source. No bit is set if the two have no path. A pair that is absent is unknown.
  std::map<Lid, std::map<Lid, Levels>> levels;
  // By the switch port that a packet leaves by, then by the number of the one that it came in by.
  // Where a map is absent, each SL is taken to have a lane of its own.
  std::map<PortId, std::map<uint8_t, LaneMap>> maps;
};

struct PathQuestion {
  Lid source;
  std::vector<Lid> destinations;  // For more than one, ask for all the paths of the source.
};

// Each call brings a batch of questions that cost one request each. It adds what it learns.
struct Oracle {
  std::function<void(std::span<const PathQuestion> questions, Lanes& lanes)> ask_levels;
  std::function<void(std::span<const PortId> exits, Lanes& lanes)> ask_maps;
  size_t max_requests = 2000;
  size_t max_paths = 500'000;  // That the SA is made to compute.
};

}  // namespace ibconform::routing
