// What the forwarding tables show of all pairs of ports, without asking about any pair.
#include "harness/fabric/live_deadlock.h"
#include "harness/fabric/live_routes.h"
#include "harness/findings/route_findings.h"
#include "harness/inventory/formats/routes_files.h"
#include "harness/inventory/lookup/journey.h"
#include "harness/results/circumstance.h"
#include "harness/runner/check.h"
#include "harness/runner/note.h"
#include "suites/support/paths.h"
#include "suites/support/record_tables.h"
#include "suites/support/recorded.h"

namespace ibconform {
namespace {

using routing::End, routing::RouteFault;

void blame(const RouteFault& fault, bool advisory = false) {
  report(finding_of(current_routes(), fault, advisory));
}

bool are_hosts(const End& a, const End& b) { return a.is_host() && b.is_host(); }

std::optional<bool> may_talk(const End& a, const End& b) {
  return ibconform::may_talk(*fabric().find(a.lid), *fabric().find(b.lid));
}

// Follows the routes of the pairs that may talk and that `chosen` accepts.
std::vector<RouteFault> faults_between(const routing::PairFilter& chosen) {
  const routing::RouteSurvey found = survey(current_routes(), [&](const End& a, const End& b) {
    return chosen(a, b) && may_talk(a, b).value_or(true);
  });
  need_visible(found.followed > 0, "a switch that shares a partition with this port");
  held();
  return found.faults;
}

// A doubt is no error: a large fabric that relies on lanes is healthy, and always past the budget.
void conclude(const Judgement& judgement) {
  need(judgement.lack.empty(), judgement.lack,
       sees_every_port() ? Lack::subject : judgement.lack_kind);
  std::ranges::for_each(judgement.notes, note);
  if (!judgement.doubt.empty()) {
    if (judgement.findings.empty()) skip("could not tell " + judgement.doubt, Lack::certainty);
    note(limit_note("It could not be told " + judgement.doubt + '.'));
  }
  held();
  std::ranges::for_each(judgement.findings, report);
}

const routing::Summary& recorded_routing() {
  need_sa_records();
  return *need_recorded(record().routing, "the routes");
}

// A record has one pair of hosts for each of the first few places where routes break.
void judge_recorded_routes() {
  const auto& broken = *need_recorded(recorded_routing().broken, "the broken routes");
  held();
  for (const auto& [from, to] : broken) {
    const RecordedPort* source = end_port_with(from);
    const RecordedPort* destination = end_port_with(to);
    const auto shared =
        source && destination ? shared_partitions(*source, *destination) : std::nullopt;
    if (shared && shared->empty()) continue;
    about(label_of_port(to))
        .advisory(!shared)
        .fail("broken route", "a route from " + label_of_port(from), "none");
  }
  need(broken.empty(),
       "the live fabric, to tell whether the broken routes part hosts that may talk", Lack::sight);
}

void judge_recorded_loops() {
  const routing::CreditLoop loop = recorded_routing().credit_loop;
  need(loop == routing::CreditLoop::none || loop == routing::CreditLoop::present,
       "the live fabric, or `ibconform routes` on saved ones, to prove that lanes avoid every loop",
       Lack::sight);
  about("the routes between hosts")
      .expect(loop == routing::CreditLoop::none, "credit loop", "no cycle of links on one lane",
              "a cycle, which `ibconform routes` shows");
  note(not_checked("credit loops that only multicast or the routes of switches close"));
}

CHECK(Route, Hosts, .id = "route.hosts", .scope = Scope::fabric, .needs = {Need::record},
      .statement =
          "Every two visible hosts that share a partition have a complete, loop-free route") {
  if (!is_live()) return judge_recorded_routes();
  warn_of_unread_switches();
  for (const RouteFault& fault : faults_between(are_hosts)) {
    // Without the key, we cannot tell whether the two share a partition.
    const bool unsure = !may_talk(*fault.source, *fault.destination);
    blame(fault, unsure && fault.end == RouteEnd::no_entry);
  }
}

Finding finding_for_switches(const RouteFault& fault) {
  const auto& to_hosts = per_tables().get([] {
    return survey(current_routes(), [](const End&, const End& to) { return to.is_host(); }).faults;
  });
  Finding finding = finding_of(current_routes(), fault, false);
  if (!fault.destination->is_host() && std::ranges::count(to_hosts, fault.at, &RouteFault::at) == 0)
    finding.circumstances = {Circumstance::routes_to_switches_only};
  return finding;
}

CHECK(Route, Switches, .id = "route.switches", .scope = Scope::fabric,
      .statement =
          "Routes to and from switches go astray nowhere, and those of the SM are complete") {
  // An aggregation node is part of its switch.
  const auto faults = faults_between(std::not_fn(are_hosts));
  for (const RouteFault& fault : faults) {
    if (fault.end != RouteEnd::no_entry) report(finding_for_switches(fault));
  }
  // To stay free of credit loops, up/down and fat-tree routing leave out some routes of switches.
  if (std::ranges::count(faults, RouteEnd::no_entry, &RouteFault::end) == 0) return;
  const auto of_the_sm = [](const End& a, const End& b) {
    return (a.runs_sm || b.runs_sm) && !are_hosts(a, b);
  };
  for (const RouteFault& fault : faults_between(of_the_sm)) {
    if (fault.end == RouteEnd::no_entry) blame(fault, true);
  }
}

CHECK(Route, Deadlock, .id = "route.deadlock", .scope = Scope::fabric, .needs = {Need::record},
      .statement = "No cycle of links can block for good, on the lanes that the routes take") {
  if (!is_live()) return judge_recorded_loops();
  current_routes();  // Skips the case if there are none to be had.
  const LiveDeadlock live = search_for_deadlock(fabric());
  std::ranges::for_each(live.notes, note);
  conclude(deadlock_judgement(live.graph, live.deadlock, run_options().routing_engine));
}

CHECK(
    Route, Balance, .id = "route.balance", .basis = Basis::advice, .scope = Scope::fabric,
    .statement = "No link is idle beside an overloaded one, and no route takes a long way round") {
  const routing::Graph& routes = current_routes();
  size_t placed = routes.switch_count();
  for (int at = 0; at < routes.switch_count(); ++at) placed += routes.hosts_on(at).size();
  // Only a port that hangs from no known switch can have a hidden cable.
  if (placed == routes.ends().size()) return conclude(balance_judgement(routes));
  conclude(balance_judgement(routing::Graph(traffic_of(fabric()))));
}

// Routing engines deal out LIDs by port, whatever its speed.
CHECK(Cables, Parallel, .id = "fabric.links.parallel", .basis = Basis::advice,
      .scope = Scope::fabric, .needs = {Need::record},
      .statement = "No cable is slower than another between the same two switches") {
  routing::Parts cabling = recorded_cabling(topology());
  for (End& end : cabling.ends)
    end.name = shown_name(*topology().node(end.node_guid), node_names());
  need_recorded(is_live() || (topology().has_cabling &&
                              std::ranges::count(cabling.ends, Lid{}, &End::lid) == 0),
                "the cables and all LIDs");
  conclude(parallel_cable_judgement(routing::Graph(std::move(cabling))));
}

}  // namespace
}  // namespace ibconform
