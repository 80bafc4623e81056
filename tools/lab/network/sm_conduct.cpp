#include "tools/lab/network/sm_conduct.h"

#include <algorithm>

#include "tools/lab/network/port_info.h"

namespace ibconform::lab {
namespace {

using Role = SmFacts::Role;

// With the mark of a host's own request, so that the shim neither logs nor falsifies it.
constexpr uint64_t question_mark = driver_mark | uint64_t{1} << 62;
constexpr uint32_t handover = 1;
constexpr uint32_t state_standby = 2;
constexpr uint32_t state_master = 3;

bool is_sm_info(Packet& packet) {
  return packet.is_smp() && packet.attribute() == UMAD_SM_ATTR_SM_INFO;
}

bool is_handover(Packet& smp) {
  return is_sm_info(smp) && smp.is_set() && smp.modifier() == handover;
}

// Without these no packet gets through. A lost QoS table leaves the subnet up.
bool is_vital_set(Packet& smp) {
  constexpr std::array<uint16_t, 5> vital{UMAD_SM_ATTR_PORT_INFO, UMAD_SM_ATTR_SWITCH_INFO,
                                          UMAD_SM_ATTR_PKEY_TABLE, UMAD_SM_ATTR_LINEAR_FT,
                                          UMAD_SM_ATTR_MCAST_FT};
  return smp.is_smp() && smp.is_set() && std::ranges::count(vital, smp.attribute()) != 0;
}

// The same for two SMPs that set the same thing by the same way.
std::string target_of(Packet& smp) {
  const umad_smp& fields = smp.smp();
  std::string target = std::string(bytes_of(fields.attr_id)) += bytes_of(fields.attr_mod);
  if (!smp.is_directed()) return target += bytes_of(smp.address().lid);
  return target += bytes_of(fields.initial_path).substr(0, fields.hop_cnt + 1);
}

bool is_about_own_port(Packet& smp, uint32_t own) {
  const uint32_t number = smp.modifier() & 0xff;
  return smp.is_directed() && smp.smp().hop_cnt == 0 && smp.attribute() == UMAD_SM_ATTR_PORT_INFO &&
         (number == 0 || number == own);
}

Packet question(uint8_t management_class, uint8_t version, uint16_t attribute, uint32_t round) {
  Packet packet;
  packet.resize(mad_size);
  packet.header() = {.base_version = UMAD_BASE_VERSION,
                     .mgmt_class = management_class,
                     .class_version = version,
                     .method = UMAD_METHOD_GET,
                     .tid = htobe64(question_mark | round),
                     .attr_id = htobe16(attribute)};
  return packet;
}

}  // namespace

void SmConduct::expect_new_program() {
  facts_.process = 0;
  ++facts_.progress;
  facts_.role = Role::discovering;
  facts_.sees_port_down = false;
  facts_.takeover = {.woke = Clock::now()};
  others_keys_.clear();
  compare_keys();
  stir();
}

void SmConduct::note_program(pid_t process, const PortStatus& port) {
  guid_ = port.port_guid;
  port_number_ = port.number;
  facts_.process = process;
  ++facts_.progress;
}

void SmConduct::stir() {
  ++round_;
  ++facts_.activity;
  facts_.has_rested = facts_.has_shown_role = false;
}

void SmConduct::become(Role role) {
  if (role == facts_.role) return;
  if (role == Role::master) ++facts_.terms;
  if (facts_.role == Role::standby) facts_.takeover = {.woke = Clock::now()};
  facts_.role = role;
  has_served_ = false;
}

void SmConduct::note_discovery() {
  if (has_set_ && has_served_ && lost_sets_.empty()) facts_.last_whole = facts_.sweeps;
  ++facts_.sweeps;
  ++facts_.progress;
  has_set_ = facts_.has_lost_set = facts_.sees_port_down = false;
  lost_sets_.clear();
  stir();
  if (facts_.role != Role::standby) return;
  become(Role::discovering);
  facts_.takeover.after_silence = true;
}

void SmConduct::note_request(Packet& smp) {
  ++facts_.activity;
  if (!smp.is_set()) return;
  ++facts_.progress;
  if (is_handover(smp)) {
    become(Role::discovering);
    stir();
  }
  // Only a master configures. An SM that is discovering may clear a switch's PortStateChange.
  if (is_sm_info(smp) || smp.attribute() == UMAD_SM_ATTR_SWITCH_INFO) return;
  has_set_ = true;
  become(Role::master);
}

void SmConduct::note_answer(Packet& request, Packet& reply) {
  if (!lost_sets_.empty() && is_vital_set(request)) lost_sets_.erase(target_of(request));
  facts_.has_lost_set = !lost_sets_.empty();
  if ((be16toh(reply.header().status) & ~UMAD_SMP_DIRECTION) != 0) return;
  const uint8_t* data = reply.smp().data;
  if (is_sm_info(reply) && get64(data, IB_SMINFO_GUID_F) != guid_) {
    others_keys_[get64(data, IB_SMINFO_GUID_F)] = get64(data, IB_SMINFO_KEY_F);
    compare_keys();
  }
  if (!is_about_own_port(request, port_number_)) return;
  m_key_ = get64(data, IB_PORT_MKEY_F);
  facts_.sees_port_down = port_number_ != 0 && get(data, IB_PORT_STATE_F) == port_down;
  if (!facts_.sees_port_down || facts_.role != Role::master) return;
  become(Role::discovering);
  facts_.takeover = {.woke = Clock::now()};
}

void SmConduct::note_loss(Packet& request) {
  if (facts_.has_rested || !is_vital_set(request)) return;
  lost_sets_.insert(target_of(request));
  facts_.has_lost_set = true;
}

void SmConduct::note_arrival(Packet& request) {
  if (request.is_sa()) ++facts_.queries;
  if (!is_sm_info(request) || !request.is_set()) return;
  stir();
  if (!is_handover(request) || facts_.role == Role::master) return;
  become(Role::discovering);
  facts_.takeover = {.woke = Clock::now()};
}

// A sweep asks for the other SMs before it configures anything. Later ones are polls, which go on
// for ever if that SM is silent.
bool SmConduct::waits_for(Packet& request) const {
  if (!request.is_smp() || request.header().method == UMAD_METHOD_TRAP) return false;
  return !is_sm_info(request) || request.is_set() || !has_set_;
}

Packet SmConduct::ask_for_sm_info() const {
  Packet smp = question(UMAD_CLASS_SUBN_DIRECTED_ROUTE, 1, UMAD_SM_ATTR_SM_INFO, round_);
  smp.address().lid = smp.smp().dr_slid = smp.smp().dr_dlid = permissive_lid;
  smp.smp().mkey = htobe64(m_key_);
  return smp;
}

// Any SA owes that to a client without a key, and cannot give it while it computes routes.
Packet SmConduct::ask_for_own_path(uint16_t lid) const {
  constexpr uint64_t by_both_lids = 0x30;
  Packet query =
      question(UMAD_CLASS_SUBN_ADM, UMAD_SA_CLASS_VERSION, UMAD_SA_ATTR_PATH_REC, round_);
  query.address().qpn = htobe32(1);
  query.address().lid = htobe16(lid);
  query.sa().comp_mask = htobe64(by_both_lids);
  set(query.sa().data, IB_SA_PR_DLID_F, lid);
  set(query.sa().data, IB_SA_PR_SLID_F, lid);
  return query;
}

bool SmConduct::takes_response(Packet& response) {
  if (response.is_sa() && facts_.role == Role::master && !has_served_) {
    has_served_ = true;
    facts_.takeover.up = Clock::now();
  }
  const uint64_t tid = be64toh(response.header().tid);
  if ((tid & question_mark) != question_mark) return false;
  if (static_cast<uint32_t>(tid) != round_) return true;
  if (response.is_smp()) take_sm_info(response.smp().data);
  facts_.has_rested = facts_.role == (response.is_sa() ? Role::master : Role::standby);
  return true;
}

void SmConduct::take_sm_info(const uint8_t* info) {
  const uint32_t state = get(info, IB_SMINFO_STATE_F);
  become(state == state_master    ? Role::master
         : state == state_standby ? Role::standby
                                  : Role::discovering);
  facts_.has_shown_role = true;
  sm_key_ = get64(info, IB_SMINFO_KEY_F);
  compare_keys();
}

void SmConduct::compare_keys() {
  facts_.other_key = OtherKey::fine;
  for (const auto& [guid, key] : others_keys_) {
    if (sm_key_ == 0 || key == sm_key_) continue;
    facts_.other_key = key == 0 ? OtherKey::withheld : OtherKey::different;
  }
}

}  // namespace ibconform::lab
