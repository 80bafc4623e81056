// Changing the lab from inside it: the actions of `ibconform lab-control`, and both ends of the
// socket that carries them.
#pragma once

#include <cstdint>
#include <optional>

#include "tools/lab/control/events.h"

namespace ibconform::lab {

class Lab;
using Words = std::vector<std::string>;

struct ControlAction {
  std::string_view name;
  std::string_view operands;
  size_t least;
  size_t most;
  std::string_view effect;
  Event (*event)(const Words& operands);  // Null for exec, which changes nothing.
};

// Throws UsageError.
const ControlAction& action_named(std::string_view name);
std::string action_help();

// Has the lab perform an action; with `wait`, until the SM has taken the change in. Files are
// passed by content. It returns what the SM has said of them, or for exec the host's exact name.
// Throws UsageError or CouldNotTest.
std::string control(std::string_view action, const Words& operands, bool wait = true);

// Answers one call of control().
void serve_control(int listener, Lab& lab);

}  // namespace ibconform::lab
