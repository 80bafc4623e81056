// One scenario, in a lab of its own.
#pragma once

#include "harness/results/report.h"
#include "harness/runner/run.h"
#include "tools/lab/core/lab_options.h"
#include "tools/lab/model/scenarios.h"
#include "tools/lab/process/process.h"

namespace ibconform {

struct TrialOptions {
  lab::LabOptions lab;
  RunOptions run;  // The filters, deviations, seed and --fail-fast.
  std::chrono::seconds patience{};
  bool may_lack_options = false;  // It is older than the OpenSM that the scenarios are written for.
};

// For the programs that this process starts from now on.
void make_memory_errors_show();

// Whether the filters leave the scenario anything to check.
bool has_something_to_check(const lab::Scenario& scenario, const std::vector<std::string>& filters);

// Call it in a job of the pool. What the SM does wrong is in the results; it throws only if the lab
// itself fails. They are incomplete, and have no cases, if the SM lacks an option.
Results try_scenario(const lab::Scenario& scenario, const TrialOptions& options);

}  // namespace ibconform
