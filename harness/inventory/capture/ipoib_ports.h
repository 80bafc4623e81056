// Which ports have IPoIB.
#pragma once

#include "harness/inventory/capture/assembly.h"

namespace ibconform {

// From the broadcast groups' trees, which need no key and cost one request for 32 groups.
void record_ipoib_ports(Fabric& fabric, Inventory& inventory, Assembly& assembly);

}  // namespace ibconform
