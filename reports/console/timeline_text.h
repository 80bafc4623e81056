// A watch for a terminal: each event as it happens, and the outages at the end.
#pragma once

#include "harness/watch/timeline.h"

namespace ibconform {

std::string event_line(const Timeline& timeline, const TimelineEvent& event);
std::string timeline_summary(const Timeline& timeline);

}  // namespace ibconform
