// A record of the live fabric that holds only what has been asked for, and so costs no more than
// the tables that it is made from. Unlike a snapshot, it leaves out what those contradict, and goes
// on.
#pragma once

#include "harness/fabric/fabric.h"
#include "harness/inventory/capture/assembly.h"

namespace ibconform {

class GrowingRecord {
 public:
  explicit GrowingRecord(Fabric& fabric);  // With the nodes, the ports and the links.
  GrowingRecord(const GrowingRecord&) = delete;
  GrowingRecord& operator=(const GrowingRecord&) = delete;

  // Its nodes and ports stay where they are.
  const Inventory& inventory() const { return inventory_; }

  void add_switch_settings();
  void add_sms();         // As the master lists them.
  void add_pkeys();       // Without the SA key, only this port's.
  void add_partitions();  // Needs the key.
  // Those of hosts that the SA's links hide. If there are any, it reads the forwarding tables.
  void add_hidden_cables();

 protected:
  Fabric& fabric_;
  Inventory inventory_;
  Assembly assembly_;
};

}  // namespace ibconform
