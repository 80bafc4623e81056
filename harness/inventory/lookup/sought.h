// What the names on a command line stand for: a node, a host, two nodes, or the hosts of a job.
#pragma once

#include "harness/inventory/hosts.h"
#include "harness/inventory/lookup/node_names.h"

namespace ibconform {

struct Sought {
  enum class Kind { node, host, pair, job };

  Kind kind = Kind::node;
  std::vector<Named> nodes;  // For a host or a job, all the adapters; for a switch, its planes.
  FoundHosts hosts;          // Only for those two.
};

// Throws as find_node() does. A host list must match some host.
Sought seek(const Inventory& fabric, const HostIndex& hosts, const std::vector<std::string>& names,
            const Naming& naming);

}  // namespace ibconform
