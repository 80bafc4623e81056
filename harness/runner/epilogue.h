// What a run does before and after its checks.
#pragma once

#include "harness/runner/motion.h"
#include "harness/runner/run.h"

namespace ibconform {

// Undoes what killed runs on this port left behind, and says so in the notes.
void recover_leftovers(Client& client, Results& results);

// A mismatch that did not last, and the case that met it.
struct Forgiven {
  std::string case_name;
  Finding finding;
};

// Says what changed during the run and what was forgiven. A forgiven mismatch that names nothing
// that was seen to move may be the SA's fault, and is a warning.
void add_changes(const Fabric& fabric, const Motion& motion, bool sm_swept,
                 const std::vector<Forgiven>& forgiven, Results& results);

// Undoes the last writes, applies --require, and adds the facts and notes of the run.
void finish_run(Client& client, const RunOptions& options, Results& results);

// The accepted changes, which are no findings, and the notes of the diff.
void add_inventory_notes(const Diff& diff, Results& results);

// The port, the SM, the access and the traffic so far.
void add_session_facts(RunFacts& facts, const Client& client);

}  // namespace ibconform
