// Tells what the SM and the fabric have been doing since the tables were read.
#pragma once

#include "harness/fabric/fabric.h"
#include "harness/fabric/motion.h"

namespace ibconform {

struct Weather {
  // A sweep stands still for this long while it waits for a node that has gone.
  static constexpr Milliseconds longest_lull{1000};
  // Tables that are read after this much quiet are seldom of the middle of a sweep.
  static constexpr Milliseconds settling_time{200};

  Clock::time_point since;  // When the tables were read.
  Clock::time_point now;
  bool began_quietly = false;  // The SM had been quiet for the settling time by then.
  bool sm_was_active = false;  // It has sent an SMP.
  bool sm_was_busy = false;    // More than it takes to answer standbys.
  bool sm_swept = false;       // Enough for a sweep.
  bool sa_was_away = false;    // It restarted or moved, and may have forgotten our writes.
  Clock::duration quiet{};     // For how long the SM has not been busy.
  // The time that an SM which is never quiet gets to bring a port up.
  Clock::duration patience{};
};

class WeatherWatch {
 public:
  static constexpr Milliseconds pause_between_looks{250};

  explicit WeatherWatch(Fabric& fabric);

  const Motion& motion() const { return motion_; }
  bool sm_swept_unasked() const { return swept_unasked_; }

  // Costs one small query.
  Weather look();
  // Looks until the SM has been quiet for that long, or the time is up.
  Weather await_quiet(Clock::duration quiet, Clock::duration at_most);
  // Remembers the fabric's first nodes, ports and links, as soon as it has fetched them.
  void keep_up();
  // Asks about these ports alone, as far as the last look gives cause to.
  void probe(const std::set<Lid>& lids);
  // Begins anew with fresh tables, and returns the weather of the old ones. See Fabric::renew().
  Weather renew();
  // At the end of a run, so that changes that upset no case are known too.
  void take_last_look();

 private:
  // What the SM says of itself.
  struct Pulse {
    Clock::time_point time;
    Guid sm{};
    std::optional<uint32_t> smps;
    size_t outages = 0;
    size_t own_changes = 0;
  };
  Pulse take_pulse();
  static bool busy_between(const Pulse& before, const Pulse& after);
  void read_topology();

  Fabric& fabric_;
  Motion motion_;
  Pulse start_;  // From before the tables were read.
  Pulse latest_;
  Clock::time_point since_;
  Clock::time_point quiet_since_;
  bool began_quietly_ = false;
  bool may_be_in_a_sweep_ = false;
  bool swept_unasked_ = false;
  std::map<Lid, std::optional<uint32_t>> probed_at_;  // The SM's count of SMPs.
};

}  // namespace ibconform
