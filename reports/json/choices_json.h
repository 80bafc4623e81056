// The engines and the failures of a rehearsal, as JSON.
#pragma once

#include "harness/base/json_document.h"
#include "harness/trials/engines.h"
#include "harness/trials/failures.h"

namespace ibconform {

Json engines_json(const EngineRanking& ranking);
Json failures_json(const FailureRanking& ranking);
Json bandwidth_json(const std::optional<routing::BandwidthLeft>& left);

}  // namespace ibconform
