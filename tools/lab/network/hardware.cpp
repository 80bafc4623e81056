#include "tools/lab/network/hardware.h"

#include <algorithm>
#include <cstring>

#include "harness/wire/link.h"
#include "tools/lab/network/port_info.h"

namespace ibconform::lab {
namespace {

constexpr unsigned adapter_pkeys = 128;
constexpr unsigned switch_pkeys = 8;
constexpr unsigned pkeys_per_block = 32;
constexpr unsigned guids_per_block = 8;
constexpr uint16_t full_member = 0x8000;
constexpr unsigned lid_limit = 0xc000;
constexpr uint16_t mellanox_port_info = 0xff90;

bool is_enhanced_port0(const RecordedNode& node, PortAddress port) {
  return port.port == 0 && node.switch_settings.values[SwitchInfoRecord::enhanced_port0];
}

// The base port 0 of an older switch says that it is Active.
bool is_stateless(const RecordedNode& node, PortAddress port) {
  return port.port == 0 && !is_enhanced_port0(node, port) &&
         node.port(0)->state != ibconform::PortState::active;
}

// From Init to Armed, and from there to Active.
uint32_t state_after_set(uint32_t state, uint32_t wanted) {
  return wanted == state + 1 && wanted <= port_active ? wanted : state;
}

}  // namespace

Hardware::Hardware(Inventory fabric) : fabric_(std::move(fabric)), by_lid_(lid_limit) {
  for (const RecordedNode& node : fabric_.nodes) {
    nodes_[node.guid] = {&node, node.description.value_or(""), node.system_guid,
                         std::vector<PortState>(node.port_count + 1)};
    for (const RecordedPort& port : node.ports) power_on(node, port);
  }
  find_islands();
}

void Hardware::power_on(const RecordedNode& node, const RecordedPort& recorded) {
  const PortAddress port{node.guid, recorded.number};
  PortState& own = state(port);
  own = {&recorded, initial_port_info(fabric_, node, recorded), recorded.link()};
  if (node.is_end_port(port.port)) {
    // An SM leaves a key at the index where it finds it.
    for (const PKey key : recorded.pkeys.value_or(std::vector<PKey>{}))
      own.pkeys.push_back(raw(key));
    if (own.pkeys.empty()) {
      own.pkeys.resize(node.is_switch() ? switch_pkeys : adapter_pkeys);
      own.pkeys[0] = 0xffff;
    } else if (const size_t capacity = node.settings.values[NodeRecord::partition_cap];
               capacity > own.pkeys.size()) {
      own.pkeys.resize(capacity);
    }
    own.pkeys.resize(std::min(own.pkeys.size(), max_pkeys));
    index_lids(port, true);
  }
  show_link(port);
}

void Hardware::show_link(PortAddress port) {
  const RecordedPort& cabling = at(port);
  uint8_t* info = state(port).info.data();
  // A port supports any link that it is given, for as long as it has it.
  const LinkMode link = cabling.link();
  LinkMode best = state(port).best;
  if (lanes(link.width) > lanes(best.width)) best.width = link.width;
  best.speed = std::max(best.speed, link.speed);
  set_link_fields(info, best, link);
  set_described_fields(info, cabling);
  const bool up = cabling.peer || port.port == 0;
  set(info, IB_PORT_STATE_F, port.port == 0 ? port_active : up ? port_initialize : port_down);
  set(info, IB_PORT_PHYS_STATE_F, up ? physical_link_up : physical_polling);
}

void Hardware::index_lids(PortAddress port, bool present) {
  const unsigned base = lid(port);
  const unsigned count = 1U << lmc(port);
  for (unsigned each = base; base != 0 && each < std::min(base + count, lid_limit); ++each) {
    std::erase(by_lid_[each], port);
    if (present) by_lid_[each].insert(by_lid_[each].begin(), port);
  }
}

void Hardware::find_islands() {
  for (auto& [guid, node] : nodes_) node.island.reset();
  for (const RecordedNode& start : fabric_.nodes) {
    for (std::vector<Guid> open{start.guid}; !open.empty();) {
      NodeState& node = nodes_.at(open.back());
      open.pop_back();
      if (node.island || !node.recorded->is_switch()) continue;
      node.island = start.guid;
      for (const RecordedPort& port : node.recorded->ports) {
        if (port.peer) open.push_back(port.peer->node);
      }
    }
  }
}

void Hardware::connect(PortAddress one, PortAddress other, LinkMode link) {
  fabric_.connect(one, other, link);
  for (const PortAddress end : {one, other}) show_link(end);
  if (owner(one).is_switch() && owner(other).is_switch()) find_islands();
}

void Hardware::disconnect(PortAddress port) {
  const PortAddress other = *at(port).peer;
  for (const PortAddress end : {port, other}) {
    fabric_.at(end).peer.reset();
    show_link(end);
  }
  if (owner(port).is_switch() && owner(other).is_switch()) find_islands();
}

void Hardware::lose_power(Guid node) {
  nodes_.at(node).multicast_top = 0;
  for (const RecordedPort& recorded : nodes_.at(node).recorded->ports) {
    const PortAddress port{node, recorded.number};
    PortState& own = state(port);
    index_lids(port, false);
    own.info = initial_port_info(fabric_, owner(port), recorded);
    set(own.info.data(), IB_PORT_LID_F, 0);
    set(own.info.data(), IB_PORT_LMC_F, 0);
    own.alias_guids.clear();
    std::ranges::fill(own.pkeys, 0);
    if (!own.pkeys.empty()) own.pkeys[0] = 0xffff;
    show_link(port);
    // Like an adapter's port, it waits for an SM. OpenSM knows by this that its tables are lost.
    if (is_enhanced_port0(owner(port), port)) {
      set(own.info.data(), IB_PORT_STATE_F, port_initialize);
    }
  }
}

void Hardware::misdirect(PortAddress port) {
  set(state(port).info.data(), IB_PORT_SMLID_F, lid(port));
}

void Hardware::unsettle(PortAddress port, uint64_t choice) {
  change_a_setting(state(port).info.data(), owner(port).is_end_port(port.port), choice);
}

void Hardware::relabel(Guid node, const std::string& description, Guid system) {
  nodes_.at(node).description = description;
  nodes_.at(node).system_guid = system;
}

void Hardware::mark_as_sm(PortAddress port, bool is_sm) {
  uint8_t* info = state(port).info.data();
  const uint32_t others = get(info, IB_PORT_CAPMASK_F) & ~capability_is_sm;
  set(info, IB_PORT_CAPMASK_F, is_sm ? others | capability_is_sm : others);
}

PortAddress Hardware::end_port(PortAddress arrival) const {
  return owner(arrival).is_switch() ? PortAddress{arrival.node, 0} : arrival;
}

uint16_t Hardware::lid(PortAddress port) const {
  return get(state(port).info.data(), IB_PORT_LID_F);
}

unsigned Hardware::lmc(PortAddress port) const {
  return get(state(port).info.data(), IB_PORT_LMC_F);
}

uint64_t Hardware::guid(PortAddress port, unsigned index) const {
  if (index == 0) return raw(at(port).guid);
  const auto alias = state(port).alias_guids.find(index);
  return alias == state(port).alias_guids.end() ? 0 : alias->second;
}

uint16_t Hardware::pkey(PortAddress port, unsigned index) const {
  return index < state(port).pkeys.size() ? state(port).pkeys[index] : 0;
}

std::optional<uint16_t> Hardware::index_admitting(PortAddress port, uint16_t pkey) const {
  if ((pkey & ~full_member) == 0) return std::nullopt;
  const std::vector<uint16_t>& table = state(port).pkeys;
  auto found = std::find(table.begin(), table.end(), pkey | full_member);
  if (found == table.end() && (pkey & full_member) != 0) {
    found = std::find(table.begin(), table.end(), pkey & ~full_member);
  }
  if (found == table.end()) return std::nullopt;
  return found - table.begin();
}

PortStatus Hardware::status(PortAddress port) const {
  const RecordedNode& node = owner(port);
  const uint8_t* info = state(port).info.data();
  PortStatus status{.node_guid = raw(node.guid),
                    .system_guid = raw(nodes_.at(node.guid).system_guid),
                    .port_guid = guid(port, 0),
                    .gid_prefix = get64(info, IB_PORT_GID_PREFIX_F),
                    .node_type = static_cast<uint32_t>(node.type),
                    .port_count = node.is_switch() ? 0U : node.port_count,
                    .number = port.port,
                    .lid = lid(port),
                    .lmc = lmc(port),
                    .sm_lid = get(info, IB_PORT_SMLID_F),
                    .sm_sl = get(info, IB_PORT_SMSL_F),
                    .state = get(info, IB_PORT_STATE_F),
                    .physical_state = get(info, IB_PORT_PHYS_STATE_F),
                    .gigabits = gigabits(at(port).link()),
                    .capability_mask = get(info, IB_PORT_CAPMASK_F),
                    .pkey_count = static_cast<uint32_t>(state(port).pkeys.size()),
                    .most_pkeys = state(port).most_pkeys};
  std::copy(state(port).pkeys.begin(), state(port).pkeys.end(), status.pkeys.begin());
  return status;
}

std::optional<PortAddress> Hardware::follow_path(PortAddress from, const umad_smp& smp) const {
  if (smp.hop_cnt >= UMAD_SMP_MAX_HOPS) return std::nullopt;
  PortAddress here = from;
  for (unsigned hop = 1; hop <= smp.hop_cnt; ++hop) {
    const RecordedNode& node = owner(here);
    const uint8_t out = smp.initial_path[hop];
    const bool forwards = node.is_switch() || (hop == 1 && out == from.port);
    if (!forwards || out > node.port_count || !at({here.node, out}).peer) return std::nullopt;
    here = *at({here.node, out}).peer;
  }
  return here;
}

std::optional<PortAddress> Hardware::destination(PortAddress from, Packet& packet) const {
  if (packet.is_directed()) return follow_path(from, packet.smp());
  const unsigned to_lid = be16toh(packet.address().lid);
  if (to_lid >= lid_limit) return std::nullopt;
  const auto island = [&](PortAddress port) {
    const auto entry = port.port == 0 ? port : at(port).peer;
    return entry ? nodes_.at(entry->node).island : std::nullopt;
  };
  for (const PortAddress to : by_lid_[to_lid]) {
    if (to == from || at(from).peer == to || (island(from) && island(from) == island(to)))
      return to;
  }
  return std::nullopt;
}

bool Hardware::admits(PortAddress arrival, Packet& smp) const {
  const uint8_t* info = state(end_port(arrival)).info.data();
  const uint64_t key = get64(info, IB_PORT_MKEY_F);
  if (key == 0 || key == be64toh(smp.smp().mkey)) return true;
  return !smp.is_set() && get(info, IB_PORT_MKEY_PROT_BITS_F) < 2;
}

void Hardware::complete(PortAddress arrival, Packet& request, Packet& reply) {
  const RecordedNode& node = owner(arrival);
  uint8_t* data = reply.smp().data;
  switch (request.attribute()) {
    case UMAD_SM_ATTR_NODE_DESC:
      std::memset(data, 0, UMAD_LEN_SMP_DATA);
      nodes_.at(node.guid).description.copy(reinterpret_cast<char*>(data), UMAD_LEN_SMP_DATA);
      return;
    case UMAD_SM_ATTR_NODE_INFO: return complete_node_info(arrival, data);
    case UMAD_SM_ATTR_SWITCH_INFO: {
      uint16_t& top = nodes_.at(node.guid).multicast_top;
      if (request.is_set()) top = get(request.smp().data, IB_SW_MCAST_FDB_TOP_F);
      set(data, IB_SW_MCAST_FDB_TOP_F, top);
      return set_described_fields(data, node);
    }
    case UMAD_SM_ATTR_PORT_INFO: return complete_port_info(arrival, request, reply);
    case UMAD_SM_ATTR_GUID_INFO: return complete_guid_info(end_port(arrival), request, reply);
    case UMAD_SM_ATTR_PKEY_TABLE:
      if (node.is_switch() && request.modifier() >> 16 != 0) return;
      return complete_pkey_table(end_port(arrival), request, reply);
    case mellanox_port_info:
      if (const uint32_t number = node.is_switch() ? request.modifier() : arrival.port;
          number <= node.port_count) {
        set_fdr10_fields(data, node.port(number)->fdr10);
      }
      return;
    default: return;
  }
}

void Hardware::complete_node_info(PortAddress arrival, uint8_t* data) const {
  const RecordedNode& node = owner(arrival);
  set(data, IB_NODE_TYPE_F, static_cast<uint32_t>(node.type));
  set(data, IB_NODE_NPORTS_F, node.port_count);
  set64(data, IB_NODE_SYSTEM_GUID_F, raw(nodes_.at(node.guid).system_guid));
  set64(data, IB_NODE_GUID_F, raw(node.guid));
  set64(data, IB_NODE_PORT_GUID_F, guid(end_port(arrival), 0));
  set(data, IB_NODE_PARTITION_CAP_F, state(end_port(arrival)).pkeys.size());
  set(data, IB_NODE_DEVID_F, node.settings.values[NodeRecord::device_id]);
  set(data, IB_NODE_VENDORID_F, node.settings.values[NodeRecord::vendor_id]);
  if (!node.is_switch()) set(data, IB_NODE_LOCAL_PORT_F, arrival.port);
}

void Hardware::complete_port_info(PortAddress arrival, Packet& request, Packet& reply) {
  const RecordedNode& node = owner(arrival);
  // The top bit says that the SM understands extended speeds.
  uint32_t number = request.modifier() & 0x7fffffff;
  if (number == 0 && !node.is_switch()) number = arrival.port;
  if (number > node.port_count) return reply.set_status(UMAD_STATUS_INVALID_ATTR_VALUE);
  if ((be16toh(reply.header().status) & ~UMAD_SMP_DIRECTION) != 0) return;

  const PortAddress port{arrival.node, static_cast<uint8_t>(number)};
  const bool is_end_port = node.is_end_port(port.port);
  uint8_t* info = state(port).info.data();
  uint8_t* data = reply.smp().data;
  const uint32_t local_port = node.is_switch() ? get(data, IB_PORT_LOCAL_PORT_F) : arrival.port;
  if (node.is_switch() || port == arrival) {
    if (request.is_set()) {
      if (is_end_port) index_lids(port, false);
      // Only an SM that says that it understands extended speeds can change them.
      if (request.modifier() >> 31 == 0)
        set(request.smp().data, IB_PORT_LINK_SPEED_EXT_ENABLED_F, 0);
      copy_writable_fields(request.smp().data, info, is_end_port);
      if (is_end_port) index_lids(port, true);
    }
    const uint32_t wanted = request.is_set() ? get(request.smp().data, IB_PORT_STATE_F) : 0;
    set(info, IB_PORT_STATE_F,
        is_enhanced_port0(node, port) ? state_after_set(get(info, IB_PORT_STATE_F), wanted)
                                      : get(data, IB_PORT_STATE_F));
    set(info, IB_PORT_PHYS_STATE_F, get(data, IB_PORT_PHYS_STATE_F));
  }
  std::memcpy(data, info, UMAD_LEN_SMP_DATA);
  set(data, IB_PORT_LOCAL_PORT_F, local_port);
  if (is_stateless(node, port)) clear_reserved_on_base_port0(data);
  const bool knows_key =
      request.is_set() || be64toh(request.smp().mkey) == get64(info, IB_PORT_MKEY_F);
  if (!knows_key && get(info, IB_PORT_MKEY_PROT_BITS_F) != 0) set64(data, IB_PORT_MKEY_F, 0);
}

void Hardware::complete_guid_info(PortAddress port, Packet& request, Packet& reply) {
  const unsigned capacity = get(state(port).info.data(), IB_PORT_GUID_CAP_F);
  const uint64_t first = uint64_t{request.modifier()} * guids_per_block;
  if (first >= capacity) return reply.set_status(UMAD_STATUS_INVALID_ATTR_VALUE);
  reply.set_status(0);
  for (unsigned slot = 0; slot < guids_per_block; ++slot) {
    const unsigned index = first + slot;
    uint64_t value = 0;
    std::memcpy(&value, request.smp().data + slot * sizeof value, sizeof value);
    if (request.is_set() && index < capacity) state(port).alias_guids[index] = be64toh(value);
    value = htobe64(guid(port, index));
    std::memcpy(reply.smp().data + slot * sizeof value, &value, sizeof value);
  }
}

void Hardware::complete_pkey_table(PortAddress port, Packet& request, Packet& reply) {
  std::vector<uint16_t>& table = state(port).pkeys;
  const unsigned first = (request.modifier() & 0xffff) * pkeys_per_block;
  if (first >= table.size()) return reply.set_status(UMAD_STATUS_INVALID_ATTR_VALUE);
  reply.set_status(0);
  for (unsigned slot = 0; slot < pkeys_per_block; ++slot) {
    const unsigned index = first + slot;
    uint16_t value = 0;
    std::memcpy(&value, request.smp().data + slot * sizeof value, sizeof value);
    if (request.is_set() && index < table.size()) table[index] = be16toh(value);
    value = htobe16(pkey(port, index));
    std::memcpy(reply.smp().data + slot * sizeof value, &value, sizeof value);
  }
  const uint32_t held = table.size() - std::ranges::count(table, 0);
  state(port).most_pkeys = std::max(state(port).most_pkeys, held);
}

}  // namespace ibconform::lab
