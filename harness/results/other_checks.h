// The checks that reports name but that `run` cannot select: those of other commands, and the steps
// of a run that can go wrong.
#pragma once

#include <string_view>
#include <vector>

#include "harness/results/results.h"

namespace ibconform {

const std::vector<Check>& other_checks();

// Throws std::logic_error if there is none with this id.
const Check& other_check(std::string_view id);

}  // namespace ibconform
