// What a run does before and after its checks.
#pragma once

#include "harness/runner/run.h"

namespace ibconform {

// Undoes what killed runs on this port left behind, and says so in the notes.
void recover_leftovers(Client& client, Results& results);

// Undoes the last writes, applies --require, and adds the facts and notes of the run.
void finish_run(Client& client, const RunOptions& options, Results& results);

// The port, the SM, the access and the traffic so far.
void add_session_facts(RunFacts& facts, const Client& client);

}  // namespace ibconform
