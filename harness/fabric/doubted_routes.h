// Brings the linear forwarding tables up to date without reading them all.
#pragma once

#include "harness/fabric/fabric.h"

namespace ibconform {

// `earlier` with the tables of the `doubted` switches, and the routes to the other `doubted` ports,
// read again. Nothing if all must be read: other routes have changed too, or a switch has gone.
std::optional<Table> reread_routes(Fabric& fabric, const Table& earlier,
                                   const std::set<Lid>& doubted,
                                   std::map<Lid, std::string>& unread);

}  // namespace ibconform
