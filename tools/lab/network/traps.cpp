#include "tools/lab/network/traps.h"

#include <cstring>

#include "tools/lab/network/port_info.h"

namespace ibconform::lab {
namespace {

Packet trap_from(const PortStatus& port, uint16_t number) {
  constexpr uint32_t informational = 4;
  Packet trap;
  trap.resize(mad_size);
  trap.address().lid = htobe16(port.sm_lid);
  trap.header() = {.base_version = UMAD_BASE_VERSION,
                   .mgmt_class = UMAD_CLASS_SUBN_LID_ROUTED,
                   .class_version = 1,
                   .method = UMAD_METHOD_TRAP,
                   .attr_id = htobe16(UMAD_ATTR_NOTICE)};
  uint8_t* notice = trap.smp().data;
  set(notice, IB_NOTICE_IS_GENERIC_F, 1);
  set(notice, IB_NOTICE_TYPE_F, informational);
  set(notice, IB_NOTICE_PRODUCER_F, port.node_type);
  set(notice, IB_NOTICE_TRAP_NUMBER_F, number);
  set(notice, IB_NOTICE_ISSUER_LID_F, port.lid);
  set(notice, IB_NOTICE_DATA_144_LID_F, port.lid);
  return trap;
}

}  // namespace

Packet trap_of_capabilities(const PortStatus& port) {
  Packet trap = trap_from(port, local_change_trap);
  set(trap.smp().data, IB_NOTICE_DATA_144_CAPMASK_F, port.capability_mask);
  return trap;
}

// libibmad has no names for the fields that this sets.
Packet trap_of_label(const PortStatus& port, uint16_t number) {
  if (number == local_change_trap) {
    Packet trap = trap_of_capabilities(port);
    trap.smp().data[15] = 1;  // OtherLocalChanges
    trap.smp().data[21] = 1;  // NodeDescriptionChange
    return trap;
  }
  Packet trap = trap_from(port, number);
  const uint64_t guid = htobe64(port.system_guid);
  std::memcpy(trap.smp().data + 16, &guid, sizeof guid);
  return trap;
}

uint16_t number_of_trap(Packet& trap) { return get(trap.smp().data, IB_NOTICE_TRAP_NUMBER_F); }

}  // namespace ibconform::lab
