// Sorts clues under their causes.
#pragma once

#include <vector>

#include "harness/results/clue.h"

namespace ibconform {

// The gravest cause comes first. Up to `most_alike` objects with one symptom each have a cause of
// their own; more than that share one.
std::vector<Cause> fold(const std::vector<Clue>& clues, size_t most_alike);

}  // namespace ibconform
