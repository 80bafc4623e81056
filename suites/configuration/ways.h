// What the checks of routing engines share.
#pragma once

#include "suites/configuration/programmed.h"

namespace ibconform {

// Skips the case unless one of these engines has routed.
const routing::Graph& routes_by(const std::set<std::string>& engines);
About about_routes_of(const routing::End& end);
std::set<Guid> guids_named_by(const std::string& option);

// Calls `visit` with the index of each host that is cabled to a switch.
void for_each_host(const routing::Graph& graph, const std::function<void(int)>& visit);
// For each switch, the ports that begin a shortest way to this one. Hop weights count.
std::vector<std::set<uint8_t>> best_exits_to(const routing::Graph& graph, int goal);
// Calls `visit` for each host and each other switch, with the ports that begin a shortest way.
void for_each_choice(const routing::Graph& graph,
                     const std::function<void(const routing::End& host, int at,
                                              const std::set<uint8_t>& best)>& visit);
// Whether the switch sends some host's packets out of this port. It reads the fabric afresh.
bool carries_routes(const WiredPort& port);

}  // namespace ibconform
