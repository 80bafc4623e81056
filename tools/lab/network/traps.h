// The traps that a port's firmware sends its master SM.
#pragma once

#include "tools/lab/process/packet.h"
#include "tools/lab/process/protocol.h"

namespace ibconform::lab {

constexpr uint16_t link_trap = 128;
constexpr uint16_t local_change_trap = 144;

// Trap 144 for a new CapabilityMask.
Packet trap_of_capabilities(const PortStatus& port);
// Trap 144 for a new description, or 145 for a new SystemImageGUID.
Packet trap_of_label(const PortStatus& port, uint16_t number);

uint16_t number_of_trap(Packet& trap);

}  // namespace ibconform::lab
