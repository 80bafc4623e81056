// What a run does before and after its checks.
#pragma once

#include "harness/runner/run.h"

namespace ibconform {

// Undoes what killed runs on this port left behind, and says so in the notes.
void recover_leftovers(Client& client, Results& results);

// Undoes the last writes, applies --require, and adds the facts and notes of the run.
void finish_run(Client& client, const RunOptions& options, Results& results);

}  // namespace ibconform
