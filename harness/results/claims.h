// What the verdicts of a report come to, in words for an operator who has not read the checks.
#pragma once

#include "harness/results/report.h"

namespace ibconform {

// What does not hold, and the weightiest of what does. Only checks that ran and passed back a
// claim.
std::string claims_about(const Report& report);

}  // namespace ibconform
