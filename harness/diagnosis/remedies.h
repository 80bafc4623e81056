// Remedies that depend on the fabric or on the SM's options, and so fit no row of advice.
#pragma once

#include <string>

#include "harness/configuration/sm_options.h"
#include "harness/results/breaches.h"
#include "harness/routing/graph.h"

namespace ibconform {

// What to do about a credit loop, on this topology and under this engine.
// `engines` is the SM's `routing_engine`, or empty where that is unknown, as no SA record has it.
// Each is empty if too little is in view to say more than the check's own advice does.
std::string remedy_for_loop_of_hosts(const routing::Graph& graph, std::string_view engines);
std::string remedy_for_loop_of_switches(const routing::Graph& graph, std::string_view engines);

constexpr std::string_view remedy_for_loop_of_tree =
    "It takes heavy multicast in that group, which `saquery -g` names, to block. Engines lay their "
    "trees without regard to loops, so another need not help: try any change on a twin first, with "
    "`ibconform rehearse RECORD --engines all`.";

// Gives a remedy to each finding of a drill that one of the SM's own options brings about.
void blame_options(const SmOptions& sm, Breaches& breaches);

}  // namespace ibconform
