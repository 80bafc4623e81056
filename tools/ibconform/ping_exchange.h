// The two sides of rping's protocol, and the verdicts that they lead to.
#pragma once

#include "harness/runner/results.h"
#include "tools/ibconform/ping_link.h"

namespace ibconform {

// Each adds its cases and its latencies to `results`, however the exchange ends.
void ping_as_client(PingLink& link, unsigned count, size_t size, Results& results);
// Serves until the client leaves, or for `count` pings.
void ping_as_server(PingLink& link, unsigned count, Results& results);

}  // namespace ibconform
