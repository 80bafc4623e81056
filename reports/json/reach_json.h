// Who can reach whom, as JSON. See reports/schemas/partitions.schema.json.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "harness/inventory/reach/reach_change.h"

namespace ibconform {

std::string reach_json(const Inventory& fabric, const Reach& reach, const PartitionNames& names,
                       bool is_complete);

// The member "reach" of a diff or of results.
nlohmann::ordered_json reach_changes_json(std::span<const ReachChange> changes);

}  // namespace ibconform
