// Every pair of ports has a route, shown from the tables without asking about any pair.
#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/runner/check.h"
#include "suites/support/paths.h"
#include "suites/support/record_tables.h"

namespace ibconform {
namespace {

std::string symptom_of(RouteEnd end) {
  switch (end) {
    case RouteEnd::no_entry: return "no forwarding entry";
    case RouteEnd::dead_port: return "forwarded to a port with no link";
    case RouteEnd::wrong_port: return "forwarded to the wrong end port";
    default: return "forwarding loop";
  }
}

Finding finding_of(const RouteFault& fault, bool advisory) {
  const Subject at = fabric().label(fault.at.lid);
  const std::string exit =
      fault.end == RouteEnd::no_entry ? "has no entry" : fmt::format("says port {}", fault.at.port);
  return {.symptom = symptom_of(fault.end),
          .object = fault.everywhere ? fabric().label(*fault.destination) : at,
          .expected = fmt::format("a route from {} to {}", fabric().label(*fault.source),
                                  fabric().label(*fault.destination)),
          .actual = fmt::format("for LID {}, {} {}{}; {} cut off", to_text(fault.destination_lid),
                                fault.everywhere ? at : "this switch", exit,
                                fault.everywhere ? ", and other switches fail likewise" : "",
                                count_of(fault.destinations, "LID is", "LIDs are")),
          .advisory = advisory};
}

// Follows the routes of the pairs that may talk and that `chosen` accepts.
std::vector<RouteFault> faults_between(const Routes::PairFilter& chosen) {
  const RouteSurvey survey = current_routes().survey([&](const EndPort& a, const EndPort& b) {
    return chosen(a, b) && may_talk(a, b).value_or(true);
  });
  if (survey.followed == 0) skip("needs a switch that shares a partition with this port");
  held();
  return survey.faults;
}

CHECK(Route, Hosts, .id = "route.hosts",
      .statement =
          "Every two visible hosts that share a partition have a complete, loop-free route") {
  warn_of_unread_switches();
  for (const RouteFault& fault : faults_between(
           [](const EndPort&a, const EndPort&b) { return is_host(a.node) && is_host(b.node); })) {
    // Without the key, we cannot tell whether the two share a partition.
    const bool unsure = !may_talk(*fault.source, *fault.destination);
    report(finding_of(fault, unsure && fault.end == RouteEnd::no_entry));
  }
}

CHECK(Route, Switches, .id = "route.switches",
      .statement =
          "Routes to and from switches go astray nowhere, and those of the SM are complete") {
  const EndPort* sm = fabric().find(sa().local().sm_lid);
  // An aggregation node is part of its switch.
  const auto switch_end = [](const EndPort& a, const EndPort& b) {
    return !is_host(a.node) || !is_host(b.node);
  };
  // To stay free of credit loops, up/down and fat-tree routing leave out some routes of switches.
  bool incomplete = false;
  for (const RouteFault& fault : faults_between(switch_end)) {
    incomplete |= fault.end == RouteEnd::no_entry;
    if (fault.end != RouteEnd::no_entry) report(finding_of(fault, false));
  }
  if (!incomplete) return;
  for (const RouteFault& fault : faults_between([&](const EndPort&a, const EndPort&b) {
         return (&a == sm || &b == sm) && switch_end(a, b);
       })) {
    if (fault.end == RouteEnd::no_entry) report(finding_of(fault, true));
  }
}

}  // namespace
}  // namespace ibconform
