// A diff for a terminal and as JSON. The format is in reports/schemas/diff.schema.json.
#pragma once

#include "harness/inventory/diff/diff.h"
#include "reports/console/console.h"

namespace ibconform {

// UNCHANGED, CHANGED, NO FINDINGS or COULD NOT COMPARE, with the counts.
Conclusion conclude(const Diff& diff, bool strict);

std::string diff_text(const Diff& diff, bool strict, ConsoleStyle style);
std::string diff_json(const Diff& diff, bool strict);

}  // namespace ibconform
