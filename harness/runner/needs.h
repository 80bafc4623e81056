// Decides, from what a check needs and what a run was given, whether its cases run.
#pragma once

#include "harness/runner/attempt.h"

namespace ibconform {

// A check that is left out is no part of the run, not even as a skip.
bool is_left_out(const Check& check, const RunOptions& options);

// Why its cases are skipped, if they are. `fabric` is null in a run on a record.
std::optional<Skipped> lack_of(const Check& check, const Fabric* fabric, const RunOptions& options);

}  // namespace ibconform
