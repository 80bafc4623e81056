// What a run does before and after its checks.
#pragma once

#include "harness/fabric/motion.h"
#include "harness/runner/run.h"

namespace ibconform {

// Says on standard error how many requests --exhaustive will send and how long they will take,
// going by a few timed queries. Says nothing if the SA does not answer those; the checks will.
void announce_exhaustive_run(Fabric& fabric);

// Undoes what killed runs on this port left behind, and says so in the notes.
void recover_leftovers(Client& client, Results& results);

// A mismatch that did not last, and the case that met it.
struct Forgiven {
  std::string case_name;
  Finding finding;
  bool excused;
};

// Says what changed during the run and what was forgiven. A warning that went away without an
// excuse may be the SA's fault, and stays a warning.
void add_changes(const Fabric& fabric, const Motion& motion, bool sm_swept,
                 const std::vector<Forgiven>& forgiven, Results& results);

// Undoes the last writes, applies --require, and adds the facts and notes of the run. One on a
// record has no client.
void finish_run(Client* client, const RunOptions& options, Results& results);

// The accepted changes, which are no findings, and the notes of the diff.
void add_inventory_notes(const Diff& diff, Results& results);

// The port, the SM, the access and the traffic so far.
void add_session_facts(RunFacts& facts, const Client& client);

// For Report::view: this port's partitions, SM, link and broadcast groups. A few small requests;
// what the SA does not answer is left out.
std::map<std::string, std::string> view_from(Client& client);

}  // namespace ibconform
