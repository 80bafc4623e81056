// Saved routes, whose cables may be in the output of ibnetdiscover.
#pragma once

#include "harness/fabric/name_map.h"
#include "harness/routing/formats/saved_routes.h"

namespace ibconform {

// Throws UsageError.
routing::SavedRoutes read_routes_files(const std::vector<std::string>& paths, const NameMap& names);

}  // namespace ibconform
