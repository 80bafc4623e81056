#include "tools/lab/behaviour/wiretap.h"

#include <fmt/core.h>

#include <cstring>
#include <utility>

#include "tools/lab/network/port_info.h"
#include "tools/lab/network/traps.h"

namespace ibconform::lab {
namespace {

std::string envelope_of(Packet& packet) {
  const ib_mad_addr_t& address = packet.address();
  Envelope envelope;
  envelope.set(Envelope::sl, address.sl)
      .set(Envelope::has_grh, address.grh_present != 0)
      .set(Envelope::pkey_index, address.pkey_index)
      .set(Envelope::qp, be32toh(address.qpn))
      .set(Envelope::qkey, be32toh(address.qkey))
      .set(Envelope::timeout, packet.envelope().timeout_ms)
      .set(Envelope::retries, packet.envelope().retries);
  return {envelope.bytes.begin(), envelope.bytes.end()};
}

std::string sa_message_of(Packet packet) {
  packet.header().tid = 0;
  return envelope_of(packet).append(packet.mad(), packet.length());
}

std::string name_of_attribute(uint8_t management_class, uint8_t method, uint16_t attribute) {
  if (method == UMAD_METHOD_TRAP) return "Trap";
  if (method == UMAD_METHOD_TRAP_REPRESS) return "TrapRepress";
  if (method == UMAD_METHOD_GET_RESP) return "GetResp";
  static const std::map<uint16_t, const char*> names = {
      {UMAD_SM_ATTR_SWITCH_INFO, "SwitchInfo"}, {UMAD_SM_ATTR_GUID_INFO, "GUIDInfo"},
      {UMAD_SM_ATTR_PORT_INFO, "PortInfo"},     {UMAD_SM_ATTR_PKEY_TABLE, "P_KeyTable"},
      {UMAD_SM_ATTR_SLVL_TABLE, "SLtoVL"},      {UMAD_SM_ATTR_VL_ARB_TABLE, "VLArb"},
      {UMAD_SM_ATTR_LINEAR_FT, "LFT"},          {UMAD_SM_ATTR_MCAST_FT, "MFT"},
      {UMAD_SM_ATTR_SM_INFO, "SMInfo"}};
  const bool is_smp = management_class == UMAD_CLASS_SUBN_LID_ROUTED;
  if (is_smp && names.contains(attribute)) return names.at(attribute);
  if (management_class == UMAD_CLASS_CONG_MGMT) return fmt::format("CC-{:#06x}", attribute);
  return fmt::format("{}-{:#06x}", is_smp ? "SMP" : std::to_string(management_class), attribute);
}

}  // namespace

Wiretap::Wiretap(MadServer& server) : server_(server) {
  server_.with_layer([this](MadLayer& layer) {
    layer.on_transmit = [this, &layer](std::optional<PortAddress> to, Packet& packet) {
      hear(layer, to, packet);
    };
    layer.on_power_loss = [this](Guid node) { forget(node); };
  });
}

Wiretap::~Wiretap() {
  server_.with_layer([](MadLayer& layer) {
    layer.on_transmit = nullptr;
    layer.on_power_loss = nullptr;
  });
}

void Wiretap::hear(MadLayer& layer, std::optional<PortAddress> to, Packet& packet) {
  const std::lock_guard lock(mutex_);
  const uint64_t tid = be64toh(packet.header().tid);
  if (packet.is_smp() && !packet.is_set()) {
    if (to && packet.header().method != UMAD_METHOD_GET) hear_other_smp(*to, packet);
  } else if (packet.is_response()) {
    if (!packet.is_sa() || tid > UINT32_MAX) return;
    answers_[tid] = sa_message_of(packet);
    answered_.notify_one();
  } else if (packet.is_sa() && packet.header().method == UMAD_METHOD_REPORT) {
    // Whether a repeat finds a port that the first did not depends on the clock.
    if (report_tids_.insert(tid).second && to) hear_report(layer, *to, packet);
  } else if (to && packet.is_set()) {
    const bool is_switch = layer.hardware().owner(*to).is_switch();
    hear_set(is_switch ? PortAddress{to->node, 0} : *to, packet);
  }
}

void Wiretap::hear_set(PortAddress to, Packet& set) {
  const uint8_t management_class =
      set.is_smp() ? uint8_t{UMAD_CLASS_SUBN_LID_ROUTED} : set.header().mgmt_class;
  auto& held = programmed_[{to, {management_class, UMAD_METHOD_SET, set.attribute()}}];
  // The data of other classes is as long as three SMPs', and begins at the same place.
  Programmed part{set.modifier()};
  const bool is_port_info = set.is_smp() && set.attribute() == UMAD_SM_ATTR_PORT_INFO;
  // There the top bit only says that the SM understands extended speeds.
  const uint32_t target = is_port_info ? part.modifier & INT32_MAX : part.modifier;
  for (size_t index = 0; index < (set.is_smp() ? 1 : 3); ++index) {
    std::memcpy(part.data.data(), set.mad() + offsetof(umad_smp, data) + index * part.data.size(),
                part.data.size());
    held[{target, index}] = part;
  }
  if (!is_port_info) return;
  envelope_of_sets_ = envelope_of(set);
  if (get(set.smp().data, IB_PORT_CLIENT_REREG_F) != 0) told_to_reregister_.insert(to);
}

// The SM's own traps, and its answers to traps and to SMInfo. The last of each kind is kept.
void Wiretap::hear_other_smp(PortAddress to, Packet& smp) {
  const bool is_notice = smp.attribute() == UMAD_ATTR_NOTICE;
  const uint32_t kind = is_notice ? number_of_trap(smp) : smp.modifier();
  Programmed last{uint32_t{be16toh(smp.header().status)} << 16 | kind};
  std::ranges::copy(smp.smp().data, last.data.begin());
  const Attribute attribute{UMAD_CLASS_SUBN_LID_ROUTED, smp.header().method, smp.attribute()};
  programmed_[{to, attribute}][{kind, 0}] = last;
}

// It is acknowledged for any port, so that the SM's timers have no part in what is seen.
void Wiretap::hear_report(MadLayer& layer, PortAddress to, Packet& report) {
  const uint16_t number = get(report.sa().data, IB_NOTICE_TRAP_NUMBER_F);
  reports_[{to, number}] += sa_message_of(report);
  Packet receipt = report;
  receipt.header().method = UMAD_METHOD_REPORT_RESP;
  receipt.address().lid = htobe16(layer.hardware().status(to).sm_lid);
  receipt.address().pkey_index = layer.hardware().index_admitting(to, 0xffff).value_or(0);
  layer.after({}, [&layer, to, receipt] { layer.send_for_driver(to, receipt); });
}

bool Wiretap::await_answer(uint32_t tid, Clock::duration limit) {
  std::unique_lock lock(mutex_);
  return answered_.wait_for(lock, limit, [&] { return answers_.contains(tid); });
}

std::string Wiretap::take_answer(uint32_t tid) {
  const std::lock_guard lock(mutex_);
  const auto answer = answers_.extract(tid);
  return answer ? std::move(answer.mapped()) : "";
}

std::vector<Sample> Wiretap::take_samples(const std::function<std::string(PortAddress)>& name_of) {
  const std::lock_guard lock(mutex_);
  std::vector<Sample> all{{.channel = Channel::hardware,
                           .code = envelope_of_sets,
                           .attribute = "SMP",
                           .object = "each port",
                           .value = envelope_of_sets_}};
  for (auto& [place, sets] : programmed_) {
    const auto [management_class, method, attribute] = place.second;
    const bool is_smp = management_class == UMAD_CLASS_SUBN_LID_ROUTED;
    all.push_back({.channel = Channel::hardware,
                   .code = code_of_set(is_smp ? 0 : management_class, attribute),
                   .attribute = name_of_attribute(management_class, method, attribute),
                   .object = name_of(place.first)});
    for (auto& [modifier, set] : sets) {
      // It is an order and no setting, so what counts is whether any Set of the step gave it.
      if (is_smp && attribute == UMAD_SM_ATTR_PORT_INFO) {
        lab::set(set.data.data(), IB_PORT_CLIENT_REREG_F, told_to_reregister_.count(place.first));
      }
      all.back().value += bytes_of(set);
      if (tells_repeats_) set.is_of_this_step = 0;
    }
  }
  told_to_reregister_.clear();
  for (auto& [place, reports] : std::exchange(reports_, {})) {
    all.push_back({.channel = Channel::report,
                   .code = place.second,
                   .attribute = fmt::format("Trap{}", place.second),
                   .object = name_of(place.first),
                   .value = std::move(reports)});
  }
  return all;
}

void Wiretap::forget(Guid node) {
  const std::lock_guard lock(mutex_);
  std::erase_if(programmed_, [&](const auto& entry) { return entry.first.first.node == node; });
}

}  // namespace ibconform::lab
