// Tells what the fabric and the SM have been doing since it was last asked.
#pragma once

#include "harness/fabric/fabric.h"
#include "harness/runner/confirmation.h"

namespace ibconform {

class WeatherWatch {
 public:
  WeatherWatch(Fabric& fabric, Motion& motion);

  // Refreshes the fabric, unless `only_if_active` and the SM has done nothing.
  Weather look(bool only_if_active);
  // Whether to look now rather than after the other cases: the fabric may be changing, a host
  // that has gone may be back by then, and the looks so far have cost little.
  bool worth_a_look();
  // Lets what the SM is in the middle of finish, so that a repeat does not meet it again.
  // Each call waits longer than the last.
  void pause_if_active();
  // At the end of a run, so that changes that upset no case are known too.
  void take_last_look();
  bool sm_swept_in_the_run() const { return swept_in_the_run_; }

 private:
  struct Reading {
    Guid sm{};
    std::optional<uint32_t> activity;
    size_t outages = 0;
    size_t own_changes = 0;
  };
  Reading read();
  bool refresh();
  void observe();
  bool active_since_last(const Reading& now) const;
  bool swept_since_last(const Reading& now);
  bool sweep_may_go_on() const;

  Fabric& fabric_;
  Motion& motion_;
  Clock::time_point began_ = Clock::now();
  Reading last_;
  std::optional<Clock::time_point> last_sweep_;
  bool swept_in_the_run_ = false;
  bool ever_active_ = false;
  unsigned pauses_ = 0;
  size_t looks_ = 0;
  size_t bytes_spent_ = 0;
};

}  // namespace ibconform
