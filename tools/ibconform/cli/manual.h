// What is generated from the commands' own flags, so that it cannot go stale.
#pragma once

#include <string>

namespace ibconform {

std::string man_page();
std::string bash_completion();
std::string zsh_completion();

}  // namespace ibconform
