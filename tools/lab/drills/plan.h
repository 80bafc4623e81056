// Fits a drill to a fabric.
#pragma once

#include "tools/lab/drills/cast.h"
#include "tools/lab/drills/drill.h"

namespace ibconform::lab {

struct PlanOptions {
  std::vector<std::string> lose;  // The nodes that play @switch; none for a switch of each tier.
  unsigned seed = 1;
};

// The drill with its steps written out: once for each @switch, and with events in place of
// `random`. Throws Unfit, or UsageError for a name that the fabric lacks.
Drill planned(Drill drill, const Blueprint& blueprint, const PlanOptions& options);

// Events that the cast can play, of which each does something. The same for the same seed.
std::vector<Step> random_steps(const Cast& cast, size_t count, unsigned seed);

}  // namespace ibconform::lab
