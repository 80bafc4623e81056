// The forwarding graph of the live fabric, as far as the SA shows it to this port.
#pragma once

#include "harness/fabric/fabric.h"
#include "harness/routing/graph.h"

namespace ibconform {

// The ends and cables in the SA's records. Without tables, every route through a switch is unseen.
routing::Parts cabling_of(Fabric& fabric);
// The same with the linear tables. Throws RoutesNotRead under --no-routes.
routing::Parts forwarding_of(Fabric& fabric);
// The same with the hosts' cables that only the tables show, for those who trust the tables.
routing::Parts traffic_of(Fabric& fabric);

}  // namespace ibconform
