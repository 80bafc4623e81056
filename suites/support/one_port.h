#pragma once

#include "harness/runner/expect.h"

namespace ibconform {

// Get, for a query that names a port. If virtual ports that share its LID match too, it is the
// physical port's part of GetTable.
Reply<PortInfoRecord> get_physical_port(const Query<PortInfoRecord>& query);

}  // namespace ibconform
