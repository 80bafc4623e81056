// The remedies of findings that one of the SM's own options brings about.
#pragma once

#include "suites/drills/invariants.h"
#include "tools/lab/model/sm_config.h"

namespace ibconform::drills {

// Leaves a finding as it is unless the SM has such an option.
void blame_options(const lab::SmSettings& settings, Invariant invariant, Finding& finding);

}  // namespace ibconform::drills
