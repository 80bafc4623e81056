// The remedies of findings that one of the SM's own options brings about.
#pragma once

#include "harness/configuration/sm_options.h"
#include "suites/drills/invariants.h"

namespace ibconform::drills {

// Leaves a finding as it is unless the SM has such an option.
void blame_options(const SmOptions& settings, Invariant invariant, Finding& finding);

}  // namespace ibconform::drills
