// A capture of the exchange with the SA, which Wireshark decodes.
#pragma once

#include "harness/transport/mad_port.h"

namespace ibconform {

// Passes everything through to `port`. The file is in place once the returned port is destroyed.
// Keys are blanked, and so is any payload whose records cannot be told apart.
std::unique_ptr<MadPort> traced(std::unique_ptr<MadPort> port, const std::string& path);

}  // namespace ibconform
