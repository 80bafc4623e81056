// Records that ask for, and give, the parameters of paths.
#pragma once

#include "harness/wire/field.h"

namespace ibconform {

struct PathRecord : Record<PathRecord, 64> {
  // The SA only repeats the ServiceID that it was asked about.
  static constexpr F<Hex<uint64_t>> service_id{"ServiceID", 0, 64, bit(0) | bit(1),
                                               Reveals::nothing};
  static constexpr F<Gid> dgid{"DGID", 64, 128, bit(2)};
  static constexpr F<Gid> sgid{"SGID", 192, 128, bit(3)};
  static constexpr F<Lid> dlid{"DLID", 320, 16, bit(4)};
  static constexpr F<Lid> slid{"SLID", 336, 16, bit(5)};
  static constexpr F<bool> raw_traffic{"RawTraffic", 352, 1, bit(6)};
  static constexpr F<Hex<uint32_t>> flow_label{"FlowLabel", 356, 20, bit(8)};
  static constexpr F<uint8_t> hop_limit{"HopLimit", 376, 8, bit(9)};
  static constexpr F<uint8_t> tclass{"TClass", 384, 8, bit(10)};
  static constexpr F<bool> reversible{"Reversible", 392, 1, bit(11)};
  static constexpr F<uint8_t> numb_path{"NumbPath", 393, 7, bit(12)};
  static constexpr F<PKey> pkey{"P_Key", 400, 16, bit(13)};
  static constexpr F<uint16_t> qos_class{"QoSClass", 416, 12, bit(14)};
  static constexpr F<uint8_t> sl{"SL", 428, 4, bit(15)};
  static constexpr F<Selector> mtu_selector{"MTUSelector", 432, 2, bit(16)};
  static constexpr F<Mtu> mtu{"MTU", 434, 6, bit(17)};
  static constexpr F<Selector> rate_selector{"RateSelector", 440, 2, bit(18)};
  static constexpr F<Rate> rate{"Rate", 442, 6, bit(19)};
  static constexpr F<Selector> lifetime_selector{"LifetimeSelector", 448, 2, bit(20)};
  static constexpr F<uint8_t> lifetime{"Lifetime", 450, 6, bit(21)};
  static constexpr F<uint8_t> preference{"Preference", 456, 8, bit(22)};

  static const Layout layout;
};

// The source GIDs and then the destination GIDs follow these fields. The answer is PathRecords.
struct MultiPathRecord : Record<MultiPathRecord, 24> {
  static constexpr F<bool> raw_traffic{"RawTraffic", 0, 1, bit(0)};
  static constexpr F<Hex<uint32_t>> flow_label{"FlowLabel", 4, 20, bit(2)};
  static constexpr F<uint8_t> hop_limit{"HopLimit", 24, 8, bit(3)};
  static constexpr F<uint8_t> tclass{"TClass", 32, 8, bit(4)};
  static constexpr F<bool> reversible{"Reversible", 40, 1, bit(5)};
  static constexpr F<uint8_t> numb_path{"NumbPath", 41, 7, bit(6)};
  static constexpr F<PKey> pkey{"P_Key", 48, 16, bit(7)};
  static constexpr F<uint16_t> qos_class{"QoSClass", 64, 12, bit(8)};
  static constexpr F<uint8_t> sl{"SL", 76, 4, bit(9)};
  static constexpr F<Selector> mtu_selector{"MTUSelector", 80, 2, bit(10)};
  static constexpr F<Mtu> mtu{"MTU", 82, 6, bit(11)};
  static constexpr F<Selector> rate_selector{"RateSelector", 88, 2, bit(12)};
  static constexpr F<Rate> rate{"Rate", 90, 6, bit(13)};
  static constexpr F<Selector> lifetime_selector{"LifetimeSelector", 96, 2, bit(14)};
  static constexpr F<uint8_t> lifetime{"Lifetime", 98, 6, bit(15)};
  static constexpr F<Hex<uint8_t>> service_id_high{"ServiceIDHigh", 104, 8, bit(16)};
  static constexpr F<uint8_t> independence_selector{"IndependenceSelector", 112, 2, bit(17)};
  static constexpr F<uint8_t> sgid_count{"SGIDCount", 120, 8, bit(19)};
  static constexpr F<uint8_t> dgid_count{"DGIDCount", 128, 8, bit(20)};
  static constexpr F<Hex<uint64_t>> service_id_low{"ServiceIDLow", 136, 56, bit(21),
                                                   Reveals::nothing};

  static const Layout layout;
};

}  // namespace ibconform
