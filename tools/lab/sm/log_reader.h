// The sweeps that OpenSM's log calls failures. The lab never waits for a line of it: these only
// keep a sweep from counting, and tell sooner and better why a subnet does not come up.
#pragma once

#include <atomic>

#include "tools/lab/process/process.h"

namespace ibconform::lab {

class LogReader {
 public:
  explicit LogReader(Path log) : log_(std::move(log)) {}

  // What has been written so far is of earlier sweeps. From any thread.
  void note_sweep();

  struct Failure {
    std::string line;
    bool is_for_good;  // No routing engine will take the fabric.
  };
  // That of the last sweep, if it has logged one.
  std::optional<Failure> failure();

 private:
  Path log_;
  std::atomic<uintmax_t> sweep_began_ = 0;
  uintmax_t read_ = 0;
  uintmax_t failed_at_ = 0;
  Failure failure_{};
};

uintmax_t size_of(const Path& file);  // Zero if it is missing.

}  // namespace ibconform::lab
