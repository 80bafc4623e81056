// Advice on a partition's entry in OpenSM's partition file, which no check of health can read.
#pragma once

#include "harness/fabric/fabric.h"

namespace ibconform {

// How to give a broadcast group this rate and MTU. It quotes the whole entry if that is short, and
// if this port sees all the members and flags that the SA has.
std::string how_to_regroup(const McMemberRecord& group, Rate rate, Mtu mtu);

}  // namespace ibconform
