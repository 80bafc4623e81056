// Keeps a client to its share of the SA's time. The time that it spends waiting for answers counts
// as the SA's work, and is paid for by rest. So it slows down as the SA does, whatever the cause.
#pragma once

#include "harness/base/interrupt.h"
#include "harness/transport/world.h"

namespace ibconform {

class TimeShare {
 public:
  TimeShare(World& world, double share) : world_(world), share_(share) {}

  // For an answer that has just come. Requests that were out together are counted once.
  void charge_since(Clock::time_point sent) {
    const Clock::time_point start = std::max(sent, last_answer_);
    last_answer_ = world_.now();
    rested_ = std::max(rested_, start - most_saved) +
              std::chrono::duration_cast<Clock::duration>((last_answer_ - start) / share_);
  }

  void rest() const {
    while (world_.now() < rested_ && !interrupted())
      world_.sleep_until(std::min(rested_, world_.now() + longest_nap));
  }

 private:
  // Time in which nothing was asked, as while a table is judged, counts as rest up to this much.
  static constexpr Milliseconds most_saved{500};
  static constexpr Milliseconds longest_nap{100};

  World& world_;
  double share_;
  Clock::time_point last_answer_;
  Clock::time_point rested_;
};

}  // namespace ibconform
