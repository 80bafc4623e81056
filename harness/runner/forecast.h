#pragma once

#include "harness/fabric/fabric.h"

namespace ibconform {

// Says on standard error how many requests --exhaustive will send and how long they will take,
// going by a few timed queries. Says nothing if the SA does not answer those; the checks will.
void announce_exhaustive_run(Fabric& fabric);

}  // namespace ibconform
