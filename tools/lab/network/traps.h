// The traps that a port's firmware sends its master SM.
#pragma once

#include "tools/lab/process/packet.h"
#include "tools/lab/process/protocol.h"

namespace ibconform::lab {

constexpr uint16_t link_trap = 128;
constexpr uint16_t local_change_trap = 144;

// Trap 144 for a new CapabilityMask.
Packet trap_of_capabilities(const PortStatus& port);
// One of the traps 128 to 131, 144 for a new description, 145, and 256 to 259; or a vendor's own
// for the number 0. Each has a TID of its own. Traps 129 to 131 name `switch_port`.
Packet trap_of_event(const PortStatus& port, uint16_t number, uint8_t switch_port);

uint16_t number_of_trap(Packet& trap);

}  // namespace ibconform::lab
