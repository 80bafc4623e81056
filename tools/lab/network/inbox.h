// What ports are sent that leaves no trace in ibsim: the settings of congestion control and FDR10,
// TrapRepress, and polls for SMInfo. The last MAD of each kind is kept for checks to read.
#pragma once

#include <map>

#include "harness/inventory/inventory.h"
#include "tools/lab/process/packet.h"

namespace ibconform::lab {

// The port takes it, and answers with the same.
bool is_congestion_setting(Packet& mad);

class Inbox {
 public:
  // An end port, and a MAD's class, attribute and modifier.
  using Slot = std::tuple<PortAddress, uint8_t, uint16_t, uint32_t>;

  void note(const RecordedNode& node, uint8_t arrival, Packet& mad);
  std::optional<Packet> last(const Slot& slot) const;
  void clear(Guid node);

 private:
  std::map<Slot, Packet> last_;
};

}  // namespace ibconform::lab
