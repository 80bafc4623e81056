// Records that clients create at the SA: memberships, services and subscriptions.
#pragma once

#include "harness/wire/field.h"

namespace ibconform {

struct McMemberRecord : Record<McMemberRecord, 52> {
  static constexpr F<Gid> mgid{"MGID", 0, 128, bit(0)};
  static constexpr F<Gid> port_gid{"PortGID", 128, 128, bit(1)};
  static constexpr F<Hex<uint32_t>> qkey{"Q_Key", 256, 32, bit(2)};
  static constexpr F<Lid> mlid{"MLID", 288, 16, bit(3), Nature::transient};
  static constexpr F<Selector> mtu_selector{"MTUSelector", 304, 2, bit(4)};
  static constexpr F<Mtu> mtu{"MTU", 306, 6, bit(5)};
  static constexpr F<uint8_t> tclass{"TClass", 312, 8, bit(6)};
  static constexpr F<PKey> pkey{"P_Key", 320, 16, bit(7)};
  static constexpr F<Selector> rate_selector{"RateSelector", 336, 2, bit(8)};
  static constexpr F<Rate> rate{"Rate", 338, 6, bit(9)};
  static constexpr F<Selector> lifetime_selector{"LifetimeSelector", 344, 2, bit(10)};
  static constexpr F<uint8_t> lifetime{"Lifetime", 346, 6, bit(11)};
  static constexpr F<uint8_t> sl{"SL", 352, 4, bit(12)};
  static constexpr F<Hex<uint32_t>> flow_label{"FlowLabel", 356, 20, bit(13)};
  static constexpr F<uint8_t> hop_limit{"HopLimit", 376, 8, bit(14)};
  static constexpr F<uint8_t> scope{"Scope", 384, 4, bit(15)};
  static constexpr F<Hex<uint8_t>> join_state{"JoinState", 388, 4, bit(16), Nature::transient};
  static constexpr F<bool> proxy_join{"ProxyJoin", 392, 1, bit(17), Nature::transient};

  static const Layout layout;
};

struct ServiceRecord : Record<ServiceRecord, 176> {
  static constexpr F<Hex<uint64_t>> service_id{"ServiceID", 0, 64, bit(0)};
  static constexpr F<Gid> service_gid{"ServiceGID", 64, 128, bit(1)};
  static constexpr F<PKey> service_pkey{"ServiceP_Key", 192, 16, bit(2)};
  static constexpr F<uint32_t> lease{"Lease", 224, 32, bit(4), Nature::transient};
  static constexpr F<Bytes> service_key{"ServiceKey", 256, 128, bit(5), Nature::secret};
  static constexpr F<std::string> name{"Name", 384, 512, bit(6)};
  static constexpr F<Hex<uint8_t>> data8_0{"Data8_0", 896, 8, bit(7), Reveals::anything};
  static constexpr F<Hex<uint8_t>> data8_1{"Data8_1", 904, 8, bit(8), Reveals::anything};
  static constexpr F<Hex<uint8_t>> data8_2{"Data8_2", 912, 8, bit(9), Reveals::anything};
  static constexpr F<Hex<uint8_t>> data8_3{"Data8_3", 920, 8, bit(10), Reveals::anything};
  static constexpr F<Hex<uint8_t>> data8_4{"Data8_4", 928, 8, bit(11), Reveals::anything};
  static constexpr F<Hex<uint8_t>> data8_5{"Data8_5", 936, 8, bit(12), Reveals::anything};
  static constexpr F<Hex<uint8_t>> data8_6{"Data8_6", 944, 8, bit(13), Reveals::anything};
  static constexpr F<Hex<uint8_t>> data8_7{"Data8_7", 952, 8, bit(14), Reveals::anything};
  static constexpr F<Hex<uint8_t>> data8_8{"Data8_8", 960, 8, bit(15), Reveals::anything};
  static constexpr F<Hex<uint8_t>> data8_9{"Data8_9", 968, 8, bit(16), Reveals::anything};
  static constexpr F<Hex<uint8_t>> data8_10{"Data8_10", 976, 8, bit(17), Reveals::anything};
  static constexpr F<Hex<uint8_t>> data8_11{"Data8_11", 984, 8, bit(18), Reveals::anything};
  static constexpr F<Hex<uint8_t>> data8_12{"Data8_12", 992, 8, bit(19), Reveals::anything};
  static constexpr F<Hex<uint8_t>> data8_13{"Data8_13", 1000, 8, bit(20), Reveals::anything};
  static constexpr F<Hex<uint8_t>> data8_14{"Data8_14", 1008, 8, bit(21), Reveals::anything};
  static constexpr F<Hex<uint8_t>> data8_15{"Data8_15", 1016, 8, bit(22), Reveals::anything};
  static constexpr F<Hex<uint16_t>> data16_0{"Data16_0", 1024, 16, bit(23), Reveals::anything};
  static constexpr F<Hex<uint16_t>> data16_1{"Data16_1", 1040, 16, bit(24), Reveals::anything};
  static constexpr F<Hex<uint16_t>> data16_2{"Data16_2", 1056, 16, bit(25), Reveals::anything};
  static constexpr F<Hex<uint16_t>> data16_3{"Data16_3", 1072, 16, bit(26), Reveals::anything};
  static constexpr F<Hex<uint16_t>> data16_4{"Data16_4", 1088, 16, bit(27), Reveals::anything};
  static constexpr F<Hex<uint16_t>> data16_5{"Data16_5", 1104, 16, bit(28), Reveals::anything};
  static constexpr F<Hex<uint16_t>> data16_6{"Data16_6", 1120, 16, bit(29), Reveals::anything};
  static constexpr F<Hex<uint16_t>> data16_7{"Data16_7", 1136, 16, bit(30), Reveals::anything};
  static constexpr F<Hex<uint32_t>> data32_0{"Data32_0", 1152, 32, bit(31), Reveals::anything};
  static constexpr F<Hex<uint32_t>> data32_1{"Data32_1", 1184, 32, bit(32), Reveals::anything};
  static constexpr F<Hex<uint32_t>> data32_2{"Data32_2", 1216, 32, bit(33), Reveals::anything};
  static constexpr F<Hex<uint32_t>> data32_3{"Data32_3", 1248, 32, bit(34), Reveals::anything};
  static constexpr F<Hex<uint64_t>> data64_0{"Data64_0", 1280, 64, bit(35)};
  static constexpr F<Hex<uint64_t>> data64_1{"Data64_1", 1344, 64, bit(36)};

  static const Layout layout;
  static constexpr uint32_t endless_lease = 0xffff'ffff;
};

struct InformInfo : Record<InformInfo, 36> {
  static constexpr F<Gid> gid{"GID", 0, 128};
  static constexpr F<Lid> lid_range_begin{"LIDRangeBegin", 128, 16};
  static constexpr F<Lid> lid_range_end{"LIDRangeEnd", 144, 16};
  static constexpr F<uint8_t> is_generic{"IsGeneric", 176, 8};
  static constexpr F<uint8_t> subscribe{"Subscribe", 184, 8};
  static constexpr F<Hex<uint16_t>> type{"Type", 192, 16};
  static constexpr F<uint16_t> trap_number{"TrapNumber", 208, 16};
  static constexpr F<uint32_t> qpn{"QPN", 224, 24};
  static constexpr F<uint8_t> resp_time_value{"RespTimeValue", 251, 5};
  static constexpr F<Hex<uint32_t>> producer_type{"ProducerType", 264, 24};

  static const Layout layout;
  static constexpr uint16_t any = 0xffff;  // As a Type or a TrapNumber.
  static constexpr uint32_t any_producer = 0xff'ffff;
};

struct InformInfoRecord : Record<InformInfoRecord, 60> {
  static constexpr F<Gid> subscriber_gid{"SubscriberGID", 0, 128, bit(0)};
  static constexpr F<uint16_t> enumeration{"Enum", 128, 16, bit(1)};
  static constexpr F<Gid> gid{"GID", 192, 128, bit(3)};
  static constexpr F<Lid> lid_range_begin{"LIDRangeBegin", 320, 16, bit(4)};
  static constexpr F<Lid> lid_range_end{"LIDRangeEnd", 336, 16, bit(5)};
  static constexpr F<uint8_t> is_generic{"IsGeneric", 368, 8, bit(7)};
  static constexpr F<uint8_t> subscribe{"Subscribe", 376, 8, bit(8)};
  static constexpr F<Hex<uint16_t>> type{"Type", 384, 16, bit(9)};
  static constexpr F<uint16_t> trap_number{"TrapNumber", 400, 16, bit(10)};
  static constexpr F<uint32_t> qpn{"QPN", 416, 24, bit(11)};
  static constexpr F<uint8_t> resp_time_value{"RespTimeValue", 443, 5, bit(13)};
  static constexpr F<Hex<uint32_t>> producer_type{"ProducerType", 456, 24, bit(15)};

  static const Layout layout;
  InformInfo subscription() const {
    return InformInfo::from(ByteView(bytes).subspan(gid.offset / 8));
  }
};

}  // namespace ibconform
