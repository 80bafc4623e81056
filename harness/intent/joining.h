// The least change of one partition's members after which two parties reach each other.
#pragma once

#include "harness/intent/parties.h"

namespace ibconform::intent {

struct Joining {
  uint16_t partition = 0;  // Zero if no partition is near enough.
  std::vector<HostPort> as_full;
  std::vector<HostPort> as_limited;
};

// Clients join as limited members, which lets them reach no other client.
Joining least_joining(Parties& parties);

}  // namespace ibconform::intent
