// The timers of an SM, as its options set them.
#pragma once

#include "tools/lab/model/sm_config.h"

namespace ibconform::lab {

// Zero if it sweeps only when something tells it to.
uint64_t seconds_between_sweeps(const SmSettings& settings);
bool sweeps_on_traps(const SmSettings& settings);
// The longest that a standby takes to give up on a silent master.
double seconds_to_notice(const SmSettings& settings);

// The settings, with timers that nobody need wait a minute for. None is longer than it was, and one
// that is off stays off.
SmSettings with_quick_timers(SmSettings settings, size_t nodes);

}  // namespace ibconform::lab
