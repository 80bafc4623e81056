#include "tools/lab/network/traps.h"

#include <atomic>
#include <cstring>
#include <numeric>

#include "tools/lab/network/port_info.h"

namespace ibconform::lab {
namespace {

constexpr uint16_t vendors_trap = 0;
constexpr uint16_t system_guid_trap = 145;
constexpr uint16_t first_key_trap = 256;

uint32_t type_of_trap(uint16_t number) {
  constexpr uint32_t urgent = 1, security = 2, informational = 4;
  if (number >= first_key_trap) return security;
  return number < local_change_trap ? urgent : informational;
}

Packet trap_from(const PortStatus& port, uint16_t number) {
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
  set(notice, IB_NOTICE_TYPE_F, type_of_trap(number));
  set(notice, IB_NOTICE_PRODUCER_F, port.node_type);
  set(notice, IB_NOTICE_TRAP_NUMBER_F, number);
  set(notice, IB_NOTICE_ISSUER_LID_F, port.lid);
  set(notice, number == link_trap ? IB_NOTICE_DATA_LID_F : IB_NOTICE_DATA_144_LID_F, port.lid);
  return trap;
}

}  // namespace

Packet trap_of_capabilities(const PortStatus& port) {
  Packet trap = trap_from(port, local_change_trap);
  set(trap.smp().data, IB_NOTICE_DATA_144_CAPMASK_F, port.capability_mask);
  return trap;
}

// libibmad has no names for most of the details.
Packet trap_of_event(const PortStatus& port, uint16_t number, uint8_t switch_port) {
  // Far above the TIDs of the traps that are repeated until they are repressed.
  static std::atomic<uint32_t> last_tid = 1U << 31;
  Packet trap = number == local_change_trap ? trap_of_capabilities(port) : trap_from(port, number);
  trap.header().tid = htobe64(++last_tid);
  uint8_t* notice = trap.smp().data;
  if (number == vendors_trap) {
    set(notice, IB_NOTICE_IS_GENERIC_F, 0);
    set(notice, IB_NOTICE_PRODUCER_F, 0x2c9);      // VendorID
    set(notice, IB_NOTICE_TRAP_NUMBER_F, 0x101b);  // DeviceID
  } else if (number == local_change_trap) {
    notice[15] = 1;  // OtherLocalChanges
    notice[21] = 1;  // NodeDescriptionChange
  } else if (number == system_guid_trap) {
    const uint64_t guid = htobe64(port.system_guid);
    std::memcpy(notice + 16, &guid, sizeof guid);
  } else if (number >= first_key_trap) {
    // The packet that had the bad key is made up. No two of its bytes are alike.
    std::iota(notice + 14, notice + 60, uint8_t{1});
  } else {
    notice[14] = switch_port;
  }
  return trap;
}

uint16_t number_of_trap(Packet& trap) { return get(trap.smp().data, IB_NOTICE_TRAP_NUMBER_F); }

}  // namespace ibconform::lab
