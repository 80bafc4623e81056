#include "harness/wire/records.h"

namespace ibconform {

// Each layout: name, attribute id, size, fields, and those of them that identify a record.

const Layout NodeRecord::layout{
    "NodeRecord",
    0x11,
    size,
    {&lid, &base_version, &class_version, &node_type, &num_ports, &system_image_guid, &node_guid,
     &port_guid, &partition_cap, &device_id, &revision, &local_port_num, &vendor_id, &description},
    {&lid}};

const Layout PortInfoRecord::layout{"PortInfoRecord",
                                    0x12,
                                    size,
                                    {&lid,
                                     &port_num,
                                     &options,
                                     &mkey,
                                     &gid_prefix,
                                     &base_lid,
                                     &master_sm_lid,
                                     &capability_mask,
                                     &diag_code,
                                     &mkey_lease_period,
                                     &local_port_num,
                                     &link_width_enabled,
                                     &link_width_supported,
                                     &link_width_active,
                                     &link_speed_supported,
                                     &port_state,
                                     &port_physical_state,
                                     &link_down_default_state,
                                     &mkey_protect_bits,
                                     &lmc,
                                     &link_speed_active,
                                     &link_speed_enabled,
                                     &neighbor_mtu,
                                     &master_sm_sl,
                                     &vl_cap,
                                     &init_type,
                                     &vl_high_limit,
                                     &vl_arbitration_high_cap,
                                     &vl_arbitration_low_cap,
                                     &init_type_reply,
                                     &mtu_cap,
                                     &vl_stall_count,
                                     &hoq_life,
                                     &operational_vls,
                                     &partition_enforcement_inbound,
                                     &partition_enforcement_outbound,
                                     &filter_raw_inbound,
                                     &filter_raw_outbound,
                                     &mkey_violations,
                                     &pkey_violations,
                                     &qkey_violations,
                                     &guid_cap,
                                     &client_reregister,
                                     &multicast_pkey_trap_suppression,
                                     &subnet_timeout,
                                     &resp_time_value,
                                     &local_phy_errors,
                                     &overrun_errors,
                                     &max_credit_hint,
                                     &link_round_trip_latency,
                                     &capability_mask2,
                                     &link_speed_ext_active,
                                     &link_speed_ext_supported,
                                     &link_speed_ext_enabled,
                                     &link_speed_ext_active2,
                                     &link_speed_ext_supported2,
                                     &link_speed_ext_enabled2},
                                    {&lid, &port_num}};

const Layout LinkRecord::layout{
    "LinkRecord", 0x20, size, {&from_lid, &from_port, &to_port, &to_lid}, {&from_lid, &from_port}};

const Layout SwitchInfoRecord::layout{
    "SwitchInfoRecord",
    0x14,
    size,
    {&lid, &linear_fdb_cap, &random_fdb_cap, &multicast_fdb_cap, &linear_fdb_top, &default_port,
     &default_multicast_primary_port, &default_multicast_not_primary_port, &life_time_value,
     &port_state_change, &optimized_mapping, &lids_per_port, &partition_enforcement_cap,
     &inbound_enforcement_cap, &outbound_enforcement_cap, &filter_raw_inbound_cap,
     &filter_raw_outbound_cap, &enhanced_port0, &multicast_fdb_top},
    {&lid}};

const Layout SmInfoRecord::layout{
    "SMInfoRecord", 0x18, size, {&lid, &guid, &sm_key, &act_count, &priority, &state}, {&lid}};

const Layout PKeyTableRecord::layout{"PKeyTableRecord",
                                     0x33,
                                     size,
                                     {&lid, &block_num, &port_num, &pkeys},
                                     {&lid, &port_num, &block_num}};

const Layout GuidInfoRecord::layout{
    "GUIDInfoRecord",
    0x30,
    size,
    {&lid, &block_num, &guid0, &guid1, &guid2, &guid3, &guid4, &guid5, &guid6, &guid7},
    {&lid, &block_num}};

const Layout LinearForwardingRecord::layout{
    "LFTRecord", 0x15, size, {&lid, &block_num, &ports}, {&lid, &block_num}};

const Layout MulticastForwardingRecord::layout{"MFTRecord",
                                               0x17,
                                               size,
                                               {&lid, &position, &block_num, &port_masks},
                                               {&lid, &position, &block_num}};

const Layout SlToVlRecord::layout{"SLtoVLRecord",
                                  0x13,
                                  size,
                                  {&lid, &input_port, &output_port, &vls},
                                  {&lid, &input_port, &output_port}};

const Layout VlArbitrationRecord::layout{"VLArbRecord",
                                         0x36,
                                         size,
                                         {&lid, &output_port, &block_num, &entries},
                                         {&lid, &output_port, &block_num}};

const Layout PathRecord::layout{
    "PathRecord",
    0x35,
    size,
    {&service_id,        &dgid,      &sgid,         &dlid,       &slid,          &raw_traffic,
     &flow_label,        &hop_limit, &tclass,       &reversible, &numb_path,     &pkey,
     &qos_class,         &sl,        &mtu_selector, &mtu,        &rate_selector, &rate,
     &lifetime_selector, &lifetime,  &preference},
    {&slid, &dlid, &pkey}};

const Layout MultiPathRecord::layout{"MultiPathRecord",
                                     0x3a,
                                     size,
                                     {&raw_traffic,
                                      &flow_label,
                                      &hop_limit,
                                      &tclass,
                                      &reversible,
                                      &numb_path,
                                      &pkey,
                                      &qos_class,
                                      &sl,
                                      &mtu_selector,
                                      &mtu,
                                      &rate_selector,
                                      &rate,
                                      &lifetime_selector,
                                      &lifetime,
                                      &service_id_high,
                                      &independence_selector,
                                      &sgid_count,
                                      &dgid_count,
                                      &service_id_low},
                                     {}};

const Layout McMemberRecord::layout{
    "MCMemberRecord",
    0x38,
    size,
    {&mgid, &port_gid, &qkey, &mlid, &mtu_selector, &mtu, &tclass, &pkey, &rate_selector, &rate,
     &lifetime_selector, &lifetime, &sl, &flow_label, &hop_limit, &scope, &join_state, &proxy_join},
    {&mgid, &port_gid}};

const Layout ServiceRecord::layout{
    "ServiceRecord",
    0x31,
    size,
    {&service_id, &service_gid, &service_pkey, &lease,    &service_key, &name,
     &data8_0,    &data8_1,     &data8_2,      &data8_3,  &data8_4,     &data8_5,
     &data8_6,    &data8_7,     &data8_8,      &data8_9,  &data8_10,    &data8_11,
     &data8_12,   &data8_13,    &data8_14,     &data8_15, &data16_0,    &data16_1,
     &data16_2,   &data16_3,    &data16_4,     &data16_5, &data16_6,    &data16_7,
     &data32_0,   &data32_1,    &data32_2,     &data32_3, &data64_0,    &data64_1},
    {&service_id, &service_gid, &service_pkey}};

const Layout InformInfo::layout{"InformInfo",
                                0x03,
                                size,
                                {&gid, &lid_range_begin, &lid_range_end, &is_generic, &subscribe,
                                 &type, &trap_number, &qpn, &resp_time_value, &producer_type},
                                {}};

const Layout InformInfoRecord::layout{
    "InformInfoRecord",
    0xf3,
    size,
    {&subscriber_gid, &enumeration, &gid, &lid_range_begin, &lid_range_end, &is_generic, &subscribe,
     &type, &trap_number, &qpn, &resp_time_value, &producer_type},
    {&subscriber_gid, &enumeration, &gid, &lid_range_begin, &lid_range_end, &is_generic, &type,
     &trap_number, &qpn, &resp_time_value, &producer_type}};

const Layout ClassPortInfo::layout{
    "ClassPortInfo",
    0x01,
    size,
    {&base_version, &class_version, &capability_mask, &capability_mask2, &resp_time_value,
     &redirect_gid, &redirect_lid, &redirect_pkey, &redirect_qp},
    {}};

const Layout Notice::layout{"Notice",
                            0x02,
                            size,
                            {&is_generic, &type, &producer_type, &trap_number, &issuer_lid, &toggle,
                             &count, &subject_gid, &issuer_gid},
                            {}};

std::span<const Layout* const> all_layouts() {
  static constexpr std::array layouts = {&NodeRecord::layout,
                                         &PortInfoRecord::layout,
                                         &LinkRecord::layout,
                                         &SwitchInfoRecord::layout,
                                         &SmInfoRecord::layout,
                                         &PKeyTableRecord::layout,
                                         &GuidInfoRecord::layout,
                                         &LinearForwardingRecord::layout,
                                         &MulticastForwardingRecord::layout,
                                         &SlToVlRecord::layout,
                                         &VlArbitrationRecord::layout,
                                         &PathRecord::layout,
                                         &MultiPathRecord::layout,
                                         &McMemberRecord::layout,
                                         &ServiceRecord::layout,
                                         &InformInfo::layout,
                                         &InformInfoRecord::layout,
                                         &ClassPortInfo::layout,
                                         &Notice::layout};
  return layouts;
}

const Layout* layout_of(uint16_t attribute) {
  const auto found = std::ranges::find(all_layouts(), attribute, &Layout::attribute);
  return found == all_layouts().end() ? nullptr : *found;
}

}  // namespace ibconform
