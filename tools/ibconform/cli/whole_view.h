// The health of the hosts that are hidden from the port at which a rehearsal runs its checks.
#pragma once

#include "harness/runner/run.h"

namespace ibconform {

// Runs the checks of partitions in `results` again at the SM's own port, from which no host is
// hidden. A case that is worse there, and no better than `least`, takes the place of the first.
void add_whole_view(Fabric& at_the_sm, const RunOptions& options, Verdict least, Results& results);

}  // namespace ibconform
