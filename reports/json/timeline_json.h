// What `watch` adds to the JSON results.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "harness/watch/timeline.h"

namespace ibconform {

void add_timeline(nlohmann::ordered_json& document, const Timeline& timeline);

}  // namespace ibconform
