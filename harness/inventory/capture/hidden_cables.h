// An SA lists a link only if its two ends share a partition. A host that is only ever a limited
// member shares none with its own switch port, so its cable has no LinkRecord, whoever asks.
#pragma once

#include "harness/fabric/fabric.h"
#include "harness/inventory/capture/assembly.h"

namespace ibconform {

// Finds such cables in the forwarding tables: a switch port that is the route to one adapter port
// and to nothing else but virtual ports is cabled to it. Asks nothing if every adapter port has its
// cable.
void recover_hidden_cables(Fabric& fabric, Inventory& inventory, Assembly& assembly);

}  // namespace ibconform
