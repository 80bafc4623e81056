// Tells the multicast groups that the SM's configuration defines from those that come and go.
#pragma once

#include "harness/fabric/fabric.h"
#include "harness/inventory/inventory.h"

namespace ibconform {

void record_groups(Fabric& fabric, Inventory& inventory);

RecordedGroup group_of(const McMemberRecord& record);

// An MGID that the SA made up, or an IPv6 solicited-node group, of which each address has one.
// A record leaves these out.
bool is_never_configured(Gid mgid);

}  // namespace ibconform
