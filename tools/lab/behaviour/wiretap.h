// Listens to all that the SMs of a lab send: their SMPs, their Reports and their answers.
#pragma once

#include <condition_variable>
#include <set>

#include "tools/lab/behaviour/transcript.h"
#include "tools/lab/network/mad_server.h"

namespace ibconform::lab {

class Wiretap {
 public:
  explicit Wiretap(MadServer& server);
  Wiretap(const Wiretap&) = delete;
  ~Wiretap();

  // Answers are kept for requests with TIDs of 32 bits, which no agent and no host has.
  bool await_answer(uint32_t tid, Clock::duration limit);
  // As Sample::value has it.
  std::string take_answer(uint32_t tid);

  // What the hardware has been told, and the Reports since the last call. They have no step yet.
  std::vector<Sample> take_samples(const std::function<std::string(PortAddress)>& name_of);

  // From now on, samples tell a Set that was sent again from one that was not.
  void tell_repeats() { tells_repeats_ = true; }

 private:
  using Attribute = std::tuple<uint8_t, uint8_t, uint16_t>;  // After its class and the method.

  void hear(MadLayer& layer, std::optional<PortAddress> to, Packet& packet);
  void forget(Guid node);
  void hear_set(PortAddress to, Packet& set);
  void hear_other_smp(PortAddress to, Packet& smp);
  void hear_report(MadLayer& layer, PortAddress to, Packet& report);

  MadServer& server_;
  std::mutex mutex_;
  std::condition_variable answered_;
  std::map<uint32_t, std::string> answers_;
  // By end port, attribute, and modifier and part.
  std::map<std::pair<PortAddress, Attribute>, std::map<std::pair<uint32_t, size_t>, Programmed>>
      programmed_;
  std::string envelope_of_sets_;
  bool tells_repeats_ = false;
  std::set<PortAddress> told_to_reregister_;
  std::map<std::pair<PortAddress, uint16_t>, std::string> reports_;  // By subscriber and trap.
  std::set<uint64_t> report_tids_;
};

}  // namespace ibconform::lab
