// How long hosts would have no SA in one step of a drill. The lab's SMs run on quick timers, so
// where one waits for a timer, the longest wait with the site's own options counts in its place.
#pragma once

#include "tools/lab/events/settling.h"
#include "tools/lab/events/wiring.h"

namespace ibconform::lab {

// Make one before the step.
class Outage {
 public:
  using OptionsOf = std::function<SmOptions(const SubnetManager&)>;

  Outage(Lab& lab, OptionsOf site_options);

  // Call after each event, with what the step has done so far, and when that event began.
  void note_event(const Wiring::Work& work, Clock::time_point began);
  // A standby has been master since then, beside one that is still there. If that one was only
  // deaf, its SA has served the hosts until then.
  void note_usurper(const SubnetManager& heir, Clock::time_point since, bool sa_was_silent);
  void note_silence(Clock::duration time);

  // Whether two SMs that have each been master in this step now share a part of the fabric.
  bool has_joined_masters() const;
  // In the part of the fabric that waited longest. Call it once the lab is at rest.
  double seconds(const Wiring::Work& work) const;

 private:
  struct Before {
    unsigned terms = 0;
    pid_t pid = 0;
    bool was_master = false;
  };

  bool took_over(const SubnetManager& sm) const { return sm.terms() != before_.at(&sm).terms; }
  bool has_rival(const Island& island) const;
  double seconds_in(const Island& island, const Wiring::Work& work) const;
  double seconds_unserved(const Island& island, Clock::time_point until) const;
  double seconds_to_see_link(const SubnetManager& master, const Wiring::Work& work) const;
  double seconds_of_last_sweep(const SubnetManager& master) const;

  Lab& lab_;
  OptionsOf site_options_;
  Clock::time_point began_ = Clock::now();
  Clock::time_point last_event_ = began_;
  std::map<const SubnetManager*, Before> before_;
  std::optional<Clock::time_point> master_gone_;
  std::optional<Clock::time_point> first_cut_;
  double so_far_ = 0;
};

}  // namespace ibconform::lab
