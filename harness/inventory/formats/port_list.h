// The output of `ibnetdiscover -p`: a line for each port. It has no node GUIDs, so each end port
// stands for a node, under its own GUID.
#pragma once

#include "harness/base/files.h"
#include "harness/inventory/inventory.h"

namespace ibconform {

bool is_port_list_line(std::string_view text);
Inventory parse_port_list(const TextFile& file);

// If only `list` is such a list: a copy whose ports are on the nodes that `other` has them on, and
// have the LMC that they have there.
std::optional<Inventory> with_nodes_of(const Inventory& other, const Inventory& list);

}  // namespace ibconform
