// What the MAD layer does to follow the lab's own SMs.
#include <algorithm>

#include "tools/lab/network/mad_layer.h"
#include "tools/lab/network/port_info.h"

namespace ibconform::lab {

void MadLayer::expect_sm(PortAddress port) {
  // The last one is dead, but its packets may not all have been read.
  for (auto& [tag, agent] : agents_) {
    if (agent.port == port) agent.sm = nullptr;
  }
  sms_[port].expect_new_program();
}

// Only an SM answers Gets of subnet management or of the SA.
SmConduct* MadLayer::conduct_behind(const OpenFile& file, const AgentRequest& claims) {
  const auto found = sms_.find(file.port);
  if (found == sms_.end()) return nullptr;
  SmConduct& sm = found->second;
  constexpr std::array<uint8_t, 3> classes{UMAD_CLASS_SUBN_LID_ROUTED,
                                           UMAD_CLASS_SUBN_DIRECTED_ROUTE, UMAD_CLASS_SUBN_ADM};
  if (sm.facts().process == 0 && claims.takes(UMAD_METHOD_GET) &&
      std::ranges::count(classes, claims.management_class) != 0) {
    sm.note_program(file.process, hardware_.status(file.port));
  }
  return sm.facts().process == file.process ? &sm : nullptr;
}

bool MadLayer::sm_awaits_answer(PortAddress port) {
  const SmConduct& sm = sms_[port];
  return std::ranges::any_of(pending_, [&](auto& entry) {
    return agents_.at(entry.second.sender).sm == &sm && sm.waits_for(entry.second.request);
  });
}

void MadLayer::put_to_sm(PortAddress port, Packet question) {
  const Agent* taker = taker_of(port, question.header());
  if (taker != nullptr && taker->sm != nullptr) hand_over(*taker, std::move(question));
}

void MadLayer::question_sm(PortAddress port) { put_to_sm(port, sms_[port].ask_for_sm_info()); }

bool MadLayer::takes_answer_to_question(const Agent& sender, Packet& response) {
  if (sender.sm == nullptr || !sender.sm->takes_response(response)) return false;
  const SmFacts& facts = sender.sm->facts();
  const PortStatus port = hardware_.status(sender.port);
  if (response.is_smp() && facts.has_shown_role && facts.role == SmFacts::Role::master &&
      port.state == port_active) {
    put_to_sm(sender.port, sender.sm->ask_for_own_path(port.lid));
  } else {
    release_queries(sender.port);
  }
  return true;
}

void MadLayer::hold_queries(PortAddress port, std::chrono::milliseconds longest) {
  held_queries_.try_emplace(port);
  after(longest, [this, port] { release_queries(port); });
}

void MadLayer::release_queries(PortAddress port) {
  auto held = held_queries_.extract(port);
  if (!held) return;
  for (Packet& query : held.mapped()) put_to_sm(port, std::move(query));
}

}  // namespace ibconform::lab
