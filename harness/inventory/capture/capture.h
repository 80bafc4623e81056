// Records the live fabric.
#pragma once

#include "harness/fabric/fabric.h"
#include "harness/inventory/inventory.h"

namespace ibconform {

Viewpoint viewpoint_of(const Client& client);

struct CaptureScope {
  bool routing = true;  // It costs three requests for each switch.
  bool probes = true;   // The QoS sample, who has IPoIB, and whether the SLs of paths hold still.
};

// From the tables that `fabric` holds. Throws InconsistentTables.
Inventory inventory_of(Fabric& fabric, CaptureScope scope = {});

// The same, but starts again, a few times, if the tables are inconsistent or a port has moved.
Inventory capture_inventory(Fabric& fabric, CaptureScope scope = {});

}  // namespace ibconform
