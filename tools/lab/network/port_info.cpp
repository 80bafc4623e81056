#include "tools/lab/network/port_info.h"

#include <algorithm>

#include "harness/wire/link.h"
#include "tools/lab/model/blueprint.h"

namespace ibconform::lab {
namespace {

// Traps, SL mapping and a system image GUID.
constexpr uint32_t basic_capabilities = 0x848;
// Communication management, notice of capability changes and client reregistration.
constexpr uint32_t adapter_capabilities = 0x2410000;
constexpr uint32_t extended_speeds = 0x4000;
constexpr uint32_t second_mask = 0x8000;
constexpr uint32_t has_multicast_fdb_top = 0x4000'0000;

struct SpeedCodes {
  uint32_t basic;
  uint32_t extended;
  unsigned lane_megabits;
};

SpeedCodes codes_of(Speed speed) {
  // XDR has fields of its own, and leaves LinkSpeedExtActive at zero.
  constexpr SpeedCodes codes[] = {{1, 0, 2500},  {2, 0, 5000},  {4, 0, 10000},  {4, 1, 14000},
                                  {4, 2, 25000}, {4, 4, 50000}, {4, 8, 100000}, {4, 0, 200000}};
  return codes[raw(speed) - raw(Speed::sdr)];
}

uint32_t with_all_below(uint32_t code) { return code == 0 ? 0 : code * 2 - 1; }

// By our own table, as libibmad knows XDR only in recent releases.
void set_record_field(uint8_t* info, const Field& field, uint64_t value) {
  write_bits({info, IB_SMP_DATA_SIZE}, field.offset - PortInfoRecord::mkey.offset, field.width,
             value);
}

// Port 0 of a switch holds the capabilities of all its ports.
Speed fastest_served_by(const RecordedNode& node, const RecordedPort& end_port) {
  if (!node.is_switch()) return end_port.speed;
  return std::ranges::max_element(node.ports, {}, &RecordedPort::speed)->speed;
}

uint32_t second_capabilities(Speed fastest) {
  using namespace port_capability2;
  return width_2x | hdr | (fastest >= Speed::ndr ? ndr : 0) |
         (fastest >= Speed::xdr ? extended_speeds2 | xdr : 0);
}

// Zero changes nothing, and `all` stands for what the port supports. The link itself stays as it
// is.
void copy_enabled(const uint8_t* from, uint8_t* to, MAD_FIELDS enabled, MAD_FIELDS supported,
                  uint32_t all) {
  const uint32_t value = get(from, enabled);
  if (value != 0) set(to, enabled, value == all ? get(to, supported) : value);
}

}  // namespace

std::array<uint8_t, IB_SMP_DATA_SIZE> initial_port_info(const Inventory& fabric,
                                                        const RecordedNode& node,
                                                        const RecordedPort& own) {
  const uint8_t vl_cap = own.settings.values[PortInfoRecord::vl_cap];
  std::array<uint8_t, IB_SMP_DATA_SIZE> result{};
  uint8_t* info = result.data();
  set(info, IB_PORT_LINK_DOWN_DEF_F, physical_polling);
  set(info, IB_PORT_MTU_CAP_F, raw(own.mtu));
  set(info, IB_PORT_NEIGHBOR_MTU_F,
      raw(own.peer ? std::min(own.mtu, fabric.at(*own.peer).mtu) : own.mtu));
  set(info, IB_PORT_VL_CAP_F, vl_cap);
  set(info, IB_PORT_OPER_VLS_F, vl_cap);
  set(info, IB_PORT_VL_ARBITRATION_HIGH_CAP_F, arbitration_entries);
  set(info, IB_PORT_VL_ARBITRATION_LOW_CAP_F, arbitration_entries);
  if (!node.is_end_port(own.number)) return result;

  const bool is_switch = node.is_switch();
  uint32_t capabilities = basic_capabilities | (is_switch ? 0 : adapter_capabilities);
  if (is_switch || own.speed >= Speed::fdr) capabilities |= extended_speeds;
  if (is_switch || own.speed >= Speed::hdr || own.width == Width::x2) {
    capabilities |= second_mask;
    set(info, IB_PORT_CAPMASK2_F, second_capabilities(fastest_served_by(node, own)));
  }
  if ((own.settings.values[PortInfoRecord::capability_mask2] & port_capability2::virtualization) !=
      0) {
    capabilities |= second_mask;
    set(info, IB_PORT_CAPMASK2_F, get(info, IB_PORT_CAPMASK2_F) | port_capability2::virtualization);
  }
  capabilities |= own.settings.values[PortInfoRecord::capability_mask] & has_multicast_fdb_top;
  set(info, IB_PORT_CAPMASK_F, capabilities);
  set64(info, IB_PORT_GID_PREFIX_F, 0xfe80000000000000);
  set(info, IB_PORT_LID_F, raw(own.lid));
  set(info, IB_PORT_LMC_F, own.lmc);
  const uint8_t guid_cap = own.settings.values[PortInfoRecord::guid_cap];
  set(info, IB_PORT_GUID_CAP_F, guid_cap != 0 ? guid_cap : is_switch ? 1 : 32);
  set(info, IB_PORT_RESP_TIME_VAL_F, 16);
  // A one-lane port has had trouble, so that these fields are not zero on every port.
  if (!is_switch && own.width == Width::x1) {
    for (const MAD_FIELDS field : {IB_PORT_DIAG_F, IB_PORT_INIT_TYPE_F, IB_PORT_MKEY_VIOL_F,
                                   IB_PORT_PKEY_VIOL_F, IB_PORT_QKEY_VIOL_F}) {
      set(info, field, 2);
    }
  }
  return result;
}

void set_link_fields(uint8_t* info, LinkMode best, LinkMode active) {
  uint32_t widths = raw(Width::x1) | raw(best.width) | raw(active.width);
  if (lanes(best.width) > 4) widths |= raw(Width::x4);
  set(info, IB_PORT_LINK_WIDTH_SUPPORTED_F, widths);
  set(info, IB_PORT_LINK_WIDTH_ENABLED_F, widths);
  set(info, IB_PORT_LINK_WIDTH_ACTIVE_F, raw(active.width));
  const SpeedCodes most = codes_of(std::min(best.speed, Speed::ndr));
  set(info, IB_PORT_LINK_SPEED_SUPPORTED_F, with_all_below(most.basic));
  set(info, IB_PORT_LINK_SPEED_ENABLED_F, with_all_below(most.basic));
  set(info, IB_PORT_LINK_SPEED_ACTIVE_F, codes_of(active.speed).basic);
  set(info, IB_PORT_LINK_SPEED_EXT_SUPPORTED_F, with_all_below(most.extended));
  set(info, IB_PORT_LINK_SPEED_EXT_ENABLED_F, with_all_below(most.extended));
  set(info, IB_PORT_LINK_SPEED_EXT_ACTIVE_F, codes_of(active.speed).extended);
  set_record_field(info, PortInfoRecord::link_speed_ext_supported2,
                   best.speed == Speed::xdr ? 1 : 0);
  set_record_field(info, PortInfoRecord::link_speed_ext_enabled2, best.speed == Speed::xdr ? 1 : 0);
  set_record_field(info, PortInfoRecord::link_speed_ext_active2,
                   active.speed == Speed::xdr ? 1 : 0);
}

void set_described_fields(uint8_t* info, const RecordedPort& port) {
  using Info = PortInfoRecord;
  const Info& described = port.settings.values;
  set(info, IB_PORT_MAX_CREDIT_HINT_F, described[Info::max_credit_hint]);
  set(info, IB_PORT_LINK_ROUND_TRIP_F, described[Info::link_round_trip_latency]);
  set(info, IB_PORT_FILTER_RAW_INB_F, described[Info::filter_raw_inbound] ? 1 : 0);
  set(info, IB_PORT_FILTER_RAW_OUTB_F, described[Info::filter_raw_outbound] ? 1 : 0);
  constexpr uint8_t only_sdr = 1;
  if (described[Info::link_speed_supported] != only_sdr || codes_of(port.speed).extended == 0)
    return;
  set(info, IB_PORT_LINK_SPEED_SUPPORTED_F, only_sdr);
  set(info, IB_PORT_LINK_SPEED_ENABLED_F, only_sdr);
  // No record keeps this one. On a real NDR adapter it is zero.
  set(info, IB_PORT_LINK_SPEED_ACTIVE_F, described[Info::link_speed_active]);
}

void set_described_fields(uint8_t* switch_info, const RecordedNode& node) {
  const SwitchInfoRecord& described = node.switch_settings.values;
  set(switch_info, IB_SW_RANDOM_FDB_CAP_F, described[SwitchInfoRecord::random_fdb_cap]);
  set(switch_info, IB_SW_LIDS_PER_PORT_F, described[SwitchInfoRecord::lids_per_port]);
  if (const auto capacity = node.switch_settings.get(SwitchInfoRecord::multicast_fdb_cap)) {
    set(switch_info, IB_SW_MCAST_FDB_CAP_F, *capacity);
  }
  if (const uint32_t capacity = described[SwitchInfoRecord::partition_enforcement_cap]) {
    set(switch_info, IB_SW_PARTITION_ENFORCE_CAP_F,
        std::min(capacity, get(switch_info, IB_SW_PARTITION_ENFORCE_CAP_F)));
  }
  if (const auto optimized = node.switch_settings.get(SwitchInfoRecord::optimized_mapping)) {
    set(switch_info, IB_SW_OPT_SLTOVL_MAPPING_F, *optimized);
  }
}

void clear_reserved_on_base_port0(uint8_t* info) {
  for (const Field* field : fields_reserved_on_base_port0()) set_record_field(info, *field, 0);
}

void set_fdr10_fields(uint8_t* extended_info, bool is_fdr10) {
  for (const MAD_FIELDS field :
       {IB_MLNX_EXT_PORT_LINK_SPEED_SUPPORTED_F, IB_MLNX_EXT_PORT_LINK_SPEED_ENABLED_F,
        IB_MLNX_EXT_PORT_LINK_SPEED_ACTIVE_F}) {
    set(extended_info, field, is_fdr10 ? 1 : 0);
  }
}

void copy_writable_fields(const uint8_t* from, uint8_t* to, bool is_end_port) {
  for (const MAD_FIELDS field :
       {IB_PORT_NEIGHBOR_MTU_F, IB_PORT_VL_HIGH_LIMIT_F, IB_PORT_VL_STALL_COUNT_F,
        IB_PORT_HOQ_LIFE_F, IB_PORT_PART_EN_INB_F, IB_PORT_PART_EN_OUTB_F, IB_PORT_FILTER_RAW_INB_F,
        IB_PORT_FILTER_RAW_OUTB_F, IB_PORT_LOCAL_PHYS_ERR_F, IB_PORT_OVERRUN_ERR_F}) {
    set(to, field, get(from, field));
  }
  // Zero leaves these as they are.
  for (const MAD_FIELDS field : {IB_PORT_LINK_DOWN_DEF_F, IB_PORT_OPER_VLS_F}) {
    if (const uint32_t value = get(from, field); value != 0) set(to, field, value);
  }
  copy_enabled(from, to, IB_PORT_LINK_WIDTH_ENABLED_F, IB_PORT_LINK_WIDTH_SUPPORTED_F, 255);
  copy_enabled(from, to, IB_PORT_LINK_SPEED_ENABLED_F, IB_PORT_LINK_SPEED_SUPPORTED_F, 15);
  copy_enabled(from, to, IB_PORT_LINK_SPEED_EXT_ENABLED_F, IB_PORT_LINK_SPEED_EXT_SUPPORTED_F, 31);
  if (!is_end_port) return;
  for (const MAD_FIELDS field : {IB_PORT_MKEY_F, IB_PORT_GID_PREFIX_F}) {
    set64(to, field, get64(from, field));
  }
  for (const MAD_FIELDS field :
       {IB_PORT_LID_F, IB_PORT_LMC_F, IB_PORT_SMLID_F, IB_PORT_SMSL_F, IB_PORT_MKEY_LEASE_F,
        IB_PORT_MKEY_PROT_BITS_F, IB_PORT_SUBN_TIMEOUT_F}) {
    set(to, field, get(from, field));
  }
}

void change_a_setting(uint8_t* info, bool is_end_port, uint64_t choice) {
  using Info = PortInfoRecord;
  std::vector<const Field*> fields{&Info::link_width_enabled,
                                   &Info::link_speed_enabled,
                                   &Info::link_speed_ext_enabled,
                                   &Info::link_down_default_state,
                                   &Info::neighbor_mtu,
                                   &Info::operational_vls,
                                   &Info::vl_high_limit,
                                   &Info::vl_stall_count,
                                   &Info::hoq_life,
                                   &Info::partition_enforcement_inbound,
                                   &Info::partition_enforcement_outbound,
                                   &Info::local_phy_errors,
                                   &Info::overrun_errors};
  if (is_end_port) {
    fields.insert(fields.end(),
                  {&Info::gid_prefix, &Info::master_sm_lid, &Info::master_sm_sl,
                   &Info::mkey_lease_period, &Info::mkey_protect_bits, &Info::subnet_timeout});
  }
  const Field& field = *fields[choice % fields.size()];
  const uint64_t value =
      read_bits({info, IB_SMP_DATA_SIZE}, field.offset - Info::mkey.offset, field.width);
  set_record_field(info, field,
                   value > 1 || (value == 1 && field.width == 1) ? value - 1 : value + 1);
}

unsigned gigabits(LinkMode link) {
  return lanes(link.width) * codes_of(link.speed).lane_megabits / 1000;
}

}  // namespace ibconform::lab
