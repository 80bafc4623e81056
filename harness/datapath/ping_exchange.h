// The two sides of rping's protocol, and the verdicts that they lead to.
#pragma once

#include "harness/datapath/ping_link.h"
#include "harness/results/results.h"

namespace ibconform {

// Each adds its cases and its latencies to `results`, however the exchange ends.
void ping_as_client(PingLink& link, unsigned count, size_t size, Results& results);
// Serves until the client leaves, or for `count` pings.
void ping_as_server(PingLink& link, unsigned count, Results& results);

}  // namespace ibconform
