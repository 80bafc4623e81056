// What a new master did to the partitions.
#pragma once

#include "harness/inventory/diff/side.h"

namespace ibconform::diffing {

// If the master has changed, makes one cause of the findings that another partition file explains,
// and sets apart the keys that only follow the master.
void tie_to_failover(const Side& before, const Side& after, const DiffOptions& options,
                     std::vector<Change>& changes);

}  // namespace ibconform::diffing
