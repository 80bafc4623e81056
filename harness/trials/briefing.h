// A rehearsal in a few sentences, for those who decide on a change and read no further.
#pragma once

#include "harness/results/report.h"

namespace ibconform {

// What was tested, and what the upgrade, a failover and the worst failure cost, as far as each was
// tried. Empty for the report of any other command.
std::vector<std::string> briefing_of(const Report& report);

// A sentence on those of the three that were not tried, if there are any.
std::string not_rehearsed(const Report& report);

}  // namespace ibconform
