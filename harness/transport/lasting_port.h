// A port for commands that must outlive the port's going down, or its driver's being reloaded.
#pragma once

#include <functional>

#include "harness/transport/mad_port.h"

namespace ibconform {

// It never throws. While `port` is broken, requests are lost, and each refresh() tries `reopen`.
std::unique_ptr<MadPort> lasting(std::unique_ptr<MadPort> port,
                                 std::function<std::unique_ptr<MadPort>()> reopen);

}  // namespace ibconform
