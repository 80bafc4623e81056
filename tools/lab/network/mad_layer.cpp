#include "tools/lab/network/mad_layer.h"

#include <algorithm>
#include <cerrno>
#include <utility>

#include "tools/lab/network/port_info.h"
#include "tools/lab/network/traps.h"

namespace ibconform::lab {
namespace {

constexpr uint8_t rmpp_first = 2;
constexpr uint8_t rmpp_last = 4;
constexpr uint8_t rmpp_data = 1;
// The kernel's default recv_queue_size, and the share of it that an SA agent gets.
constexpr unsigned most_awaited = 512 / 32;

bool is_segmented(Packet& packet) {
  return packet.is_sa() && (packet.sa().rmpp_hdr.rmpp_rtime_flags & UMAD_RMPP_FLAG_ACTIVE) != 0;
}

// A reassembled message keeps its first segment's header, where each segment's SA header counts.
void write_rmpp_header(Packet& packet) {
  const size_t data = packet.length() - sa_header_size;
  const size_t segments = std::max<size_t>(1, (data + UMAD_LEN_SA_DATA - 1) / UMAD_LEN_SA_DATA);
  constexpr size_t per_segment = sa_header_size - offsetof(umad_sa_packet, sm_key);
  packet.sa().rmpp_hdr = {.rmpp_version = UMAD_RMPP_VERSION,
                          .rmpp_type = rmpp_data,
                          .rmpp_rtime_flags = static_cast<uint8_t>(
                              UMAD_RMPP_FLAG_ACTIVE | rmpp_first | (segments == 1 ? rmpp_last : 0)),
                          .seg_num = htobe32(1),
                          .paylen_newwin = htobe32(data + segments * per_segment)};
}

// Whether a node's own firmware answers it, and not a program.
bool is_for_firmware(Packet& packet) {
  if (packet.header().method != UMAD_METHOD_GET && !packet.is_set()) return false;
  return packet.is_smp() ? packet.attribute() != UMAD_SM_ATTR_SM_INFO
                         : packet.header().mgmt_class == UMAD_CLASS_PERF_MGMT;
}

// ibsim drops the others without a word, which would leave them in flight for ever.
bool ibsim_understands(Packet& packet) {
  if (packet.header().base_version != UMAD_BASE_VERSION || packet.header().class_version > 2) {
    return false;
  }
  const umad_smp& smp = packet.smp();
  return !packet.is_directed() ||
         (smp.hop_ptr == 0 && (be16toh(smp.status) & UMAD_SMP_DIRECTION) == 0 &&
          smp.dr_slid == permissive_lid && smp.dr_dlid == permissive_lid);
}

// What the lab's devices have. ibsim would leave the rest unanswered, or pass it to an SM.
bool is_implemented(Packet& request) {
  constexpr std::array<uint16_t, 11> of_management{
      UMAD_SM_ATTR_NODE_DESC,  UMAD_SM_ATTR_NODE_INFO,    UMAD_SM_ATTR_SWITCH_INFO,
      UMAD_SM_ATTR_GUID_INFO,  UMAD_SM_ATTR_PORT_INFO,    UMAD_SM_ATTR_PKEY_TABLE,
      UMAD_SM_ATTR_SLVL_TABLE, UMAD_SM_ATTR_VL_ARB_TABLE, UMAD_SM_ATTR_LINEAR_FT,
      UMAD_SM_ATTR_MCAST_FT,   IB_ATTR_MLNX_EXT_PORT_INFO};
  const uint16_t attribute = request.attribute();
  if (request.is_smp()) return std::ranges::count(of_management, attribute) != 0;
  return attribute == UMAD_ATTR_CLASS_PORT_INFO || attribute == IB_GSI_PORT_COUNTERS ||
         (attribute >= IB_GSI_PORT_RCV_ERROR_DETAILS && attribute <= IB_GSI_PORT_COUNTERS_EXT);
}

bool same_class(const AgentRequest& claims, unsigned management_class, unsigned version) {
  return claims.management_class == management_class && claims.class_version == version;
}

}  // namespace

MadLayer::MadLayer(Hardware& hardware, IbsimClients& ibsim, Deliver deliver, bool flow_control)
    : hardware_(hardware),
      ibsim_(ibsim),
      deliver_(std::move(deliver)),
      flow_control_(flow_control) {}

void MadLayer::open(File file, PortAddress port, pid_t process) { files_[file] = {port, process}; }

void MadLayer::close(File file) {
  remove_agent(file, every_agent);
  files_.erase(file);
}

int MadLayer::add_agent(File file, const AgentRequest& request) {
  const auto found = files_.find(file);
  if (found == files_.end()) return -EBADF;
  OpenFile& owner = found->second;
  for (const auto& [tag, other] : agents_) {
    const auto& taken = other.claims.methods;
    if (other.port == owner.port &&
        same_class(other.claims, request.management_class, request.class_version) &&
        ((taken[0] & request.methods[0]) | (taken[1] & request.methods[1])) != 0) {
      return -EINVAL;
    }
  }
  const auto slot = std::find(owner.agents.begin(), owner.agents.end(), 0);
  if (slot == owner.agents.end() || agents_.size() >= UINT16_MAX) return -ENOMEM;
  do {
    *slot = ++last_tag_;
  } while (*slot == 0 || agents_.contains(*slot));
  const auto id = static_cast<uint32_t>(slot - owner.agents.begin());
  set_sm(agents_[*slot] = {file, id, owner.port, request, conduct_behind(owner, request)}, true);
  return static_cast<int>(id);
}

int MadLayer::remove_agent(File file, int32_t id) {
  const auto found = files_.find(file);
  int result = -EINVAL;
  for (int32_t each = 0; found != files_.end() && each < UMAD_CA_MAX_AGENTS; ++each) {
    AgentTag& tag = found->second.agents[each];
    if (tag == 0 || (id != each && id != every_agent)) continue;
    std::erase_if(pending_, [&](const auto& entry) { return entry.second.sender == tag; });
    set_sm(agents_.at(tag), false);
    agents_.erase(std::exchange(tag, 0));
    result = 0;
  }
  return result;
}

void MadLayer::set_sm(const Agent& agent, bool present) {
  if (agent.claims.management_class != UMAD_CLASS_SUBN_LID_ROUTED ||
      !agent.claims.takes(UMAD_METHOD_TRAP)) {
    return;
  }
  hardware_.mark_as_sm(agent.port, present);
  ibsim_.mark_as_sm(agent.port, present);
  const uint64_t tid = unrepressed_[agent.port] = ++last_serial_ & UINT32_MAX;
  after({}, [this, port = agent.port, tid] { repeat_trap(port, tid, 0); });
}

// A port repeats a trap until it is repressed, and OpenSM drops those that come while it is
// discovering. ibsim sends this one once, and not at all after the link has been down.
void MadLayer::repeat_trap(PortAddress from, uint64_t tid, unsigned sent) {
  constexpr std::chrono::milliseconds interval(250);
  constexpr unsigned turns_for_another_master = 4;
  const PortStatus port = hardware_.status(from);
  const bool is_own_master = port.sm_lid == port.lid;
  if (unrepressed_[from] != tid || port.sm_lid == 0) return;
  if (is_own_master && sent >= turns_for_another_master) return;
  Packet trap = trap_of_capabilities(port);
  trap.header().tid = htobe64(tid);
  if (!is_own_master && send_for_driver(from, trap)) traffic.note_trap(trap);
  after(interval, [=, this] { repeat_trap(from, tid, sent + 1); });
}

uint64_t MadLayer::key_of(File file, Packet& packet) {
  return static_cast<uint64_t>(file) << 40 | uint64_t{packet.header().mgmt_class} << 32 |
         (be64toh(packet.header().tid) & UINT32_MAX);
}

int MadLayer::send(File file, Packet packet) {
  const auto found = files_.find(file);
  if (found == files_.end() || packet.bytes.size() < envelope_size + sa_header_size) return -EINVAL;
  const uint32_t id = packet.envelope().agent_id;
  const AgentTag tag = id < UMAD_CA_MAX_AGENTS ? found->second.agents[id] : 0;
  if (tag == 0) return -EINVAL;
  const Agent& sender = agents_.at(tag);
  if (sender.claims.reassembles && is_segmented(packet)) {
    write_rmpp_header(packet);
    // Once a segmented request has been acknowledged, it is not sent again.
    packet.envelope().retries = 0;
  } else if (packet.length() > mad_size) {
    return -EINVAL;
  } else {
    packet.resize(mad_size);
  }

  const std::chrono::milliseconds timeout(packet.envelope().timeout_ms);
  if (packet.is_response()) {
    if (takes_answer_to_question(sender, packet)) return 0;
    if (timeout.count() != 0) after(timeout, [=, this] { time_out(tag, packet); });
  } else {
    const uint64_t key = key_of(file, packet);
    if (pending_.contains(key)) return -EINVAL;
    if (sender.sm != nullptr && packet.is_smp()) sender.sm->note_request(packet);
    packet.header().tid = htobe64(uint64_t{tag} << 32 | (key & UINT32_MAX));
    if (timeout.count() != 0) {
      pending_[key] = {tag, packet, ++last_serial_};
      if (is_flow_controlled(packet)) {
        agents_.at(tag).held_back.push_back(key);
        send_held_back(tag);
        return 0;
      }
      if (!is_for_firmware(packet)) start_timer(key);
    }
  }
  transmit(sender, std::move(packet));
  return 0;
}

bool MadLayer::is_flow_controlled(Packet& request) const {
  return flow_control_ && request.is_sa() && !is_segmented(request);
}

void MadLayer::send_held_back(AgentTag sender) {
  const auto found = agents_.find(sender);
  if (found == agents_.end()) return;
  Agent& agent = found->second;
  while (!agent.held_back.empty() && agent.awaited < most_awaited) {
    const uint64_t key = agent.held_back.front();
    agent.held_back.pop_front();
    ++agent.awaited;
    start_timer(key);
    transmit(agent, pending_.at(key).request);
  }
}

void MadLayer::end_request(std::unordered_map<uint64_t, Pending>::iterator pending) {
  if (is_flow_controlled(pending->second.request)) {
    const AgentTag sender = pending->second.sender;
    Agent& agent = agents_.at(sender);
    // An answer can be forged for a request that has not left.
    if (std::erase(agent.held_back, pending->first) == 0) --agent.awaited;
    if (!agent.held_back.empty()) after({}, [this, sender] { send_held_back(sender); });
  }
  pending_.erase(pending);
}

void MadLayer::transmit(const Agent& sender, Packet packet) {
  if (packet.is_directed() && packet.is_response()) {
    packet.address().lid = permissive_lid;
    return take_response(std::nullopt, std::move(packet));
  }
  if (holds_smps_ && is_for_firmware(packet)) {
    held_smps_.emplace_back(sender, std::move(packet));
    return;
  }
  const std::optional<PortAddress> to = hardware_.destination(sender.port, packet);
  if (to) inbox.note(hardware_.owner(*to), to->port, packet);
  if (on_transmit) on_transmit(to, packet);
  if (is_for_firmware(packet)) return send_to_ibsim(sender, to, std::move(packet));
  if (!to || !readdress(sender.port, *to, packet)) return;
  if (packet.is_response()) return take_response(to, std::move(packet));
  if (strike(troubles, to->node, packet) != nullptr) return;
  take_request(sender.port, *to, std::move(packet));
}

void MadLayer::hold_smps(bool hold) {
  holds_smps_ = hold;
  if (hold) return;
  for (auto& [sender, smp] : std::exchange(held_smps_, {})) {
    if (files_.contains(sender.file)) transmit(sender, std::move(smp));
  }
}

// What ibsim takes, it answers, so no timer runs: a busy machine cannot make a sweep fail.
void MadLayer::send_to_ibsim(const Agent& sender, std::optional<PortAddress> arrival,
                             Packet packet) {
  // A tool begins its discovery in the same way, but only an SM answers Gets.
  const bool from_sm = sender.claims.takes(UMAD_METHOD_GET);
  if (from_sm && packet.is_directed() && packet.smp().hop_cnt == 0 &&
      packet.attribute() == UMAD_SM_ATTR_NODE_INFO) {
    std::erase_if(troubles, [](const SmpTrouble& each) { return each.ends_with_sweep(); });
    traffic.note_discovery(sender.port);
    if (on_sweep) on_sweep(sender.port);
    if (sender.sm != nullptr) sender.sm->note_discovery();
    if (drivers != nullptr) drivers->note_sweep();
  }
  if (on_set && arrival && packet.is_smp() && packet.is_set()) on_set(*arrival, packet);
  const bool arrives = arrival && ibsim_understands(packet) &&
                       (!packet.is_smp() || hardware_.admits(*arrival, packet));
  if (const SmpTrouble* met =
          arrives && from_sm ? strike(troubles, arrival->node, packet) : nullptr) {
    return suffer(*met, sender.file, std::move(packet));
  }
  if (arrives && !is_implemented(packet)) {
    return refuse(std::move(packet), UMAD_STATUS_ATTR_NOT_SUPPORTED);
  }
  if (arrives) spread_mapping(sender.port, hardware_.owner(*arrival), packet);
  const auto pending = pending_.find(key_of(sender.file, packet));
  const bool sent =
      arrives && ibsim_.send(sender.port, hardware_.owner(*arrival), std::move(packet));
  if (pending == pending_.end()) return;
  if (sent) {
    pending->second.arrival = *arrival;
  } else {
    start_timer(pending->first);
  }
}

void MadLayer::refuse(Packet request, uint16_t status) {
  request.header().method = UMAD_METHOD_GET_RESP;
  request.set_status(status);
  take_response(std::nullopt, std::move(request));
}

void MadLayer::suffer(const SmpTrouble& trouble, File file, Packet smp) {
  const auto pending = pending_.find(key_of(file, smp));
  if (pending == pending_.end()) return;
  if (trouble.is_refusal) return refuse(std::move(smp), UMAD_STATUS_INVALID_ATTR_VALUE);
  pending->second.request.envelope().retries = 0;  // They would only take time.
  start_timer(pending->first);
}

// A switch with OptimizedMapping takes one SLtoVL table for all its inputs, or outputs, or both.
// ibsim does not, so it gets a Set for each pair of ports, and `smp` becomes one of those.
void MadLayer::spread_mapping(PortAddress from, const RecordedNode& to, Packet& smp) {
  const uint32_t modifier = smp.modifier();
  const bool all_outputs = (modifier & 0x10000) != 0;
  const bool all_inputs = (modifier & 0x20000) != 0;
  const SwitchInfoRecord& described = to.switch_settings.values;
  if (!smp.is_smp() || !smp.is_set() || smp.attribute() != UMAD_SM_ATTR_SLVL_TABLE ||
      (!all_outputs && !all_inputs) || described[SwitchInfoRecord::optimized_mapping] == 0) {
    return;
  }
  Packet copy = smp;
  copy.header().tid = 0;  // Nobody awaits its answer.
  const uint32_t first_out = described[SwitchInfoRecord::enhanced_port0] ? 0 : 1;
  for (uint32_t in = 0; in <= to.port_count; ++in) {
    for (uint32_t out = first_out; out <= to.port_count; ++out) {
      if (!all_inputs && in != (modifier >> 8 & 0xff)) continue;
      if (!all_outputs && out != (modifier & 0xff)) continue;
      smp.header().attr_mod = copy.header().attr_mod = htobe32(in << 8 | out);
      ibsim_.send(from, to, copy);
    }
  }
}

// Turns the address that a packet was sent to into the one that it is seen to come from.
bool MadLayer::readdress(PortAddress from, PortAddress to, Packet& packet) const {
  const ib_mad_addr_t sent = packet.address();
  ib_mad_addr_t& seen = packet.address() = {.lid = permissive_lid, .sl = sent.sl};
  if (packet.is_directed()) return true;
  const unsigned own_lids = 1U << hardware_.lmc(from);
  seen.lid = htobe16(hardware_.lid(from) + sent.path_bits % own_lids);
  seen.path_bits = be16toh(sent.lid) - hardware_.lid(to);
  if (packet.is_smp()) return true;
  const auto index = hardware_.index_admitting(to, hardware_.pkey(from, sent.pkey_index));
  if (!index || be32toh(sent.qpn) != 1) return false;
  seen.qpn = htobe32(1);
  seen.pkey_index = *index;
  if (sent.grh_present != 0) {
    seen.grh_present = 1;
    seen.hop_limit = UINT8_MAX;
    seen.traffic_class = sent.traffic_class;
    seen.flow_label = sent.flow_label;
    seen.ib_gid.global.subnet_prefix = htobe64(hardware_.status(from).gid_prefix);
    seen.ib_gid.global.interface_id = htobe64(hardware_.guid(from, sent.gid_index));
  }
  return true;
}

bool MadLayer::send_for_driver(PortAddress from, Packet packet) {
  const std::optional<PortAddress> to = hardware_.destination(from, packet);
  if (!to || !readdress(from, *to, packet)) return false;
  if (packet.is_response()) {
    take_response(to, std::move(packet));
    return true;
  }
  const Agent* taker = taker_of(*to, packet.header());
  if (taker != nullptr) hand_over(*taker, std::move(packet));
  return taker != nullptr;
}

const MadLayer::Agent* MadLayer::taker_of(PortAddress port, const umad_hdr& request) const {
  for (const auto& [tag, agent] : agents_) {
    const bool here = agent.port == port || (agent.port.node == port.node && agent.port.port == 0);
    if (here && same_class(agent.claims, request.mgmt_class, request.class_version) &&
        agent.claims.takes(request.method)) {
      return &agent;
    }
  }
  return nullptr;
}

void MadLayer::take_request(PortAddress from, PortAddress to, Packet request) {
  umad_hdr& header = request.header();
  if (request.is_smp() && header.method == UMAD_METHOD_TRAP) traffic.note_trap(request);
  if (const Agent* taker = taker_of(to, header)) {
    if (taker->sm != nullptr) taker->sm->note_arrival(request);
    const auto held = request.is_sa() ? held_queries_.find(taker->port) : held_queries_.end();
    if (held != held_queries_.end()) return held->second.push_back(std::move(request));
    return hand_over(*taker, std::move(request));
  }
  if (drivers != nullptr && request.is_sa() && header.method == UMAD_METHOD_REPORT) {
    traffic.note_message_to_host();
    return drivers->receive(to, std::move(request));
  }
  // The kernel refuses a Get or a Set that nobody takes, and drops the rest.
  if (header.method != UMAD_METHOD_GET && !request.is_set()) return;
  if (!is_congestion_setting(request)) request.set_status(UMAD_STATUS_ATTR_NOT_SUPPORTED);
  header.method = UMAD_METHOD_GET_RESP;
  if (readdress(to, from, request)) take_response(from, std::move(request));
}

auto MadLayer::find_request(Packet& response) -> std::unordered_map<uint64_t, Pending>::iterator {
  const auto sender = agents_.find(static_cast<AgentTag>(be64toh(response.header().tid) >> 32));
  if (sender == agents_.end()) return pending_.end();
  const auto pending = pending_.find(key_of(sender->second.file, response));
  return pending != pending_.end() && pending->second.sender == sender->first ? pending
                                                                              : pending_.end();
}

void MadLayer::take_response(std::optional<PortAddress> to, Packet response) {
  if (drivers != nullptr && to && response.belongs_to_driver()) {
    response.resize(mad_size);
    if (response.header().status == 0) traffic.note_message_to_host();
    return drivers->receive(*to, std::move(response));
  }
  if (to && response.header().method == UMAD_METHOD_TRAP_REPRESS &&
      unrepressed_[*to] == be64toh(response.header().tid)) {
    unrepressed_.erase(*to);
    return;
  }
  const auto pending = find_request(response);
  if (pending == pending_.end()) return;
  const Agent& asker = agents_.at(pending->second.sender);
  Packet& request = pending->second.request;
  if (to.value_or(asker.port) != asker.port || request.header().tid != response.header().tid ||
      (request.address().grh_present != 0) != (response.address().grh_present != 0)) {
    return;
  }
  if (response.is_smp() && response.attribute() == UMAD_SM_ATTR_SM_INFO &&
      asker.claims.takes(UMAD_METHOD_GET)) {
    traffic.note_sm_info(asker.port, response);
  }
  if (asker.sm != nullptr && response.is_smp()) asker.sm->note_answer(request, response);
  end_request(pending);
  hand_over(asker, std::move(response));
}

void MadLayer::hand_over(const Agent& agent, Packet packet) {
  if (!agent.claims.reassembles) packet.resize(mad_size);
  const ib_mad_addr_t address = packet.address();
  packet.envelope() = {.agent_id = agent.id, .length = static_cast<uint32_t>(packet.bytes.size())};
  packet.address() = address;
  deliver_(agent.file, Op::received, std::move(packet));
}

void MadLayer::receive_from_ibsim(PortAddress port) {
  while (auto reply = ibsim_.receive(port)) {
    if (reply->header().method == UMAD_METHOD_TRAP) {
      if (number_of_trap(*reply) != local_change_trap) take_request(port, port, std::move(*reply));
      continue;
    }
    const auto found = find_request(*reply);
    if (found == pending_.end()) continue;
    Pending pending = std::move(pending_.extract(found).mapped());
    Packet& request = pending.request;
    if (reply->envelope().status != 0) {
      time_out(pending.sender, std::move(request));
      continue;
    }
    reply->header().tid = request.header().tid;
    reply->header().attr_mod = request.header().attr_mod;
    if (request.is_directed()) reply->smp().initial_path[1] = request.smp().initial_path[1];
    if (request.is_smp()) {
      ++smps_answered_;
      if (agents_.at(pending.sender).claims.takes(UMAD_METHOD_GET)) traffic.note_smp(request);
      hardware_.complete(pending.arrival, request, *reply);
      tell_driver(pending.arrival, request, *reply);
      if (SmConduct* sm = agents_.at(pending.sender).sm) sm->note_answer(request, *reply);
    }
    hand_over(agents_.at(pending.sender), std::move(*reply));
  }
}

void MadLayer::tell_driver(PortAddress port, Packet& request, Packet& reply) const {
  if (drivers == nullptr || (be16toh(reply.header().status) & ~UMAD_SMP_DIRECTION) != 0) return;
  if (request.attribute() == UMAD_SM_ATTR_PORT_INFO) {
    drivers->look_at(port,
                     request.is_set() && get(request.smp().data, IB_PORT_CLIENT_REREG_F) != 0);
  } else if (request.attribute() == UMAD_SM_ATTR_PKEY_TABLE && request.is_set()) {
    drivers->look_at(port, false);
  }
}

std::optional<uint64_t> MadLayer::smps_at_rest() {
  for (auto& [key, pending] : pending_) {
    if (is_for_firmware(pending.request)) return std::nullopt;
  }
  return smps_answered_;
}

void MadLayer::start_timer(uint64_t key) {
  Pending& started = pending_.at(key);
  const std::chrono::milliseconds timeout(started.request.envelope().timeout_ms);
  after(timeout, [this, key, serial = started.serial] {
    const auto found = pending_.find(key);
    if (found == pending_.end() || found->second.serial != serial) return;
    Pending& pending = found->second;
    if (pending.request.envelope().retries == 0) {
      time_out(pending.sender, pending.request);
      end_request(found);
      return;
    }
    --pending.request.envelope().retries;
    if (!is_for_firmware(pending.request)) start_timer(key);
    transmit(agents_.at(pending.sender), pending.request);
  });
}

void MadLayer::time_out(AgentTag sender, Packet request) {
  const auto agent = agents_.find(sender);
  if (agent == agents_.end()) return;
  if (agent->second.sm != nullptr) agent->second.sm->note_loss(request);
  request.resize(sizeof(umad_hdr));
  request.envelope().status = ETIMEDOUT;
  deliver_(agent->second.file, Op::received, std::move(request));
}

void MadLayer::after(std::chrono::milliseconds delay, std::function<void()> action) {
  timers_.emplace(Clock::now() + delay, std::move(action));
}

std::optional<Clock::time_point> MadLayer::run_timers() {
  while (!timers_.empty() && timers_.begin()->first <= Clock::now()) {
    timers_.extract(timers_.begin()).mapped()();
  }
  const auto for_drivers = drivers != nullptr ? drivers->run() : std::nullopt;
  return timers_.empty() ? for_drivers : earlier(timers_.begin()->first, for_drivers);
}

}  // namespace ibconform::lab
