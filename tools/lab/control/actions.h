// The actions of `ibconform lab-control`. Nodes and ports are named as in model/names.h.
#pragma once

#include "tools/lab/events/wiring.h"

namespace ibconform::lab {

using Words = std::vector<std::string>;

// What follows a change.
struct Sequel {
  // A sweep by itself, a sweep once the master is told to, or an election.
  enum Kind { none, trap, reread, election } kind;
  const SubnetManager* reader = nullptr;  // The SM that was given files.
};

struct ControlAction {
  std::string_view name;
  std::string_view operands;
  size_t least;
  size_t most;
  std::string_view effect;
  Sequel (*change)(Lab&, Wiring&, const Words& operands);  // Null for exec.
};

// Throws UsageError.
const ControlAction& action_named(std::string_view name);
std::string action_help();

}  // namespace ibconform::lab
