// `rehearse --lose each`: chooses the single failures to play, and ranks them all.
#pragma once

#include "harness/intent/intent.h"
#include "harness/results/report.h"
#include "harness/trials/failures.h"
#include "tools/ibconform/rehearsal/twin.h"

namespace ibconform {

// No lab may be running. `meant` may be null.
void rank_failures(const Choosing& setting, const intent::Intent* meant, Report& report);

}  // namespace ibconform
