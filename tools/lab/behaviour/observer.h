// Writes a transcript of a running lab, step by step.
#pragma once

#include "tools/lab/behaviour/interview.h"
#include "tools/lab/behaviour/known_records.h"

namespace ibconform::lab {

class Observer {
 public:
  // Make one before the SMs start.
  Observer(Lab& lab, std::vector<uint64_t> numbers, const std::set<std::string>& narrowed);

  // Does the work, which returns what is wrong with the SMs, if anything. Then it notes the
  // hardware, the Reports and the files. False if there is no point in another step.
  bool step(std::string when, const std::function<std::string()>& work);
  void note(Sample sample);
  // Only for steps that bring a known number of sweeps, which those of a drill do not.
  void tell_repeated_sets() { tap_.tell_repeats(); }
  // Until the SMs have nothing left to do.
  void await_rest();

  Asker asker_at(PortAddress port) const { return {port, name_of(port)}; }
  std::vector<AnyReply> ask(SubnetManager& sm, const Asker& asker,
                            const std::vector<Request>& requests) {
    return interview_.ask(sm, asker, requests);
  }
  // Asks the master for all its tables, and learns from them.
  void survey(SubnetManager& sm, size_t most_ports, Dice dice);
  KnownRecords& known() { return known_; }
  Transcript take() { return std::move(transcript_); }

 private:
  std::string name_of(PortAddress port) const;
  void note_files(const SubnetManager& sm);

  Lab& lab_;
  Wiretap tap_;
  Interview interview_;
  KnownRecords known_;
  Transcript transcript_;
  uint32_t step_ = 0;
  std::string when_;
};

}  // namespace ibconform::lab
