#include "suites/peers/inferred.h"

namespace ibconform {

const HostIndex& inferred_hosts() {
  return per_tables().get([] { return HostIndex(topology(), node_names()); });
}

const Inventory& whole_topology() {
  need(sees_every_port(), "a full member of the default partition, which is shown every port",
       Lack::sight);
  need_recorded(topology().has_cabling, "the cables");
  if (is_live() && !topology().doubts.empty()) skip(topology().doubts.front(), Lack::tables);
  return topology_with<&GrowingRecord::add_hidden_cables>();
}

const Tiers& inferred_tiers() {
  return *per_tables().get(
      [] { return std::make_unique<Tiers>(whole_topology(), inferred_hosts()); });
}

}  // namespace ibconform
