#include "harness/findings/route_findings.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/diagnosis/remedies.h"
#include "harness/results/circumstance.h"
#include "harness/routing/balance.h"

namespace ibconform {
namespace {

using namespace routing;

Subject label(const Graph& graph, Lid lid) {
  if (lid >= first_multicast_lid) return "the group at MLID " + to_text(lid);
  const int holder = graph.holder_of(lid);
  if (holder == none) return NamedPort{.lid = lid};
  const End& end = graph.ends()[holder];
  return NamedPort{end.name, end.guid, end.is_switch() ? std::nullopt : std::optional(end.port),
                   lid};
}

Subject label(const Graph& graph, PortId hop) { return label(graph, hop.lid).at_port(hop.port); }

std::string port_name(const Graph& graph, PortId hop) {
  const End& end = graph.ends()[graph.holder_of(hop.lid)];
  return fmt::format("{} port {}", end.name.empty() ? to_text(end.guid) : end.name, hop.port);
}

// Says so if no route between hosts is in view, and otherwise what is not.
Judgement judgement_of_view(const Graph& graph, std::string_view question) {
  Judgement judgement;
  const Unseen unseen = unseen_in(graph);
  size_t hosts = 0;
  for (int at = 0; at < graph.switch_count(); ++at) hosts += graph.hosts_on(at).size();
  if (hosts < 2) {
    judgement.lack = "two hosts on switches that are in view";
  } else if (graph.switch_count() > 1 && std::ranges::none_of(graph.ports(), &Port::trunk)) {
    judgement.lack = "a view of the cables between switches";
  } else if (unseen.tables > 0) {
    judgement.doubt =
        fmt::format("whether {}, because {} unread", question,
                    count_of(unseen.tables, "forwarding table is", "forwarding tables are"));
  }
  if (graph.plane_count() > 1) {
    judgement.notes.emplace_back(fmt::format(
        "The routes of all {} planes were followed, and a pair of hosts counts once in each.",
        graph.plane_count()));
  }
  if (judgement.lack.empty() && unseen.lids + unseen.exits > 0) {
    std::vector<std::string> hidden;
    if (unseen.lids > 0) hidden.push_back(count_of(unseen.lids, "LID"));
    if (unseen.exits > 0) hidden.push_back(count_of(unseen.exits, "switch port"));
    judgement.notes.push_back(limit_note(
        fmt::format("Credit loops and balance were judged without {} that the tables name, but "
                    "that this port cannot see.",
                    fmt::join(hidden, " and "))));
  }
  return judgement;
}

std::string chain_of(const Graph& graph, const std::vector<LoopStep>& steps) {
  std::vector<std::string> links;
  for (const LoopStep& step : steps) links.push_back(link_name(graph, step.from));
  return fmt::to_string(fmt::join(links, ", "));
}

Finding loop_finding(const Graph& graph, const std::vector<LoopStep>& steps, bool among_hosts) {
  Finding finding{.symptom = among_hosts ? "credit loop"
                                         : "credit loop that needs switches or aggregation nodes",
                  .object = label(graph, steps.front().from.lid),
                  .expected = "no cycle of links that wait for each other",
                  .actual = fmt::format("each of {} waits for the next: {}",
                                        count_of(steps.size(), "link"), chain_of(graph, steps)),
                  .advisory = !among_hosts};
  // A loop is given with a tree in it only if the routes alone have none.
  if (among_hosts &&
      std::ranges::max(steps, {}, &LoopStep::destination).destination >= first_multicast_lid)
    finding.circumstances = {Circumstance::closed_by_multicast_tree};
  for (const LoopStep& step : steps) {
    finding.affected.push_back(label(graph, step.from) + ", by traffic from " +
                               label(graph, step.source) + " to " + label(graph, step.destination) +
                               fmt::format(" on SL {}, VL {}", step.sl, step.lane));
  }
  return finding;
}

// The search gives a loop with a tree in it only where the routes have no known loop of their own.
void advise(Finding& finding, const std::vector<LoopStep>& steps, const std::string& for_routes) {
  const auto of_tree = std::ranges::find_if(
      steps, [](const LoopStep& step) { return step.destination >= first_multicast_lid; });
  finding.remedy = of_tree == steps.end() ? for_routes : std::string(remedy_for_loop_of_tree);
  if (of_tree == steps.end()) return;
  finding.actual = fmt::format("it takes the multicast tree of MLID {} to close it, and {}",
                               to_text(of_tree->destination), finding.actual);
}

// Empty if the search came to an end.
std::string doubt_of(const Graph& graph, const LoopSearch& search, size_t requests) {
  if (search.verdict != LoopVerdict::lanes_unknown && search.verdict != LoopVerdict::over_budget) {
    return {};
  }
  return fmt::format("whether lanes break a cycle of links ({}), because {}",
                     chain_of(graph, search.steps),
                     search.verdict == LoopVerdict::lanes_unknown
                         ? "the SL of some route or group is unknown"
                         : "the budget was spent after " + count_of(requests, "request"));
}

Finding idle_finding(const Graph& graph, const IdleLinks& links) {
  std::vector<unsigned> numbers;
  for (const PortId hop : links.idle) numbers.push_back(hop.port);
  return {.symptom = "idle links beside an overloaded one",
          .object = label(graph, links.busiest.lid),
          .expected = fmt::format("about {:.1f} hosts' LIDs through port {}", links.share,
                                  links.busiest.port),
          .actual = fmt::format("{}, and next to none through {} {}", links.carried,
                                numbers.size() == 1 ? "port" : "ports", fmt::join(numbers, ", ")),
          .advisory = true};
}

Finding detour_finding(const Graph& graph, const Detours& detours) {
  return {.symptom = "routes longer than they need be",
          .object = "the routes between hosts",
          .expected = fmt::format("{} hops from {} to {}", detours.fewest_hops,
                                  label(graph, detours.source), label(graph, detours.destination)),
          .actual = fmt::format("{} hops; in all, {:.0f} pairs go a long way round", detours.hops,
                                std::max(detours.pairs, 1.0)),
          .advisory = true};
}

std::string symptom_of(RouteEnd end) {
  switch (end) {
    case RouteEnd::no_entry: return "no forwarding entry";
    case RouteEnd::dead_port: return "forwarded to a port with no link";
    case RouteEnd::wrong_port: return "forwarded to the wrong end port";
    case RouteEnd::wrong_plane: return "forwarded to another plane";
    default: return "forwarding loop";
  }
}

}  // namespace

std::string link_name(const Graph& graph, PortId from) {
  return port_name(graph, from) + " to " + port_name(graph, graph.ports()[graph.find(from)].far);
}

std::string busiest_link_text(const Graph& graph, const Figures& figures) {
  if (figures.busiest == none) return {};
  const auto share = [&](size_t at) {
    return figures.load[at] / graph.capacity(graph.ports()[at]);
  };
  size_t others = 0;
  for (int at = 0; at < std::ssize(figures.load); ++at)
    others += at != figures.busiest && share(at) >= share(figures.busiest) * (1 - 1e-9) ? 1 : 0;
  const Port& link = graph.ports()[figures.busiest];
  return fmt::format(
      "{} to {}{}", label(graph, link.at), label(graph, link.far),
      others == 0 ? "" : "; " + count_of(others, "other is", "others are") + " as busy");
}

Judgement deadlock_judgement(const Graph& graph, const Deadlock& deadlock,
                             std::string_view engines) {
  Judgement judgement = judgement_of_view(graph, "the routes can deadlock");
  if (!judgement.lack.empty()) return judgement;
  if (deadlock.among_hosts.verdict == LoopVerdict::loop) {
    judgement.findings.push_back(loop_finding(graph, deadlock.among_hosts.steps, true));
    advise(judgement.findings.back(), deadlock.among_hosts.steps,
           remedy_for_loop_of_hosts(graph, engines));
    judgement.doubt.clear();
  } else if (const auto doubt = doubt_of(graph, deadlock.among_hosts, deadlock.requests);
             !doubt.empty()) {
    judgement.doubt = doubt;
  }
  if (!deadlock.closed_by_tree.empty()) {
    Finding finding = loop_finding(graph, deadlock.closed_by_tree, false);
    finding.symptom = "credit loop that a multicast tree closes";
    advise(finding, deadlock.closed_by_tree, "");
    judgement.findings.push_back(std::move(finding));
  }
  if (const auto& all = deadlock.among_all) {
    const std::string doubt = doubt_of(graph, *all, deadlock.requests);
    if (all->verdict == LoopVerdict::loop) {
      judgement.findings.push_back(loop_finding(graph, all->steps, false));
      judgement.findings.back().remedy = remedy_for_loop_of_switches(graph, engines);
    } else if (!doubt.empty() && judgement.doubt.empty()) {
      judgement.notes.push_back(limit_note(
          "The routes between hosts have no credit loop. With the traffic of switches, it could "
          "not be told " +
          doubt + '.'));
    }
  }
  if (deadlock.one_lane_assumed) {
    judgement.notes.emplace_back(
        "The files give no SLs, so all traffic is taken to share one lane. Under lash, dfsssp, nue "
        "or torus-2QoS the loop may not be real: save the routes with `snapshot --routes`.");
  } else if (deadlock.lanes_assumed && judgement.findings.empty()) {
    judgement.notes.emplace_back(
        "Some SL-to-VL maps are unknown, so each SL is taken to have a lane of its own.");
  }
  return judgement;
}

Judgement balance_judgement(const Graph& graph) {
  Judgement judgement = judgement_of_view(graph, "the routes are balanced");
  if (!judgement.lack.empty()) return judgement;
  const Balance balance = judge_balance(graph);
  for (const IdleLinks& links : balance.idle) {
    judgement.findings.push_back(idle_finding(graph, links));
  }
  if (balance.detours.pairs > 0) {
    judgement.findings.push_back(detour_finding(graph, balance.detours));
  }
  return judgement;
}

Judgement parallel_cable_judgement(const Graph& graph) {
  Judgement judgement;
  if (std::ranges::none_of(graph.ports(),
                           [](const Port& port) { return port.trunk && port.gbps > 0; })) {
    judgement.lack = "a cable of known speed between two switches";
    judgement.lack_kind = Lack::subject;
  }
  for (const auto& [cable, sibling_gbps] : slow_cables(graph)) {
    judgement.findings.push_back(
        {.symptom = "slower than a parallel cable",
         .object = label(graph, cable.one) + " to " + label(graph, cable.other),
         .expected = fmt::format("{:g} Gb/s", sibling_gbps),
         .actual = fmt::format("{:g} Gb/s", cable.gbps),
         .advisory = true});
  }
  return judgement;
}

Finding finding_of(const Graph& graph, const RouteFault& fault, bool advisory) {
  const Subject at = label(graph, fault.at.lid);
  const Subject destination = label(graph, fault.destination->lid);
  const std::string exit =
      fault.end == RouteEnd::no_entry ? "has no entry" : fmt::format("says port {}", fault.at.port);
  return {.symptom = symptom_of(fault.end),
          .object = fault.everywhere ? destination : at,
          .expected =
              fmt::format("a route from {} to {}", label(graph, fault.source->lid), destination),
          .actual = fmt::format("for LID {}, {} {}{}; {} cut off", to_text(fault.destination_lid),
                                fault.everywhere ? at.text() : "this switch", exit,
                                fault.everywhere ? ", and other switches fail likewise" : "",
                                count_of(fault.destinations, "LID is", "LIDs are")),
          .advisory = advisory,
          .rests_on = fault.destinations <= 1U << fault.destination->lmc ? destination : Subject()};
}

}  // namespace ibconform
