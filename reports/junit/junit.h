#pragma once

#include "harness/results/report.h"

namespace ibconform {

// The rule, the findings and their remedies, as the text of a test that did not pass.
std::string evidence_of(const CaseResult& result);

// JUnit XML that Jenkins, GitLab and GitHub's reporters all read the same way.
std::string junit_report(const Report& report);

}  // namespace ibconform
