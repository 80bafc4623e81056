// Whether the switches' tables carry a multicast group's packets between its members.
#pragma once

#include "harness/fabric/fabric.h"
#include "harness/results/results.h"
#include "harness/routing/graph.h"

namespace ibconform {

struct GroupTree {
  Gid mgid;
  Lid mlid{};
  std::set<PortId> exits;
  std::vector<Lid> receivers;  // Two or more hosts whose cables the graph has.
  // Every host that may get the packets; nothing if that is not known.
  std::optional<std::set<Lid>> members;
};

std::vector<Finding> tree_findings(Fabric& fabric, const routing::Graph& cables,
                                   const GroupTree& tree);

}  // namespace ibconform
