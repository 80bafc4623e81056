// Which SLs lead to a VL that sends, by the QoS tables of a record. It has those of a sample of
// ports, and an SM gives all ports of one kind the same.
#pragma once

#include <bitset>

#include "harness/inventory/inventory.h"

namespace ibconform::intent {

using Levels = std::bitset<16>;

struct PortLanes {
  Levels open;
  std::array<uint8_t, 16> vls{};  // By SL.
  unsigned operational = 1;
  bool on_switch = false;

  std::string why_closed(unsigned sl) const;
};

class RecordedLanes {
 public:
  explicit RecordedLanes(const Inventory& fabric);

  // Without that, the SM neither sets nor reads the tables.
  bool sm_manages_qos() const;
  // Its own, or else those of its kind. Null if there are none.
  const PortLanes* at(const RecordedPort& port, bool on_switch) const;
  const std::vector<const PortLanes*>& of_trunks() const { return trunks_; }

 private:
  const Inventory& fabric_;
  std::map<const RecordedPort*, PortLanes> sampled_;
  std::map<std::pair<bool, unsigned>, const PortLanes*> kinds_;  // With 0 VLs for any number.
  std::vector<const PortLanes*> trunks_;
};

}  // namespace ibconform::intent
