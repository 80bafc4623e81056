// One lab, in which an SM is given the same work as every other and all that it does is written
// down. The lab keeps chance out where it can: the SM has one thread, and hosts wait their turn.
#pragma once

#include <set>

#include "tools/lab/behaviour/transcript.h"
#include "tools/lab/core/lab_options.h"
#include "tools/lab/drawing/dice.h"
#include "tools/lab/drawing/recipes.h"
#include "tools/lab/model/blueprint.h"

namespace ibconform::lab {

// What is the same for both builds.
struct Script {
  Dice dice{0};
  std::vector<uint64_t> numbers;  // See numbers_in_policy().
  // A planned drill. Without one there are queries, writes and traps.
  std::optional<Drill> drill;
  std::vector<Revision> revisions;  // It is made to read each, if there is no drill.
  bool with_dumps = false;          // The SM also dumps all that it can, and restarts from that.
  SmOptions restart_options;        // For that restart.
  bool with_writes = false;         // Before the drill too, and queries after each of its steps.
  bool dawdles = false;             // It lets time pass after the writes, in which leases run.
  std::set<std::string> narrowed;   // The keys of queries that are also asked with fewer fields.
};

// Call it in a job of the pool. It throws only if the lab itself fails.
Transcript observe(Blueprint blueprint, const LabOptions& options, const Script& script);

}  // namespace ibconform::lab
