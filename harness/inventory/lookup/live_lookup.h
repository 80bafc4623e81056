// As much of the live fabric as a question about a node or two needs: the tables of nodes, ports
// and links, and otherwise only single records.
#pragma once

#include "harness/inventory/capture/growing_record.h"
#include "harness/inventory/lookup/journey.h"

namespace ibconform {

class LiveLookup : public GrowingRecord {
 public:
  LiveLookup(Fabric& fabric, NameMap names);

  // Adds the node's P_Key tables to the inventory, and its cables if the SA's links hide them.
  void look_closer(Guid node);
  Journey journey(Terminus from, Terminus to);

 private:
  void read_pkeys(RecordedPort& port);
  void ask_for_path(Journey& journey);
  void trace(Journey& journey);
  Bytes forwarding_block(Lid switch_lid, Lid destination);

  NameMap names_;
  bool sought_hidden_cables_ = false;
};

}  // namespace ibconform
