// How verdicts are combined, and which of them a twin cannot give.
#pragma once

#include "harness/results/report.h"

namespace ibconform {

// Adds what was checked from another port of this host. Its cases take the port as their variant.
void add_port_report(const std::string& port, Report own, Report& report);

// Takes each case from a second view of the fabric in which it is worse, and at least `least`.
void adopt_worse(std::vector<CaseResult> second, Verdict least, Results& results);

// No SA record says which routing engine an SM runs. So without the SM's options a twin is routed
// by the candidate's default engine, whose faults need not be those of the fabric.
void excuse_default_engine(Results& twin);

// A check that only the real fabric lets run has not got worse on the twin.
void drop_what_the_twin_skips(Results& baseline, const Results& twin);

}  // namespace ibconform
