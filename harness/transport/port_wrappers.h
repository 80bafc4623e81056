// Ports that add something to another port.
#pragma once

#include <functional>

#include "harness/transport/mad_port.h"

namespace ibconform {

// A port for commands that must outlive the port's going down, or its driver's being reloaded.
// It never throws. While `port` is broken, requests are lost, and each refresh() tries `reopen`.
std::unique_ptr<MadPort> lasting(std::unique_ptr<MadPort> port,
                                 std::function<std::unique_ptr<MadPort>()> reopen);

// Captures the exchange with the SA, in a file that Wireshark decodes.
// Passes everything through to `port`. The file is in place once the returned port is destroyed.
// Keys are blanked, and so is any payload whose records cannot be told apart.
std::unique_ptr<MadPort> traced(std::unique_ptr<MadPort> port, const std::string& path);

}  // namespace ibconform
