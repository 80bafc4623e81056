// Whether the SMs have agreed on their roles.
#pragma once

#include "harness/fabric/sm_survey.h"

namespace ibconform {

// Nothing if there is one master, and no SM is stuck. A second line may say what to do.
std::optional<std::string> why_sms_are_not_ready(Fabric& fabric,
                                                 const std::vector<SurveyedSm>& sms);

}  // namespace ibconform
