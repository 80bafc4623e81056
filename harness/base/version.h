#pragma once

#include <string>

namespace ibconform {

// The release number and the commit that was built, as in "0.1.0 (1a2b3c4d5e6f)".
std::string version();

}  // namespace ibconform
