// Which ports the per-object queries go to.
#pragma once

#include "harness/fabric/fabric.h"

namespace ibconform {

// This port first, then one of each kind. The choice rests on the seed and on GUIDs alone, so it
// hardly changes when hosts come and go.
std::vector<const EndPort*> sample_ports(Fabric& fabric, unsigned seed, bool exhaustive);

}  // namespace ibconform
