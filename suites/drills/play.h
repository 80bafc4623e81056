// Plays one drill on a lab of its own, and checks the invariants after each step.
#pragma once

#include "harness/results/report.h"
#include "harness/runner/run.h"
#include "tools/lab/drills/stage.h"

namespace ibconform::drills {

struct Setting {
  lab::Blueprint blueprint;
  lab::LabOptions lab;
  lab::SmBuild old;  // For a drill that upgrades.
  std::vector<Deviation> deviations;
  DiffOptions changes;
  bool strict = false;
  // The routing engine may not be the fabric's, so a credit loop is only a warning.
  bool engine_is_a_guess = false;
  // Otherwise the fabric and the options are a scenario's, and advice about them helps nobody.
  bool advises_a_site = true;
};

// The drill must be planned, and this must run under lab::supervise() with the shim preloaded. The
// report has a case for each invariant that was put to the test, and ends at the first step that
// fails.
Report play(const lab::Drill& drill, const Setting& setting);

}  // namespace ibconform::drills
