// Plays one drill on a lab of its own, and has the runner check each step.
#pragma once

#include "harness/results/report.h"
#include "harness/runner/run.h"
#include "tools/lab/drills/stage.h"

namespace ibconform {

struct DrillSetting {
  lab::Blueprint blueprint;
  lab::LabOptions lab;
  lab::SmBuild old;             // For a drill that upgrades.
  RunOptions run;               // The filters, deviations, accepted changes and --strict.
  bool is_of_scenario = false;  // See lab::Moment, for both.
  bool engine_is_a_guess = false;
};

// The drill must be planned, and this must run under lab::supervise() with the shim preloaded. It
// ends at the first step that fails.
Report play(const lab::Drill& drill, const DrillSetting& setting);

}  // namespace ibconform
