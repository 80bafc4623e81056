// What the analyses of a forwarding graph come to, for the checks and for `routes` alike.
#pragma once

#include "harness/results/results.h"
#include "harness/routing/deadlock.h"
#include "harness/routing/figures.h"
#include "harness/routing/survey.h"

namespace ibconform {

struct Judgement {
  std::vector<Finding> findings;
  std::string lack;  // What the graph needs before the rule can be tried at all.
  Lack lack_kind = Lack::sight;
  std::string doubt;        // Why it could not tell whether the rule holds.
  std::vector<Note> notes;  // What was assumed, or left out.
};

// `engines` is the SM's `routing_engine`, if that is known.
Judgement deadlock_judgement(const routing::Graph& graph, const routing::Deadlock& deadlock,
                             std::string_view engines = {});
Judgement balance_judgement(const routing::Graph& graph);
Judgement parallel_cable_judgement(const routing::Graph& graph);

Finding finding_of(const routing::Graph& graph, const routing::RouteFault& fault, bool advisory);

// "leaf1 port 3 to spine2 port 1".
std::string link_name(const routing::Graph& graph, PortId from);
// With the GUIDs of both switches, and how many other links are as busy. Empty if all are idle.
std::string busiest_link_text(const routing::Graph& graph, const routing::Figures& figures);

}  // namespace ibconform
