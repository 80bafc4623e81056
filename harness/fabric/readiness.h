// Whether the SM has finished with the fabric.
#pragma once

#include "harness/fabric/sm_survey.h"

namespace ibconform {

// Why the subnet is not ready, or nothing if it has one master, no SM is stuck, and every link that
// is up is Active. A second line may say what to do.
std::optional<std::string> why_not_ready(Fabric& fabric);
std::optional<std::string> why_not_ready(Fabric& fabric, const std::vector<SurveyedSm>& sms);

}  // namespace ibconform
