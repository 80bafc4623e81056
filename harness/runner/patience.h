// How long to wait for one kind of event that a faulty SA may never bring about.
#pragma once

#include <functional>

#include "harness/transport/world.h"

namespace ibconform {

// An event gets its full time until it has once stayed away. That is a failure already, so later
// waits are short: otherwise each case and each repeat would pay for the same fault again.
class Patience {
 public:
  explicit Patience(Milliseconds full) : full_(full) {}

  Milliseconds allowed() const;
  void came_after(Clock::duration delay);
  void stayed_away();

  // Asks less and less often, and a last time when allowed() has passed, from now or `since`.
  bool poll(World& world, const std::function<bool()>& has_come,
            std::optional<Clock::time_point> since = {});

 private:
  Milliseconds full_;
  Milliseconds slowest_{0};
  unsigned misses_ = 0;
  bool missed_last_ = false;
};

}  // namespace ibconform
