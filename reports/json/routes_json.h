// The member `routes` of the JSON results, and its companion `link_loads`.
#pragma once

#include <cmath>
#include <nlohmann/json_fwd.hpp>

#include "harness/routing/route_report.h"

namespace ibconform {

// To six places, which is as many as any figure means.
inline double rounded(double value) { return std::round(value * 1e6) / 1e6; }

void add_routes(nlohmann::ordered_json& document, const RouteReport& routes);

}  // namespace ibconform
