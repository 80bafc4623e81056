#pragma once

#include "harness/results/report.h"

namespace ibconform {

// JUnit XML that Jenkins, GitLab and GitHub's reporters all read the same way.
std::string junit_report(const Report& report);

}  // namespace ibconform
