#include "tools/ibconform/qualify/watchdog.h"

#include <unistd.h>

#include <csignal>

namespace ibconform {

Watchdog::Watchdog(lab::Clock::duration patience)
    : patience_(patience), thread_([this](const std::stop_token& stop) { keep_watch(stop); }) {}

void Watchdog::feed() {
  const std::lock_guard lock(mutex_);
  fed_ = lab::Clock::now();
}

bool Watchdog::has_bitten() const {
  const std::lock_guard lock(mutex_);
  return bitten_;
}

void Watchdog::keep_watch(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  std::condition_variable_any nap;
  while (!stop.stop_requested()) {
    if (lab::Clock::now() - fed_ > patience_) {
      bitten_ = true;
      kill(getpid(), SIGTERM);
      return;
    }
    nap.wait_for(lock, stop, std::chrono::milliseconds(200), [] { return false; });
  }
}

}  // namespace ibconform
