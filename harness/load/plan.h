// Puts a mix to the SA at one rate, or at rising rates, and judges what came back.
#pragma once

#include "harness/load/load.h"
#include "harness/load/mix.h"

namespace ibconform {

// Rates are this host's own, in requests a second.
struct LoadPlan {
  double rate = 0;
  double top_rate = 0;  // The rate doubles up to this one.
  double seconds = 0;   // At each rate.
  double max_loss_percent = 0;
  double max_p99_ms = 0;  // 0 for no limit.
  double min_rate = 0;    // That a ramp must sustain.
};

// Adds the steps to `load`, and the stress.* cases to `results`, however the test ends.
void run_load(Client& client, const LoadMix& mix, const LoadPlan& plan, LoadTest& load,
              Results& results);

}  // namespace ibconform
