// The groups and paths of every partition, and what the SA keeps back.
#pragma once

#include "harness/fabric/fabric.h"
#include "harness/inventory/inventory.h"

namespace ibconform {

PathParameters parameters_of(const PathRecord& path);

// Needs the key, and an inventory that says who recorded it.
void record_partitions(Fabric& fabric, Inventory& inventory);

// Adds the broadcast group, or the lack of one, of each partition that this port is in.
void add_own_broadcast_groups(Fabric& fabric,
                              std::map<uint16_t, std::optional<RecordedGroup>>& groups);

}  // namespace ibconform
