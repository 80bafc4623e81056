// The rate that an SM makes of a port or a path, which depends on the speeds that it knows.
#pragma once

#include "harness/results/circumstance.h"
#include "suites/support/paths.h"

namespace ibconform {

// What an SM reads whose newest speed is `known`; 2x came with HDR. As OpenSM does, it takes a
// newer speed from the legacy field, and an unknown width or speed for the lowest. Nothing if the
// rate has no code. `end_port` is port 0 on a switch, and the port itself elsewhere.
std::optional<Rate> rate_as_read(const PortInfoRecord& port, const PortInfoRecord& end_port,
                                 Speed known);
// The slowest of a path's two ends and of the ports along its route.
std::optional<Rate> rate_as_read(const PathRecord& known_path, const Route& route, Speed known);

// Which speed an SA must be ignorant of to give `rate`, where `read` says what it would then read.
// Nothing if no ignorance gives exactly that, or if the SA advertises the speed.
std::optional<Circumstance> ignorance_behind(
    Rate rate, const std::function<std::optional<Rate>(Speed known)>& read);

// Codes from 19 on came with 2x links and HDR, and an SA spares them a port that predates them.
bool too_new_for(const EndPort& port, Rate rate);
// What is left of `rate` once the ends of the path are spared a code that is too new for them.
Rate spared(const PathRecord& known_path, Rate rate);

// Whether `given` is what an operator's cap for old drivers may leave of `rate`. The drivers of a
// fabric with NDR or XDR know every code up to 18, so there a cap below that explains nothing.
bool may_be_capped(Rate rate, Rate given, bool over_ndr);

}  // namespace ibconform
