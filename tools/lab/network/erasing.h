// The tables that ibsim keeps for a node, put back as they are when the power comes on.
#pragma once

#include <vector>

#include "harness/inventory/inventory.h"
#include "tools/lab/process/packet.h"

namespace ibconform::lab {

// Sets for one end port to send to itself.
std::vector<Packet> erasing_smps(const RecordedNode& node);

}  // namespace ibconform::lab
