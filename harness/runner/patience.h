// How long to wait for one kind of event that a faulty SA may never bring about.
#pragma once

#include <functional>

#include "harness/transport/mad_port.h"

namespace ibconform {

// An event gets its full time until it has once stayed away. That is a failure already, so later
// waits are short: otherwise each case and each repeat would pay for the same fault again.
class Patience {
 public:
  explicit Patience(Milliseconds full) : full_(full) {}

  Milliseconds allowed() const;
  void came_after(Clock::duration delay);
  void stayed_away();

  // Asks less and less often, and a last time when allowed() has passed since `start`.
  bool poll(const std::function<bool()>& has_come, Clock::time_point start = Clock::now());

 private:
  Milliseconds full_;
  Milliseconds slowest_{0};
  unsigned misses_ = 0;
  bool missed_last_ = false;
};

}  // namespace ibconform
