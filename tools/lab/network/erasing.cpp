#include "tools/lab/network/erasing.h"

#include <algorithm>

#include "tools/lab/model/blueprint.h"

namespace ibconform::lab {
namespace {

Packet set_at_home(uint16_t attribute, uint32_t modifier, const Bytes& data) {
  Packet packet;
  packet.resize(mad_size);
  packet.header() = {.base_version = UMAD_BASE_VERSION,
                     .mgmt_class = UMAD_CLASS_SUBN_DIRECTED_ROUTE,
                     .class_version = 1,
                     .method = UMAD_METHOD_SET,
                     .attr_id = htobe16(attribute),
                     .attr_mod = htobe32(modifier)};
  packet.smp().dr_slid = packet.smp().dr_dlid = UINT16_MAX;
  std::ranges::copy(data, packet.smp().data);
  return packet;
}

void add_forwarding(std::vector<Packet>& smps, unsigned ports) {
  constexpr unsigned linear_blocks = 768;
  constexpr unsigned multicast_blocks = 32;
  smps.push_back(set_at_home(UMAD_SM_ATTR_SWITCH_INFO, 0, {}));
  for (unsigned block = 0; block < linear_blocks; ++block) {
    smps.push_back(set_at_home(UMAD_SM_ATTR_LINEAR_FT, block, Bytes(UMAD_LEN_SMP_DATA, 0xff)));
  }
  for (unsigned position = 0; position <= ports / 16; ++position) {
    for (unsigned block = 0; block < multicast_blocks; ++block) {
      smps.push_back(set_at_home(UMAD_SM_ATTR_MCAST_FT, position << 28 | block, {}));
    }
  }
  for (unsigned port = 1; port <= ports; ++port) {
    smps.push_back(set_at_home(UMAD_SM_ATTR_PKEY_TABLE, port << 16, {0xff, 0xff}));
    smps.push_back(set_at_home(UMAD_SM_ATTR_PKEY_TABLE, port << 16 | 1, {}));
  }
}

void add_lanes(std::vector<Packet>& smps, unsigned ports) {
  const Bytes lane_of_each_sl{0x01, 0x23, 0x45, 0x67, 0x89, 0xab, 0xcd, 0xe7};
  Bytes low;
  Bytes high;
  for (uint8_t lane = 0; lane < arbitration_entries; ++lane) {
    low.insert(low.end(), {lane, static_cast<uint8_t>(lane == 0 ? 0 : 4)});
    high.insert(high.end(), {lane, static_cast<uint8_t>(lane == 0 ? 4 : 0)});
  }
  for (unsigned out = 0; out <= ports; ++out) {
    smps.push_back(set_at_home(UMAD_SM_ATTR_VL_ARB_TABLE, 1 << 16 | out, low));
    smps.push_back(set_at_home(UMAD_SM_ATTR_VL_ARB_TABLE, 3 << 16 | out, high));
    for (unsigned in = 0; in <= ports; ++in) {
      smps.push_back(set_at_home(UMAD_SM_ATTR_SLVL_TABLE, in << 8 | out, lane_of_each_sl));
    }
  }
}

}  // namespace

std::vector<Packet> erasing_smps(const RecordedNode& node) {
  std::vector<Packet> smps;
  if (node.is_switch()) add_forwarding(smps, node.port_count);
  add_lanes(smps, node.is_switch() ? node.port_count : 0);
  return smps;
}

}  // namespace ibconform::lab
