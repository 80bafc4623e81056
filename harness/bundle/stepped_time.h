// The clock of a visit and of its replay. It moves only with requests, answers and waits, and never
// while the program computes. So a replay reads the times that the visit read, and decides alike.
#pragma once

#include <map>

#include "harness/bundle/bundle.h"

namespace ibconform {

class SteppedClock {
 public:
  explicit SteppedClock(Clock::time_point origin) : origin_(origin) {}

  VisitTime elapsed() const { return elapsed_; }
  Clock::time_point now() const { return origin_ + elapsed_; }
  VisitTime time_of(Clock::time_point point) const {
    return std::chrono::ceil<VisitTime>(point - origin_);
  }
  void advance_to(VisitTime time) { elapsed_ = std::max(elapsed_, time); }
  // Even a wait for no time takes some, or a loop that polls would never end.
  VisitTime end_of(Milliseconds wait) const {
    return elapsed_ + std::max<VisitTime>(wait, VisitTime(1));
  }

 private:
  Clock::time_point origin_;
  VisitTime elapsed_{};
};

// What a port has yet to deliver.
class DueArrivals {
 public:
  bool empty() const { return due_.empty(); }
  void add(VisitTime time, Arrival arrival) { due_.emplace(time, std::move(arrival)); }

  std::optional<Arrival> await(SteppedClock& clock, Milliseconds wait) {
    const VisitTime end = clock.end_of(wait);
    const bool comes = !due_.empty() && due_.begin()->first <= end;
    clock.advance_to(comes ? due_.begin()->first : end);
    if (!comes) return std::nullopt;
    return std::move(due_.extract(due_.begin()).mapped());
  }

 private:
  std::multimap<VisitTime, Arrival> due_;
};

}  // namespace ibconform
