// The one adapter that a program sees inside a lab.
#pragma once

#include "tools/lab/shim/open_port.h"

#define EXPORTED extern "C" __attribute__((visibility("default")))

namespace ibconform::lab {

// The port as it is now. No name means the lab's adapter, and port 0 the host's own port.
std::optional<PortStatus> describe_port(const char* ca_name, int number);
Carries traffic_of(const char* ca_name);

}  // namespace ibconform::lab
