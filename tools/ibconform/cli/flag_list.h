// The flags that a command declares, as data for the man page and the shell completions.
#pragma once

#include "tools/ibconform/cli/command.h"

namespace ibconform {

struct FlagFacts {
  std::vector<std::string> names;  // With their dashes; none for a positional argument.
  std::string positional;          // The name of a positional argument.
  std::string value;               // FILE, N and so on; empty for a flag that takes no value.
  std::vector<std::string> choices;
  std::string help;
  bool required = false;
  bool repeats = false;
};

std::vector<FlagFacts> flags_of(const Command& command);

}  // namespace ibconform
