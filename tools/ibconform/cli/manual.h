// What is generated from the commands' own flags, so that it cannot go stale.
#pragma once

#include "tools/ibconform/cli/command.h"

namespace ibconform {

// A flag that a command declares, as data.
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

// osmtest declares no flags, since it parses its own, so its list comes as text.
std::string man_page(std::string_view osmtest_flags);
std::string bash_completion();
std::string zsh_completion();

}  // namespace ibconform
