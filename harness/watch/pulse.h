// Turns probes and answers into outages.
#pragma once

#include <cstdint>
#include <deque>

#include "harness/results/timeline.h"

namespace ibconform::watching {

// A stretch of time, in seconds since the start.
struct Span {
  double from = 0;
  double to = 0;
};

class Pulse {
 public:
  struct Recovery {
    std::optional<Outage> outage;   // The one that this answer ends.
    std::optional<Span> disturbed;  // When the SM may have been replaced, and lost its memory.
  };

  // Returns whether the silence has now become an outage.
  bool probe_sent(uint32_t ticket, double now);
  // Any answer from the SA, to a probe or not.
  Recovery answered(uint32_t ticket, double now);
  void own_port_is_down(bool down, double now);

  bool ever_answered() const { return last_answer_.has_value(); }
  // Whether the SA is keeping up with the probes.
  bool steady() const { return ever_answered() && unanswered_ < 2; }
  bool awaits_an_answer() const { return unanswered_ > 0; }
  bool in_outage() const { return unanswered_ >= probes_of_an_outage; }
  // The last may be open.
  std::vector<Outage> outages(double now) const;

 private:
  // So that one lost packet is none, and nor is a pause of this program.
  static constexpr unsigned probes_of_an_outage = 3;

  Outage open_outage(double now) const;

  std::vector<Outage> outages_;
  std::optional<double> last_answer_;
  unsigned unanswered_ = 0;  // Probes since the last answer.
  double first_unanswered_ = 0;
  std::deque<uint32_t> latest_probes_;
  std::optional<double> port_down_since_;
  double port_down_seconds_ = 0;
};

}  // namespace ibconform::watching
