// opensm-subnet.lst, or ibdiagnet's .lst, as an inventory.
#pragma once

#include "harness/base/files.h"
#include "harness/inventory/inventory.h"

namespace ibconform {

// Throws a UsageError that names the line.
Inventory inventory_of_subnet_list(const TextFile& file);

}  // namespace ibconform
