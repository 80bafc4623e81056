// The hosts of a job, rail by rail: which are slow, and which may not talk.
#pragma once

#include "harness/inventory/peers/rails.h"

namespace ibconform {

struct JobPort {
  const RecordedHost* host;
  Rail rail;
};
using JobRail = std::vector<JobPort>;  // In the order in which a launcher ranks the hosts.

// Ports go by device if all hosts have some device in common, and otherwise by their order.
std::vector<JobRail> rails_of_job(const Inventory& fabric, HostSet hosts);

// No host of one set can talk to a host of the other, on these rails. The two may be one set.
struct KeptApart {
  HostSet one;
  HostSet other;
  std::string why;
  bool only_at_index_0 = false;  // They do share a partition.
  size_t rails = 0;
};

// By classes of ports with the same P_Key table. Those whose tables are not known are left out.
std::vector<KeptApart> hosts_kept_apart(const Inventory& fabric, const std::vector<JobRail>& rails);

}  // namespace ibconform
