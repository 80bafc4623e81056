// The way into a lab, for checks.
#pragma once

#include <memory>

#include "harness/lab/access.h"

namespace ibconform::lab {

class Lab;

// To the lab that this process runs in; null outside one.
std::shared_ptr<const LabAccess> access_from_inside();
// To one that it has built, which must outlive the access. So must the moment of any drill on it.
std::shared_ptr<const LabAccess> access_to(Lab& lab, Moment* moment = nullptr);

}  // namespace ibconform::lab
