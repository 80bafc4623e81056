// The PortInfo of a simulated port, through libibmad's field table.
#pragma once

#include <infiniband/mad.h>

#include <array>

#include "harness/inventory/inventory.h"

namespace ibconform::lab {

constexpr uint32_t port_down = 1;
constexpr uint32_t port_initialize = 2;
constexpr uint32_t port_active = 4;
constexpr uint32_t physical_polling = 2;
constexpr uint32_t physical_disabled = 3;
constexpr uint32_t physical_link_up = 5;
constexpr uint32_t capability_is_sm = 0x2;

inline uint32_t get(const uint8_t* data, MAD_FIELDS field) {
  return mad_get_field(const_cast<uint8_t*>(data), 0, field);
}
inline uint64_t get64(const uint8_t* data, MAD_FIELDS field) {
  return mad_get_field64(const_cast<uint8_t*>(data), 0, field);
}
inline void set(uint8_t* data, MAD_FIELDS field, uint32_t value) {
  mad_set_field(data, 0, field, value);
}
inline void set64(uint8_t* data, MAD_FIELDS field, uint64_t value) {
  mad_set_field64(data, 0, field, value);
}

std::array<uint8_t, IB_SMP_DATA_SIZE> initial_port_info(const Inventory& fabric,
                                                        const RecordedNode& node,
                                                        const RecordedPort& own);
void set_link_fields(uint8_t* info, LinkMode best, LinkMode active);
// Fields that are zero, or follow from the link, unless the fabric's description says otherwise.
void set_described_fields(uint8_t* info, const RecordedPort& port);
void set_described_fields(uint8_t* switch_info, const RecordedNode& node);
// Fills in Mellanox's ExtendedPortInfo, the only place where FDR10 shows.
void set_fdr10_fields(uint8_t* extended_info, bool is_fdr10);
void copy_writable_fields(const uint8_t* from, uint8_t* to, bool is_end_port);
// One of those, but for the LIDs and the key.
void change_a_setting(uint8_t* info, bool is_end_port, uint64_t choice);
// Zeroes what is reserved on a switch's base port 0.
void clear_reserved_on_base_port0(uint8_t* info);

unsigned gigabits(LinkMode link);

}  // namespace ibconform::lab
