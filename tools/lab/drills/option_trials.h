// Tries the options that a drill sets as a rehearsal tries an options file: a fresh SM starts with
// them. A running SM says nothing of a bad value that it reads only as it starts.
#pragma once

#include "tools/lab/core/lab_options.h"
#include "tools/lab/drills/drill.h"
#include "tools/lab/model/blueprint.h"
#include "tools/lab/site/complaints.h"

namespace ibconform::lab {

// For each step up to the first that is not followed, what its `set` events add to the complaints
// about the site's own files. Each such step takes a lab, so call it inside supervise().
std::vector<std::vector<Complaint>> try_options(const Drill& drill, const Blueprint& blueprint,
                                                const LabOptions& options);

}  // namespace ibconform::lab
