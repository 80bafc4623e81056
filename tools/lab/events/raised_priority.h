// An imitation of NVIDIA's master_sm_priority, for the fault `master-priority`.
#pragma once

#include "tools/lab/core/lab.h"

namespace ibconform::lab {

// Call after an election. The master gets that priority, and the others have their own again.
void raise_the_masters_priority(Lab& lab);

}  // namespace ibconform::lab
