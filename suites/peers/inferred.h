// The hosts and the tiers that the checks of peers infer.
#pragma once

#include "harness/findings/peer_findings.h"
#include "suites/support/recorded.h"

namespace ibconform {

const HostIndex& inferred_hosts();

// With the cables that the SA hides. Skips the case if cables may be missing from the view, since
// what lacks one would seem unlike its peers.
const Inventory& whole_topology();
const Tiers& inferred_tiers();

inline PeerWording peer_wording() { return {topology(), node_names()}; }

}  // namespace ibconform
