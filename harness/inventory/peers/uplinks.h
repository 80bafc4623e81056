// Switches that have fewer uplinks than the others of their tier, or have them spread unevenly. In
// a direct network, every cable to another switch counts as one.
#pragma once

#include "harness/inventory/peers/tiers.h"

namespace ibconform {

struct OddUplinks {
  struct Gap {
    const RecordedNode* far;
    size_t cables;
    size_t usual;
  };

  const RecordedNode* node = nullptr;
  size_t cables = 0;
  size_t usual = 0;
  size_t peers = 0;       // That have the usual number.
  std::vector<Gap> gaps;  // Where it differs from a peer under the same switches, if there is one.
};

struct UplinkSurvey {
  std::vector<OddUplinks> odd;  // The shortest first.
  size_t compared = 0;          // Switches that have peers, and a rule among them.
};

UplinkSurvey survey_uplinks(const Tiers& tiers);

}  // namespace ibconform
