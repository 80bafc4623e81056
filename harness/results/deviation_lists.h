// The files that list known deviations. Their format is in docs/reference/deviations.md.
#pragma once

#include "harness/base/files.h"
#include "harness/results/deviations.h"
#include "harness/results/sm_profile.h"

namespace ibconform {

// The entries that apply to this SM. Throws UsageError for a damaged file, or an entry that names
// no check in `checks`.
std::vector<Deviation> parse_deviations(const TextFile& file, const std::vector<Check>& checks,
                                        const SmProfile& sm);

// Throws UsageError too for a variant that names none of `cases`, which are all that there are.
std::vector<Deviation> built_in_deviations(const std::vector<CaseResult>& cases,
                                           const SmProfile& sm);

}  // namespace ibconform
