// The file of planned changes: lines of `KIND-OR-CLASS OBJECT`. See docs/reference/diff.md.
#pragma once

#include "harness/base/files.h"
#include "harness/inventory/diff/diff.h"

namespace ibconform {

// Throws UsageError with the line.
std::vector<PlannedChange> parse_planned_changes(const TextFile& file,
                                                 const PartitionNames& names = {});

bool covers(const PlannedChange& planned, ChangeKind kind);

}  // namespace ibconform
