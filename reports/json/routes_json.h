// The member `routes` of the JSON results, and its companion `link_loads`.
#pragma once

#include <nlohmann/json.hpp>

#include "harness/results/route_report.h"

namespace ibconform {

void add_routes(nlohmann::ordered_json& document, const RouteReport& routes);

}  // namespace ibconform
