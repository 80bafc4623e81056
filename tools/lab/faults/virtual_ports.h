// Virtual ports, which OpenSM does not have, added to its answers. An adapter gets two: one shares
// its LID, and one has that LID with bit 5 turned over, which is in the same forwarding block.
#pragma once

#include "tools/lab/faults/fault.h"

namespace ibconform::faults {

struct VirtualShape {
  enum class Records : uint8_t { none, with_own_lid, all };

  Records records = Records::none;  // Which have a NodeRecord and a PortInfoRecord.
  bool own_node_guid = true;
  bool in_path_tables = true;  // Otherwise only a query that names one finds its path.
  uint8_t hop_limit = 2;
};

Effect virtual_ports(Lid host, VirtualShape shape);

}  // namespace ibconform::faults
