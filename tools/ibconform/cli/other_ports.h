// A run asks from one port, and a host may have many.
#pragma once

#include "harness/results/report.h"
#include "tools/ibconform/cli/check_flags.h"
#include "tools/ibconform/cli/connection.h"

namespace ibconform {

// Adds to the report of a run what there is to say of this host's other InfiniBand ports: that one
// has no link, or was left out. With `light`, it makes the run's checks from each active one too.
void cover_other_ports(const ConnectionFlags& connection, const CheckFlags& checks, bool light,
                       Report& report);

// Those of this host that the flags leave for it to judge.
std::vector<HostPort> ports_to_judge(const ConnectionFlags& connection);

}  // namespace ibconform
