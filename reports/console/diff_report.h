// A diff for a terminal.
#pragma once

#include "harness/inventory/diff/diff.h"
#include "reports/console/console.h"

namespace ibconform {

std::string diff_text(const Diff& diff, bool strict, ConsoleStyle style);
// For -q.
std::string diff_verdict(const Diff& diff, bool strict);

}  // namespace ibconform
