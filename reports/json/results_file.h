#pragma once

#include "harness/results/report.h"

namespace ibconform {

// Reads what json_report wrote, but for the baseline and the hosts. All its text is safe to print.
// Throws UsageError for a damaged or newer file.
Report read_report(const std::string& path);

}  // namespace ibconform
