// Who can reach whom, and what a change does to that.
#pragma once

#include "harness/inventory/reach/reach_change.h"
#include "reports/console/console.h"

namespace ibconform {

std::string reach_text(const Inventory& fabric, const HostIndex& index, const Reach& reach,
                       const PartitionNames& names, ConsoleStyle style);

// Empty if there are none.
std::string reach_changes_text(std::span<const ReachChange> changes, ConsoleStyle style);

}  // namespace ibconform
