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

std::string to_text(Width width) {
  if (lanes(width) == 0) return "width code " + std::to_string(raw(width));
  return std::to_string(lanes(width)) + 'x';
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

Speed active_speed_without_xdr(const PortInfoRecord& port, const PortInfoRecord& end_port) {
  const bool extended =
      (end_port[PortInfoRecord::capability_mask] & port_capability::extended_speeds) != 0;
  return fastest(port[PortInfoRecord::link_speed_active],
                 extended ? port[PortInfoRecord::link_speed_ext_active] : 0);
}

uint16_t capabilities2(const PortInfoRecord& end_port) {
  const bool has_mask2 =
      (end_port[PortInfoRecord::capability_mask] & port_capability::has_mask2) != 0;
  return has_mask2 ? end_port[PortInfoRecord::capability_mask2] : 0;
}

namespace {

bool names_xdr(uint8_t speeds2, const PortInfoRecord& end_port) {
  return (speeds2 & 1) != 0 && (capabilities2(end_port) & port_capability2::extended_speeds2) != 0;
}

}  // namespace

Speed active_speed(const PortInfoRecord& port, const PortInfoRecord& end_port) {
  return names_xdr(port[PortInfoRecord::link_speed_ext_active2], end_port)
             ? Speed::xdr
             : active_speed_without_xdr(port, end_port);
}

bool supports_xdr(const PortInfoRecord& port, const PortInfoRecord& end_port) {
  return names_xdr(port[PortInfoRecord::link_speed_ext_supported2], end_port);
}

bool may_be_a_plane(Width width, Speed speed) {
  return width == Width::x1 || (width == Width::x2 && speed == Speed::xdr);
}

bool may_be_a_plane(const PortInfoRecord& port, const PortInfoRecord& end_port) {
  return supports_xdr(port, end_port) &&
         may_be_a_plane(port[PortInfoRecord::link_width_active], active_speed(port, end_port));
}

bool is_stateless_port0(const PortInfoRecord& port) {
  return port[PortInfoRecord::port_num] == 0 && port[PortInfoRecord::port_state] == PortState{};
}

std::span<const Field* const> fields_reserved_on_base_port0() {
  using Port = PortInfoRecord;
  static constexpr auto fields = std::to_array<const Field*>({&Port::port_state,
                                                              &Port::port_physical_state,
                                                              &Port::link_down_default_state,
                                                              &Port::link_width_enabled,
                                                              &Port::link_width_supported,
                                                              &Port::link_width_active,
                                                              &Port::link_speed_enabled,
                                                              &Port::link_speed_supported,
                                                              &Port::link_speed_active,
                                                              &Port::link_speed_ext_enabled,
                                                              &Port::link_speed_ext_supported,
                                                              &Port::link_speed_ext_active,
                                                              &Port::link_speed_ext_enabled2,
                                                              &Port::link_speed_ext_supported2,
                                                              &Port::link_speed_ext_active2,
                                                              &Port::neighbor_mtu,
                                                              &Port::operational_vls,
                                                              &Port::vl_high_limit,
                                                              &Port::vl_arbitration_high_cap,
                                                              &Port::vl_arbitration_low_cap,
                                                              &Port::local_phy_errors,
                                                              &Port::overrun_errors});
  return fields;
}

std::optional<Rate> rate_of(Width width, Speed speed) {
  constexpr std::array<double, 9> lane_gbps = {0, 2.5, 5, 10, 14, 25, 50, 100, 200};
  return rate_of_gbps(lanes(width) * lane_gbps.at(raw(speed)));
}

}  // namespace ibconform
