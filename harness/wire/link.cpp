#include "harness/wire/link.h"

namespace ibconform {

unsigned lanes(Width width) {
  switch (width) {
    case Width::x1: return 1;
    case Width::x2: return 2;
    case Width::x4: return 4;
    case Width::x8: return 8;
    case Width::x12: return 12;
  }
  return 0;
}

std::optional<Width> widest(uint8_t width_mask) {
  for (const Width width : {Width::x12, Width::x8, Width::x4, Width::x2, Width::x1}) {
    if (width_mask & raw(width)) return width;
  }
  return std::nullopt;
}

Speed fastest(uint8_t legacy_mask, uint8_t extended_mask) {
  const unsigned extended = std::bit_width(extended_mask & 0xfU);
  return static_cast<Speed>(extended ? raw(Speed::qdr) + extended
                                     : std::bit_width(legacy_mask & 0x7U));
}

Speed active_speed(const PortInfoRecord& port, const PortInfoRecord& end_port) {
  const bool extended =
      (end_port[PortInfoRecord::capability_mask] & port_capability::extended_speeds) != 0;
  return fastest(port[PortInfoRecord::link_speed_active],
                 extended ? port[PortInfoRecord::link_speed_ext_active] : 0);
}

std::optional<Rate> rate_of(Width width, Speed speed) {
  constexpr std::array<double, 8> lane_gbps = {0, 2.5, 5, 10, 14, 25, 50, 100};
  return rate_of_gbps(lanes(width) * lane_gbps.at(raw(speed)));
}

}  // namespace ibconform
