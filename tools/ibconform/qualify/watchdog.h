// Ends a scenario's waiting once it has made no progress for too long.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "tools/lab/process/process.h"

namespace ibconform {

// It bites by sending this process SIGTERM, on which the lab and the checks both give up.
class Watchdog {
 public:
  explicit Watchdog(lab::Clock::duration patience);

  // Starts the time again.
  void feed();
  bool has_bitten() const;

 private:
  void keep_watch(const std::stop_token& stop);

  lab::Clock::duration patience_;
  mutable std::mutex mutex_;
  lab::Clock::duration waited_{};  // Since it was fed.
  bool bitten_ = false;
  std::jthread thread_;
};

}  // namespace ibconform
