// Reports as metrics. No label names a node, so a file's size does not depend on the fabric's.
// `name` tells the files of one host apart, whose samples node_exporter merges.
#pragma once

#include "harness/inventory/diff/diff.h"
#include "harness/results/report.h"

namespace ibconform {

std::string metrics_report(const Report& report, const std::string& name,
                           const Diff* diff = nullptr);
// Of a watch that is still going on, and so has no verdict.
std::string metrics_so_far(const Timeline& timeline, const std::string& name);

}  // namespace ibconform
