// The member "drills" of a results file, both ways.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "harness/base/json_file.h"
#include "harness/trials/drills.h"

namespace ibconform {

nlohmann::ordered_json drills_json(const DrillReport& report);
DrillReport drills_from(JsonValue drills);

}  // namespace ibconform
