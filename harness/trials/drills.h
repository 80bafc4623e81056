// What the steps of drills cost. None of it is a failure.
#pragma once

#include <string>
#include <vector>

namespace ibconform {

// All its text is safe to print.
struct StepAccount {
  std::string event;
  bool has_sm = true;  // Without one, nothing was checked.
  double sa_away = 0;  // In seconds.
  std::vector<std::string> hosts_cut_off;
  size_t routes = 0;  // Between the hosts that were there both before and after.
  size_t routes_moved = 0;
};

struct DrillAccount {
  std::string name;
  std::string about;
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

}  // namespace ibconform
