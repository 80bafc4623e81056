// Whether the SM has finished with the fabric.
#pragma once

#include "harness/fabric/fabric.h"

namespace ibconform {

// Why the subnet is not ready, or nothing if it has one master and every link that is up is Active.
std::optional<std::string> why_not_ready(Fabric& fabric);

}  // namespace ibconform
