// Tells the multicast groups that the SM's configuration defines from those that come and go.
#pragma once

#include "harness/fabric/fabric.h"
#include "harness/inventory/inventory.h"

namespace ibconform {

void record_groups(Fabric& fabric, Inventory& inventory);

RecordedGroup group_of(const McMemberRecord& record);

}  // namespace ibconform
