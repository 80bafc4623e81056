// Sorts clues under their causes.
#pragma once

#include <vector>

#include "harness/diagnosis/clue.h"

namespace ibconform {

// The gravest cause comes first.
std::vector<Cause> fold(const std::vector<Clue>& clues);

}  // namespace ibconform
