// Inventories as files. The format is in docs/reference/inventory.md.
#pragma once

#include "harness/base/files.h"
#include "harness/inventory/inventory.h"

namespace ibconform {

constexpr std::string_view inventory_format = "ibconform-inventory";
constexpr unsigned inventory_version = 1;

// Our JSON, a bundle, the output of ibnetdiscover or an osmtest.dat, told apart by content.
// Throws UsageError, and CouldNotTest for a bundle that gives no whole record.
Inventory read_inventory(const std::string& path);
// The same files, for the lab to build. It keeps the guesses that must not be compared: GUIDs for
// nodes that have none, and port counts for a list of ports.
Inventory read_topology(const std::string& path);
// Nothing unless the file is the output of ibnetdiscover.
std::optional<Inventory> parse_scan(const TextFile& file);

Inventory parse_inventory_json(const TextFile& file);
std::string inventory_json(const Inventory& inventory);

}  // namespace ibconform
