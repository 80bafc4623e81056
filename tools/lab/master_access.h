// Lets checks hold a lab's master SM to its configuration.
#pragma once

#include "harness/configuration/sm_access.h"
#include "tools/lab/core/lab.h"

namespace ibconform::lab {

// It follows whichever SM is the master. The lab and its blueprint must outlive it.
std::shared_ptr<const SmAccess> access_to_master(Lab& lab, const Blueprint& blueprint);

}  // namespace ibconform::lab
