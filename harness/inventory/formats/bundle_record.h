// A bundle as a record of its fabric.
#pragma once

#include "harness/base/files.h"
#include "harness/inventory/inventory.h"

namespace ibconform {

// What `snapshot --replay` would record, and then the file is used up. Nothing if it is no bundle.
// The file is as read_raw_file() gives it. Throws UsageError, and CouldNotTest as a snapshot would.
std::optional<Inventory> inventory_of_bundle(TextFile& file);

}  // namespace ibconform
