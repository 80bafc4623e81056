// Records that describe nodes, ports, links and SMs. Each field: name, bit offset, width, mask.
#pragma once

#include "harness/wire/field.h"

namespace ibconform {

namespace port_capability {
constexpr uint32_t is_sm = bit(1), extended_speeds = bit(14), has_mask2 = bit(15);
}
namespace port_capability2 {
constexpr uint16_t virtualization = bit(2), width_2x = bit(4), hdr = bit(5), ndr = bit(10),
                   extended_speeds2 = bit(11), xdr = bit(12);
}

struct NodeRecord : Record<NodeRecord, 108> {
  static constexpr F<Lid> lid{"LID", 0, 16, bit(0)};
  static constexpr F<uint8_t> base_version{"BaseVersion", 32, 8, bit(2), Nature::hardware};
  static constexpr F<uint8_t> class_version{"ClassVersion", 40, 8, bit(3), Nature::hardware};
  static constexpr F<NodeType> node_type{"NodeType", 48, 8, bit(4), Nature::hardware};
  static constexpr F<uint8_t> num_ports{"NumPorts", 56, 8, bit(5), Nature::hardware};
  static constexpr F<Guid> system_image_guid{"SystemImageGUID", 64, 64, bit(6), Nature::hardware};
  static constexpr F<Guid> node_guid{"NodeGUID", 128, 64, bit(7), Nature::hardware};
  static constexpr F<Guid> port_guid{"PortGUID", 192, 64, bit(8), Nature::hardware};
  static constexpr F<uint16_t> partition_cap{"PartitionCap", 256, 16, bit(9), Nature::hardware};
  static constexpr F<Hex<uint16_t>> device_id{"DeviceID", 272, 16, bit(10), Nature::hardware};
  static constexpr F<Hex<uint32_t>> revision{"Revision", 288, 32, bit(11), Nature::hardware};
  static constexpr F<uint8_t> local_port_num{"LocalPortNum", 320, 8, bit(12), Nature::transient};
  static constexpr F<Hex<uint32_t>> vendor_id{"VendorID", 328, 24, bit(13), Nature::hardware};
  static constexpr F<std::string> description{"Description", 352, 512, bit(14)};

  static const Layout layout;
};

// The SHARP engine inside an NVIDIA switch shows as an adapter on the switch's last port. Its
// DeviceID tells it from a host, which can give itself any description. A VendorID of 0 is unknown.
constexpr uint16_t aggregation_node_device = 0xcf09;
constexpr bool is_aggregation_device(uint64_t vendor_id, uint64_t device_id) {
  return device_id == aggregation_node_device && (vendor_id == 0x2c9 || vendor_id == 0);
}

inline bool is_aggregation_node(const NodeRecord& node) {
  return is_aggregation_device(node[NodeRecord::vendor_id], node[NodeRecord::device_id]);
}

// An adapter or a router that is no part of a switch.
inline bool is_host(const NodeRecord& node) {
  return node[NodeRecord::node_type] != NodeType::switch_node && !is_aggregation_node(node);
}

struct PortInfoRecord : Record<PortInfoRecord, 68> {
  static constexpr F<Lid> lid{"LID", 0, 16, bit(0)};
  static constexpr F<uint8_t> port_num{"PortNum", 16, 8, bit(1), Nature::hardware};
  static constexpr F<Hex<uint8_t>> options{"Options", 24, 8, bit(2), Nature::transient};
  static constexpr F<Hex<uint64_t>> mkey{"M_Key", 32, 64, bit(3), Nature::secret};
  static constexpr F<Hex<uint64_t>> gid_prefix{"GIDPrefix", 96, 64, bit(4), Reveals::prefix};
  static constexpr F<Lid> base_lid{"BaseLID", 160, 16, bit(5)};
  static constexpr F<Lid> master_sm_lid{"MasterSMLID", 176, 16, bit(6)};
  static constexpr F<Hex<uint32_t>> capability_mask{"CapabilityMask", 192, 32, bit(7),
                                                    Nature::hardware};
  static constexpr F<uint16_t> diag_code{"DiagCode", 224, 16, bit(8), Nature::transient};
  static constexpr F<uint16_t> mkey_lease_period{"M_KeyLeasePeriod", 240, 16, bit(9)};
  static constexpr F<uint8_t> local_port_num{"LocalPortNum", 256, 8, bit(10), Nature::transient};
  static constexpr F<Hex<uint8_t>> link_width_enabled{"LinkWidthEnabled", 264, 8, bit(11)};
  static constexpr F<Hex<uint8_t>> link_width_supported{"LinkWidthSupported", 272, 8, bit(12),
                                                        Nature::hardware};
  static constexpr F<Width> link_width_active{"LinkWidthActive", 280, 8, bit(13), Nature::hardware};
  static constexpr F<Hex<uint8_t>> link_speed_supported{"LinkSpeedSupported", 288, 4, bit(14),
                                                        Nature::hardware};
  static constexpr F<PortState> port_state{"PortState", 292, 4, bit(15), Nature::hardware};
  static constexpr F<uint8_t> port_physical_state{"PortPhysicalState", 296, 4, bit(16),
                                                  Nature::hardware};
  static constexpr F<uint8_t> link_down_default_state{"LinkDownDefaultState", 300, 4, bit(17)};
  static constexpr F<uint8_t> mkey_protect_bits{"M_KeyProtectBits", 304, 2, bit(18)};
  static constexpr F<uint8_t> lmc{"LMC", 309, 3, bit(20)};
  static constexpr F<Hex<uint8_t>> link_speed_active{"LinkSpeedActive", 312, 4, bit(21),
                                                     Nature::hardware};
  static constexpr F<Hex<uint8_t>> link_speed_enabled{"LinkSpeedEnabled", 316, 4, bit(22)};
  static constexpr F<Mtu> neighbor_mtu{"NeighborMTU", 320, 4, bit(23)};
  static constexpr F<uint8_t> master_sm_sl{"MasterSMSL", 324, 4, bit(24)};
  static constexpr F<uint8_t> vl_cap{"VLCap", 328, 4, bit(25), Nature::hardware};
  static constexpr F<uint8_t> init_type{"InitType", 332, 4, bit(26), Nature::transient};
  static constexpr F<uint8_t> vl_high_limit{"VLHighLimit", 336, 8, bit(27)};
  static constexpr F<uint8_t> vl_arbitration_high_cap{"VLArbitrationHighCap", 344, 8, bit(28),
                                                      Nature::hardware};
  static constexpr F<uint8_t> vl_arbitration_low_cap{"VLArbitrationLowCap", 352, 8, bit(29),
                                                     Nature::hardware};
  static constexpr F<uint8_t> init_type_reply{"InitTypeReply", 360, 4, bit(30), Nature::transient};
  static constexpr F<Mtu> mtu_cap{"MTUCap", 364, 4, bit(31), Nature::hardware};
  static constexpr F<uint8_t> vl_stall_count{"VLStallCount", 368, 3, bit(32)};
  static constexpr F<uint8_t> hoq_life{"HOQLife", 371, 5, bit(33)};
  static constexpr F<uint8_t> operational_vls{"OperationalVLs", 376, 4, bit(34)};
  static constexpr F<bool> partition_enforcement_inbound{"PartitionEnforcementInbound", 380, 1,
                                                         bit(35)};
  static constexpr F<bool> partition_enforcement_outbound{"PartitionEnforcementOutbound", 381, 1,
                                                          bit(36)};
  static constexpr F<bool> filter_raw_inbound{"FilterRawInbound", 382, 1, bit(37)};
  static constexpr F<bool> filter_raw_outbound{"FilterRawOutbound", 383, 1, bit(38)};
  static constexpr F<uint16_t> mkey_violations{"M_KeyViolations", 384, 16, bit(39),
                                               Nature::transient};
  static constexpr F<uint16_t> pkey_violations{"P_KeyViolations", 400, 16, bit(40),
                                               Nature::transient};
  static constexpr F<uint16_t> qkey_violations{"Q_KeyViolations", 416, 16, bit(41),
                                               Nature::transient};
  static constexpr F<uint8_t> guid_cap{"GUIDCap", 432, 8, bit(42), Nature::hardware};
  static constexpr F<bool> client_reregister{"ClientReregister", 440, 1, bit(43),
                                             Nature::transient};
  static constexpr F<uint8_t> multicast_pkey_trap_suppression{"MulticastP_KeyTrapSuppression", 441,
                                                              2, bit(44)};
  static constexpr F<uint8_t> subnet_timeout{"SubnetTimeout", 443, 5, bit(45)};
  static constexpr F<uint8_t> resp_time_value{"RespTimeValue", 451, 5, bit(47), Nature::hardware};
  static constexpr F<uint8_t> local_phy_errors{"LocalPhyErrors", 456, 4, bit(48)};
  static constexpr F<uint8_t> overrun_errors{"OverrunErrors", 460, 4, bit(49)};
  static constexpr F<uint16_t> max_credit_hint{"MaxCreditHint", 464, 16, bit(50), Nature::hardware};
  static constexpr F<uint32_t> link_round_trip_latency{"LinkRoundTripLatency", 488, 24, bit(52),
                                                       Nature::transient};
  static constexpr F<Hex<uint16_t>> capability_mask2{"CapabilityMask2", 512, 16, bit(53),
                                                     Nature::hardware};
  static constexpr F<Hex<uint8_t>> link_speed_ext_active{"LinkSpeedExtActive", 528, 4, bit(54),
                                                         Nature::hardware};
  static constexpr F<Hex<uint8_t>> link_speed_ext_supported{"LinkSpeedExtSupported", 532, 4,
                                                            bit(55), Nature::hardware};
  static constexpr F<Hex<uint8_t>> link_speed_ext_enabled{"LinkSpeedExtEnabled", 539, 5, bit(57)};
  // XDR took a byte that was reserved. No public source gives these a mask bit.
  static constexpr F<Hex<uint8_t>> link_speed_ext_active2{"LinkSpeedExtActive2", 481, 2, no_mask,
                                                          Nature::hardware};
  static constexpr F<Hex<uint8_t>> link_speed_ext_supported2{"LinkSpeedExtSupported2", 483, 2,
                                                             no_mask, Nature::hardware};
  static constexpr F<Hex<uint8_t>> link_speed_ext_enabled2{"LinkSpeedExtEnabled2", 485, 3, no_mask};

  static const Layout layout;
  // Options: leave the legacy speed fields of a faster link as the port gave them.
  static constexpr uint8_t true_speeds = 0x80;
  // Attribute modifier: a capability mask matches any port that has all its bits.
  static constexpr uint32_t match_capabilities = 0x8000'0000;
};

struct LinkRecord : Record<LinkRecord, 6> {
  static constexpr F<Lid> from_lid{"FromLID", 0, 16, bit(0)};
  static constexpr F<uint8_t> from_port{"FromPort", 16, 8, bit(1), Nature::hardware};
  static constexpr F<uint8_t> to_port{"ToPort", 24, 8, bit(2), Nature::hardware};
  static constexpr F<Lid> to_lid{"ToLID", 32, 16, bit(3)};

  static const Layout layout;
};

struct SwitchInfoRecord : Record<SwitchInfoRecord, 24> {
  static constexpr F<Lid> lid{"LID", 0, 16, bit(0)};
  static constexpr F<uint16_t> linear_fdb_cap{"LinearFDBCap", 32, 16, bit(2), Nature::hardware};
  static constexpr F<uint16_t> random_fdb_cap{"RandomFDBCap", 48, 16, bit(3), Nature::hardware};
  static constexpr F<uint16_t> multicast_fdb_cap{"MulticastFDBCap", 64, 16, bit(4),
                                                 Nature::hardware};
  static constexpr F<Lid> linear_fdb_top{"LinearFDBTop", 80, 16, bit(5), Nature::transient};
  static constexpr F<uint8_t> default_port{"DefaultPort", 96, 8, bit(6)};
  static constexpr F<uint8_t> default_multicast_primary_port{"DefaultMulticastPrimaryPort", 104, 8,
                                                             bit(7)};
  static constexpr F<uint8_t> default_multicast_not_primary_port{"DefaultMulticastNotPrimaryPort",
                                                                 112, 8, bit(8)};
  static constexpr F<uint8_t> life_time_value{"LifeTimeValue", 120, 5, bit(9)};
  static constexpr F<bool> port_state_change{"PortStateChange", 125, 1, bit(10), Nature::transient};
  static constexpr F<uint8_t> optimized_mapping{"OptimizedMapping", 126, 2, bit(11),
                                                Nature::hardware};
  static constexpr F<uint16_t> lids_per_port{"LidsPerPort", 128, 16, bit(12), Nature::hardware};
  static constexpr F<uint16_t> partition_enforcement_cap{"PartitionEnforcementCap", 144, 16,
                                                         bit(13), Nature::hardware};
  static constexpr F<bool> inbound_enforcement_cap{"InboundEnforcementCap", 160, 1, bit(14),
                                                   Nature::hardware};
  static constexpr F<bool> outbound_enforcement_cap{"OutboundEnforcementCap", 161, 1, bit(15),
                                                    Nature::hardware};
  static constexpr F<bool> filter_raw_inbound_cap{"FilterRawInboundCap", 162, 1, bit(16),
                                                  Nature::hardware};
  static constexpr F<bool> filter_raw_outbound_cap{"FilterRawOutboundCap", 163, 1, bit(17),
                                                   Nature::hardware};
  static constexpr F<bool> enhanced_port0{"EnhancedPort0", 164, 1, bit(18), Nature::hardware};
  static constexpr F<Lid> multicast_fdb_top{"MulticastFDBTop", 176, 16, no_mask, Nature::transient};

  static const Layout layout;
};

struct SmInfoRecord : Record<SmInfoRecord, 25> {
  static constexpr F<Lid> lid{"LID", 0, 16, bit(0)};
  static constexpr F<Guid> guid{"GUID", 32, 64, bit(2), Nature::hardware};
  static constexpr F<Hex<uint64_t>> sm_key{"SM_Key", 96, 64, bit(3), Nature::secret};
  static constexpr F<uint32_t> act_count{"ActCount", 160, 32, bit(4), Nature::transient};
  static constexpr F<uint8_t> priority{"Priority", 192, 4, bit(5)};
  static constexpr F<SmState> state{"State", 196, 4, bit(6)};

  static const Layout layout;
};

}  // namespace ibconform
