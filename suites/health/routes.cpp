// Every pair of ports has a route, shown from the tables without asking about any pair.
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

void blame(const RouteFault& fault, bool advisory = false) {
  const Subject at = fabric().label(fault.at.lid);
  const Subject destination = fabric().label(*fault.destination);
  const std::string exit =
      fault.end == RouteEnd::no_entry ? "has no entry" : "says port " + show(fault.at.port);
  const std::string cause = fault.everywhere
                                ? at.text() + ' ' + exit + ", and other switches fail likewise"
                                : "this switch " + exit;
  about(fault.everywhere ? destination : at)
      .advisory(advisory)
      .fail(symptom_of(fault.end),
            words("a route from {} to {}", fabric().label(*fault.source), destination),
            words("for LID {}, {}; {} cut off", fault.destination_lid, cause,
                  count_of(fault.destinations, "LID is", "LIDs are")));
}

bool are_hosts(const EndPort& a, const EndPort& b) { return is_host(a.node) && is_host(b.node); }

// Follows the routes of the pairs that may talk and that `chosen` accepts.
std::vector<RouteFault> faults_between(const Routes::PairFilter& chosen) {
  const RouteSurvey survey = current_routes().survey([&](const EndPort& a, const EndPort& b) {
    return chosen(a, b) && may_talk(a, b).value_or(true);
  });
  need(survey.followed > 0, "a switch that shares a partition with this port");
  held();
  return survey.faults;
}

CHECK(Route, Hosts, .id = "route.hosts",
      .statement =
          "Every two visible hosts that share a partition have a complete, loop-free route") {
  warn_of_unread_switches();
  for (const RouteFault& fault : faults_between(are_hosts)) {
    // Without the key, we cannot tell whether the two share a partition.
    const bool unsure = !may_talk(*fault.source, *fault.destination);
    blame(fault, unsure && fault.end == RouteEnd::no_entry);
  }
}

CHECK(Route, Switches, .id = "route.switches",
      .statement =
          "Routes to and from switches go astray nowhere, and those of the SM are complete") {
  // An aggregation node is part of its switch.
  const auto faults = faults_between(std::not_fn(are_hosts));
  for (const RouteFault& fault : faults) {
    if (fault.end != RouteEnd::no_entry) blame(fault);
  }
  // To stay free of credit loops, up/down and fat-tree routing leave out some routes of switches.
  if (std::ranges::count(faults, RouteEnd::no_entry, &RouteFault::end) == 0) return;
  const EndPort* sm = fabric().find(sa().local().sm_lid);
  const auto of_the_sm = [sm](const EndPort& a, const EndPort& b) {
    return (&a == sm || &b == sm) && !are_hosts(a, b);
  };
  for (const RouteFault& fault : faults_between(of_the_sm)) {
    if (fault.end == RouteEnd::no_entry) blame(fault, true);
  }
}

}  // namespace
}  // namespace ibconform
