// An intent, held to what a failure has left of a fabric.
#pragma once

#include "harness/intent/inquiry.h"

namespace ibconform::intent {

// Puts back the adapters that `after` lacks, with those ports down, so that a glob still names
// their hosts.
Inventory with_ports_down(Inventory after, const Inventory& before,
                          const std::set<PortAddress>& gone);

// Every rule, for such a record. Standbys are there to take over, so the master may be any of the
// intent's SMs, and a standby that has gone is no breach.
Outcome judge_after_failure(Inquiry& inquiry);

// The hosts of each list that a rule has.
std::vector<HostSet> sets_in_rules(Inquiry& inquiry);

}  // namespace ibconform::intent
