// The two flows of osmtest that are not made of checks.
#pragma once

#include "harness/fabric/fabric.h"
#include "harness/results/results.h"

namespace ibconform {

// Flow f: osmtest's four kinds of load, one request at a time.
void stress_serially(Fabric& fabric, uint64_t kind, CaseResult& result);

// Flow t: waits for an operator to take a port down or bring one up.
void await_port_trap(Client& client, std::chrono::seconds wait, CaseResult& result);

}  // namespace ibconform
