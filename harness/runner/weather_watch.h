// Tells what the fabric and the SM have been doing since it was last asked.
#pragma once

#include "harness/inventory/fabric.h"
#include "harness/runner/confirmation.h"

namespace ibconform {

class WeatherWatch {
 public:
  explicit WeatherWatch(Fabric& fabric);

  // Refreshes the fabric, unless `only_if_active` and the SM has done nothing.
  Weather look(bool only_if_active);
  // Whether to look now rather than after the other cases: the fabric may be changing, a host
  // that has gone may be back by then, and the looks so far have cost little.
  bool worth_a_look();
  // Lets what the SM is in the middle of finish, so that a repeat does not meet it again.
  void pause_if_active();

 private:
  struct Reading {
    Guid sm{};
    std::optional<uint32_t> activity;
    size_t outages = 0;
  };
  Reading read();
  bool refresh();
  bool active_since_last(const Reading& now) const;

  Fabric& fabric_;
  Reading last_;
  size_t looks_ = 0;
  bool hosts_churn_ = false;
  size_t bytes_spent_ = 0;
};

}  // namespace ibconform
