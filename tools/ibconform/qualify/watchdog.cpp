#include "tools/ibconform/qualify/watchdog.h"

#include <unistd.h>

#include <csignal>

namespace ibconform {

Watchdog::Watchdog(lab::Clock::duration patience)
    : patience_(patience), thread_([this](const std::stop_token& stop) { keep_watch(stop); }) {}

void Watchdog::feed() {
  const std::lock_guard lock(mutex_);
  waited_ = {};
}

bool Watchdog::has_bitten() const {
  const std::lock_guard lock(mutex_);
  return bitten_;
}

// It counts its naps and not the clock, as time in which the lab itself stood still is not the
// SM's.
void Watchdog::keep_watch(const std::stop_token& stop) {
  constexpr auto length_of_nap = std::chrono::milliseconds(200);
  std::unique_lock lock(mutex_);
  std::condition_variable_any nap;
  while (!stop.stop_requested()) {
    if (waited_ > patience_) {
      bitten_ = true;
      kill(getpid(), SIGTERM);
      return;
    }
    nap.wait_for(lock, stop, length_of_nap, [] { return false; });
    waited_ += length_of_nap;
  }
}

}  // namespace ibconform
