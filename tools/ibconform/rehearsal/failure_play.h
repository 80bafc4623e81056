// Plays single failures on a twin, one after another.
#pragma once

#include "harness/intent/intent.h"
#include "harness/trials/losses.h"
#include "tools/ibconform/rehearsal/twin.h"

namespace ibconform {

// Either all leave the master in place, or there is just one. It must run in a job. `meant` may be
// null.
std::vector<Failure> play_losses(const std::vector<const Loss*>& losses, const Choosing& setting,
                                 const intent::Intent* meant, const std::string& label);

}  // namespace ibconform
