#pragma once

#include <string>

namespace ibconform {

// How much a run may do to the SA. Each level includes those before it.
enum class Level { read, write, disruptive };

std::string to_text(Level level);
// The flag that enables a level above read.
std::string flag_for(Level level);

}  // namespace ibconform
