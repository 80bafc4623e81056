// What is generated from the commands' own flags, so that it cannot go stale.
#pragma once

#include <string>

namespace ibconform {

// osmtest declares no flags, since it parses its own, so its list comes as text.
std::string man_page(std::string_view osmtest_flags);
std::string bash_completion();
std::string zsh_completion();

}  // namespace ibconform
