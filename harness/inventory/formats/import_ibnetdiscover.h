// The output of ibnetdiscover as an inventory.
#pragma once

#include "harness/base/files.h"
#include "harness/inventory/inventory.h"

namespace ibconform {

// Throws UsageError.
Inventory inventory_of_ibnetdiscover(const TextFile& file);

}  // namespace ibconform
