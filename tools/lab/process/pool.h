// Runs jobs side by side, each in a process of its own.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tools/lab/process/process.h"

namespace ibconform::lab {

struct Job {
  // It runs under supervise(), so it may build a Lab. Nothing but the bytes comes back.
  std::function<std::string()> work;
  Clock::duration limit = std::chrono::minutes(10);
};

struct JobOutcome {
  std::string bytes;
  std::string failure;  // What it threw, that its lab was in trouble, or that it crashed or ran out
                        // of time.
  double seconds = 0;
};

// How many cores this process may use.
unsigned usable_cores();

// Starts the jobs in order, and hands each outcome to `take` as it comes, with the job's index.
// Once that returns false, the other jobs are ended and have no outcome. A job's UsageError is
// thrown again here, and Ctrl-C throws Interrupted; no process outlives the call.
// The caller must have one thread, and so no Lab of its own.
void run_jobs(const std::vector<Job>& jobs, unsigned at_once,
              const std::function<bool(size_t, JobOutcome)>& take);

}  // namespace ibconform::lab
