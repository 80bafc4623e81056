// The timers of an SM, as its options set them.
#pragma once

#include "harness/configuration/sm_options.h"

namespace ibconform::lab {

// The longest that a standby takes to give up on a silent master.
double seconds_to_notice(const SmOptions& settings);

// The settings, with timers that nobody need wait a minute for. None is longer than it was, and one
// that is off stays off.
SmOptions with_quick_timers(SmOptions settings, size_t nodes);

}  // namespace ibconform::lab
