// A step of a drill, for those who do not know how drills are written.
#pragma once

#include "tools/lab/drills/drill.h"

namespace ibconform {

// "leaf1 loses power and the master SM dies". Without keys, and safe to print.
std::string in_words(const lab::Step& step);

}  // namespace ibconform
