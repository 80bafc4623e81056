// What `explain` prints.
#pragma once

#include <string>
#include <vector>

#include "harness/results/deviations.h"

namespace ibconform {

// About a case, or about its whole check if it has no variant.
std::string explanation_of(const CaseResult& subject, const std::vector<Deviation>& deviations);

}  // namespace ibconform
