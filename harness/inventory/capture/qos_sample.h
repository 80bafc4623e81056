// The QoS tables of a few ports. All of them would be ports x ports records for every switch.
#pragma once

#include "harness/inventory/capture/assembly.h"
#include "harness/sa/client.h"

namespace ibconform {

// Chooses ports by GUID, so that two recordings of one fabric choose the same. Returns false if
// the SA serves none of their tables.
bool record_qos_sample(Client& client, const Inventory& inventory, Assembly& assembly);

}  // namespace ibconform
