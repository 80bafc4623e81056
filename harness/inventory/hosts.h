// Which adapters are in one host. No record says so, and it is inferred from the node descriptions
// and the system image GUIDs.
#pragma once

#include "harness/fabric/name_map.h"
#include "harness/inventory/inventory.h"

namespace ibconform {

struct RecordedHost {
  std::string name;            // In lower case, and not safe to print. Empty if it is not known.
  std::vector<Guid> adapters;  // Node GUIDs, in order.
};

// Every adapter but the aggregation nodes is in exactly one. `names` stand in for descriptions that
// name no host.
std::vector<RecordedHost> hosts_of(const Inventory& fabric, const NameMap& names);

}  // namespace ibconform
