// Tries one program on many scenarios, side by side.
#pragma once

#include "harness/trials/candidate.h"
#include "harness/trials/qualification.h"
#include "tools/ibconform/cli/deviation_flags.h"
#include "tools/ibconform/qualify/trial.h"
#include "tools/lab/drills/drill.h"

namespace ibconform {

struct Campaign {
  TrialOptions options;  // Each lab keeps its files in a folder under `lab.keep`.
  DeviationFlags deviations;
  Candidate candidate;
  unsigned jobs = 1;

  // Whether the filters leave the scenario anything to do.
  bool wants(const lab::Scenario& scenario) const;
  // The command that runs it again.
  std::string command_for(const lab::Scenario& scenario) const;
  // Fills in `candidate`, and comes before run(). Throws UsageError if the program is no OpenSM.
  void identify();
  // Gives a trial for each scenario. Returns why it was cut short, if it was, but for --fail-fast.
  std::string run(const std::vector<lab::Scenario>& scenarios, std::vector<Trial>& trials) const;
};

// Whether the OpenSM with this banner lacks what the scenario takes.
bool is_too_old(const std::string& banner, const lab::Scenario& scenario);
// Those that it names, and that have a check which the filters ask for.
std::vector<lab::Drill> drills_for(const lab::Scenario& scenario,
                                   const std::vector<std::string>& filters);

}  // namespace ibconform
