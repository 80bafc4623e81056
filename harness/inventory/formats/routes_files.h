// Saved routes, whose cables may be in the output of ibnetdiscover.
#pragma once

#include "harness/fabric/name_map.h"
#include "harness/inventory/inventory.h"
#include "harness/routing/formats/saved_routes.h"

namespace ibconform {

// The ends and cables of a record, without any table.
routing::Parts recorded_cabling(const Inventory& record);
// Those of one node.
void add_cabling_of(const Inventory& record, const RecordedNode& node, routing::Parts& parts);

// Throws UsageError.
routing::SavedRoutes read_routes_files(const std::vector<std::string>& paths, const NameMap& names,
                                       const routing::Parts* known_cables = nullptr);

}  // namespace ibconform
