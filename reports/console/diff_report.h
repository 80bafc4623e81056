// A diff for a terminal.
#pragma once

#include "harness/inventory/diff/diff.h"
#include "reports/console/console.h"

namespace ibconform {

// UNCHANGED, CHANGED, NO FINDINGS or COULD NOT COMPARE, with the counts.
Conclusion conclude(const Diff& diff, bool strict);

std::string diff_text(const Diff& diff, bool strict, ConsoleStyle style);

}  // namespace ibconform
