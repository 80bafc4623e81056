// What `gtest` shares with `run`: the flags for the port, the key, the level and the checks.
#pragma once

#include "harness/results/report.h"
#include "harness/runner/run.h"
#include "tools/ibconform/cli/command.h"

namespace ibconform {

struct CheckRun {
  virtual ~CheckRun() = default;
  // Call it first, and once. Throws UsageError.
  virtual RunOptions& read_inputs() = 0;
  // Visits the fabric, and leaves nothing behind there.
  virtual Report make() = 0;
};

std::shared_ptr<CheckRun> declare_check_run(Flags& flags);

}  // namespace ibconform
