#pragma once

#include "harness/base/files.h"
#include "harness/results/report.h"

namespace ibconform {

// Reads what json_report wrote, but for the baseline and the hosts. All its text is safe to print.
// Throws UsageError for a damaged or newer file.
Report read_report(const std::string& path);
Report parse_report(const TextFile& stored);

}  // namespace ibconform
