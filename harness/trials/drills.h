// What the steps of drills cost. None of it is a failure.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/trials/costs.h"

namespace ibconform {

// All its text is safe to print.
struct StepAccount {
  std::string event;  // As a drill has it.
  std::string in_words;
  bool has_sm = true;  // Without one, nothing was checked.
  bool new_master = false;
  double sa_away = 0;  // In seconds.
  HostLosses hosts;    // By this step, and not by those before it.
  size_t routes = 0;   // Between the hosts that were there both before and after.
  size_t routes_moved = 0;
  std::optional<routing::BandwidthLeft> bandwidth;  // Of what the drill began with.
};

struct DrillAccount {
  std::string name;
  std::string about;
  bool upgrades = false;
  bool failed = false;
  std::vector<StepAccount> steps;  // Up to the one that failed.
};

struct DrillReport {
  std::vector<DrillAccount> drills;
};

extern const char* const drill_times_caveat;

// A table for people, with a row for the worst of a drill's steps, or one for each step.
std::vector<std::string> drill_columns();
std::vector<std::string> drill_row(const DrillAccount& drill);
std::vector<std::vector<std::string>> step_rows(const DrillAccount& drill);

// The worst of these steps, as the end of a sentence.
std::string cost_in_words(std::span<const StepAccount> steps);
// "failed at step 2, when ...", of a drill that did.
std::string failure_in_words(const DrillAccount& drill);
// One for each drill.
std::vector<std::string> drill_sentences(const DrillReport& report);

}  // namespace ibconform
