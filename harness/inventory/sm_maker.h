// Whose SM manages a fabric, as far as its SA lets on.
#pragma once

#include "harness/inventory/inventory.h"
#include "harness/wire/class_records.h"

namespace ibconform {

// NVIDIA's SM raises its own priority to `master_sm_priority` when it takes over. This is the
// default.
inline constexpr uint8_t raised_priority = 14;

// Upstream's OpenSM sets neither bit. Nor does an NVIDIA SM from before XDR, so false proves
// nothing.
constexpr bool is_nvidias_sm(uint32_t sa_capabilities2) {
  return (sa_capabilities2 & (sa_capability2::extended_speeds2 | sa_capability2::xdr)) != 0;
}

inline bool is_nvidias_sm(const Inventory& record) {
  return record.sa && is_nvidias_sm(record.sa->mask2);
}

}  // namespace ibconform
