// Ends a scenario's waiting once it has made no progress for too long.
#pragma once

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

namespace ibconform {

// It bites by sending this process SIGTERM, on which the lab and the checks both give up.
class Watchdog {
 public:
  // It counts its naps and not the clock, as time in which the lab stood still is not the SM's.
  explicit Watchdog(std::chrono::seconds patience)
      : thread_([this, patience](const std::stop_token& stop) {
          constexpr auto nap = std::chrono::milliseconds(20);
          while (!stop.stop_requested() && naps_++ * nap <= patience)
            std::this_thread::sleep_for(nap);
          if (stop.stop_requested()) return;
          bitten_ = true;
          kill(getpid(), SIGTERM);
        }) {}

  void feed() { naps_ = 0; }
  bool has_bitten() const { return bitten_; }

 private:
  std::atomic<int64_t> naps_ = 0;  // Since it was fed.
  std::atomic<bool> bitten_ = false;
  std::jthread thread_;
};

}  // namespace ibconform
