// How far the sending of a load is behind its schedule, and whose doing that is.
#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <unordered_map>

#include "harness/transport/flow_control.h"

namespace ibconform {

// A request leaves late when this host is short of time, or awaits as many answers as it can. The
// wait is the SA's only if answers are missing because they queue there, and not because they are
// lost or always take that long. Times count from the start of the load.
class LoadLag {
 public:
  using Seconds = std::chrono::duration<double>;

  explicit LoadLag(double rate) : rate_(rate) {}

  // Of the latest request: how late it left, and whether that was mostly the SA's doing.
  Seconds total() const { return total_; }
  bool is_the_sas() const { return sas_at_sending_ > total_ / 2; }

  void note_sent(Seconds now) {
    total_ = std::max(now - due(sent_), Seconds{});
    sas_ = sas_at_sending_ = std::min(sas_, total_);
    in_flight_[sent_++] = sas_;
    last_event_ = now;
  }

  // `round_trip` is nothing for a lost request. Returns how long the SA kept it from leaving.
  Seconds note_ended(size_t index, Seconds now, std::optional<Seconds> round_trip) {
    if (round_trip) fastest_ = std::min(fastest_, *round_trip);
    if (round_trip && in_flight_.size() >= most_requests_in_flight && was_queued(index)) {
      sas_ += std::max(now - std::max(last_event_, due(sent_)), Seconds{});
    }
    last_event_ = now;
    return in_flight_.extract(index).mapped();
  }

 private:
  Seconds due(size_t index) const { return Seconds(static_cast<double>(index) / rate_); }

  // Whether far more were sent behind it than the SA's quickest answer accounts for.
  bool was_queued(size_t index) const {
    const double unexplained = static_cast<double>(sent_ - index) - fastest_.count() * rate_;
    return 2 * unexplained >= static_cast<double>(most_requests_in_flight);
  }

  double rate_;
  size_t sent_ = 0;
  std::unordered_map<size_t, Seconds> in_flight_;
  Seconds fastest_ = Seconds::max();
  Seconds last_event_{};
  Seconds total_{};
  Seconds sas_{};
  Seconds sas_at_sending_{};
};

}  // namespace ibconform
