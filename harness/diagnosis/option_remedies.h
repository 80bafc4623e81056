// The remedies of a drill's findings that one of the SM's own options brings about.
#pragma once

#include "harness/configuration/sm_options.h"
#include "harness/results/breaches.h"

namespace ibconform {

// Leaves a finding as it is unless the SM has such an option.
void blame_options(const SmOptions& sm, Breaches& breaches);

}  // namespace ibconform
