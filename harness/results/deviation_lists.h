// The files that list known deviations. Their format is in docs/reference/deviations.md.
#pragma once

#include "harness/base/files.h"
#include "harness/results/deviations.h"
#include "harness/results/sm_profile.h"

namespace ibconform {

// What an entry may be limited to.
struct DeviationScope {
  SmProfile sm;
  std::string scenario;  // Empty outside `qualify`.
};

// The entries that apply. Throws UsageError for a damaged file, or an entry that names
// no check in `checks`.
std::vector<Deviation> parse_deviations(const TextFile& file, const std::vector<Check>& checks,
                                        const DeviationScope& scope);

// Throws UsageError too for a variant that names none of `cases`, which are all that there are.
std::vector<Deviation> built_in_deviations(const std::vector<CaseResult>& cases,
                                           const DeviationScope& scope);

}  // namespace ibconform
