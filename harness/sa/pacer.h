// Spaces events out in time, and further apart while the SA shows strain.
#pragma once

#include "harness/transport/world.h"

namespace ibconform {

class Pacer {
 public:
  // A rate of 0 means no cap.
  Pacer(World& world, double per_second)
      : world_(world), least_(per_second > 0 ? 1 / per_second : 0), gap_(least_) {}

  void wait() const { world_.sleep_until(next_); }
  // An event that was late does not earn a burst, beyond making up for oversleeping.
  void count() {
    const auto gap = std::chrono::duration_cast<Clock::duration>(gap_);
    next_ = std::max(next_, world_.now() - std::min<Clock::duration>(gap, Milliseconds(1))) + gap;
  }

  void slow_down(double factor) {
    gap_ = std::max(least_, std::min(std::max(gap_, Seconds(0.001)) * factor, Seconds(0.1)));
  }
  void recover() { gap_ = std::max(least_, gap_ * 0.9); }

 private:
  using Seconds = std::chrono::duration<double>;
  World& world_;
  Seconds least_;
  Seconds gap_;
  Clock::time_point next_;
};

}  // namespace ibconform
