// Turns probes and answers into outages, and says which probe to send.
//
// OpenSM serves no host while it holds its lock, as when it routes, but still answers
// ClassPortInfo. So only a request that needs the lock shows service. Each of those keeps one of
// the SM's threads until the lock is free, and the same threads answer the standbys' polls. So in a
// silence few are sent, and they wait long; the other probes only look for signs of life.
#pragma once

#include <cstdint>

#include "harness/watch/timeline.h"

namespace ibconform::watching {

enum class Probe { service, life };

class Pulse {
 public:
  // In seconds. A probe of service must wait at least this long for its answer.
  static constexpr double longest_gap = 64;

  struct Recovery {
    std::optional<Outage> outage;  // The one that this answer ends.
    std::optional<Span> dropped;   // When requests were lost, so the SM may have been replaced.
  };

  Probe next_probe(double now) const;
  // Returns whether the silence has now become an outage.
  bool probe_sent(Probe probe, uint32_t ticket, double now);
  // Any answer that needed the lock, to a probe or not.
  Recovery served(uint32_t ticket, double now);
  void saw_life(uint32_t ticket);
  void saw_no_life();
  void own_port_is_down(bool down, double now);

  bool ever_served() const { return last_served_.has_value(); }
  // Whether the SA is keeping up with the probes.
  bool steady() const { return ever_served() && missed() == 0; }
  bool awaits_service() const { return silence_.has_value(); }
  bool in_outage() const { return missed() >= misses_of_an_outage; }
  // The last may be open.
  std::vector<Outage> outages(double now) const;

 private:
  // So that one lost packet is none, and nor is a pause of this program.
  static constexpr unsigned misses_of_an_outage = 2;

  // From a probe of service until the next answer.
  struct Silence {
    double since = 0;
    unsigned missed = 0;  // Probes that had no answer by the time of the next.
    std::optional<uint32_t> awaited;
    uint32_t first_repeat = 0;  // The probe that followed the first miss.
    unsigned service_probes = 0;
    uint32_t last_service_probe = 0;
    double last_service_probe_at = 0;
    bool alive = false;  // These two are since the last probe of service.
    bool was_dead = false;
  };

  unsigned missed() const { return silence_ ? silence_->missed : 0; }
  Outage open_outage(double now) const;

  std::vector<Outage> outages_;
  std::optional<double> last_served_;
  std::optional<Silence> silence_;
  std::optional<double> port_down_since_;
  double port_down_seconds_ = 0;
};

}  // namespace ibconform::watching
