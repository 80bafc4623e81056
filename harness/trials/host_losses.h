// What it means to hosts that some of their ports have left the fabric.
#pragma once

#include "harness/inventory/hosts.h"

namespace ibconform {

// In order, and safe to print.
struct HostLosses {
  std::vector<std::string> cut_off;     // A host with a single port goes by that port's name.
  std::vector<std::string> rails_lost;  // The lost ports of hosts that keep another.
};

// Of the end ports that the fabric `had`. Those of switches and aggregation nodes are passed over.
HostLosses host_losses(const Inventory& fabric, const HostIndex& hosts, const NameMap& names,
                       const std::set<PortAddress>& had, const std::set<PortAddress>& lost);

}  // namespace ibconform
