// Advice on the members of a partition, for OpenSM's partition file.
#pragma once

#include "harness/intent/inquiry.h"

namespace ibconform::intent {

// Each is a sentence. Many ports are left to the finding to list.
std::string how_to_grant(const Inquiry& inquiry, std::span<const HostPort> ports, PKey key);
std::string how_to_revoke(const Inquiry& inquiry, std::span<const HostPort> ports,
                          uint16_t partition);

inline constexpr const char* then_reload = " Then send the SM SIGHUP.";

}  // namespace ibconform::intent
