// What rests on the forwarding tables: the routes that [[reach]] needs, and [routing].
#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/intent/judge.h"
#include "harness/inventory/lookup/journey.h"
#include "harness/routing/figures.h"
#include "harness/routing/survey.h"

namespace ibconform::intent {
namespace {

using routing::End;

std::string why_no_routes(const Inventory& fabric) {
  return printable(fabric.origin) + (fabric.recorded_by
                                         ? " was seen without its routes, as under --no-routes"
                                         : " has no routes: use a file from `ibconform snapshot`");
}

// Which rule asks for a route between two ports.
class Demand {
 public:
  Demand(Inquiry& inquiry, std::span<const ReachRule> rules) {
    Outcome told_already;
    for (const ReachRule& rule : rules) {
      for (const bool is_to : {false, true}) {
        const Terms& terms = is_to && !rule.to.empty() ? rule.to : rule.from;
        for (const HostPort& each :
             ports_of(inquiry.select(terms, Absence::breach, told_already))) {
          ports_.try_emplace(each.port->guid, Wanted{each}).first->second.in.emplace(&rule, is_to);
        }
      }
    }
  }

  const HostPort& port(Guid guid) const { return ports_.at(guid).port; }

  const ReachRule* rule_for(Guid source, Guid destination) const {
    const auto one = ports_.find(source);
    const auto other = ports_.find(destination);
    if (one == ports_.end() || other == ports_.end()) return nullptr;
    const HostPort& from = one->second.port;
    const HostPort& to = other->second.port;
    for (const auto& [rule, is_to] : one->second.in) {
      if (!other->second.in.contains({rule, !is_to})) continue;
      return from.host != to.host && why_kept_apart(*from.port, *to.port).empty() ? rule : nullptr;
    }
    return nullptr;
  }

 private:
  struct Wanted {
    HostPort port;
    std::set<std::pair<const ReachRule*, bool>> in;  // And whether it is on the side of `to`.
  };
  std::unordered_map<Guid, Wanted> ports_;
};

// Hosts that are cabled back to back.
bool needs_no_route(const Inventory& fabric) {
  return std::ranges::none_of(fabric.nodes, &RecordedNode::is_switch);
}

std::vector<std::pair<Guid, Guid>> live_breaks(const routing::Graph& graph, const Demand& demand) {
  const auto is_wanted = [&](const End& from, const End& to) {
    return demand.rule_for(from.guid, to.guid) != nullptr;
  };
  std::vector<std::pair<Guid, Guid>> pairs;
  for (const routing::RouteFault& fault : survey(graph, is_wanted).faults) {
    pairs.emplace_back(fault.source->guid, fault.destination->guid);
  }
  return pairs;
}

void report_break(const Inquiry& inquiry, const ReachRule& rule, std::array<HostPort, 2> ends,
                  Outcome& outcome) {
  outcome.findings.push_back(
      {.symptom = "no route",
       .request = inquiry.intent.place(rule.line),
       .object = fmt::format("{} cannot reach {}", inquiry.brief(std::span(ends).first(1)),
                             inquiry.brief(std::span(ends).last(1))),
       .expected = "a complete route",
       .actual = "the forwarding tables break the route, and perhaps those of other hosts",
       .affected = labels_of(ends)});
}

}  // namespace

void judge_routes(Inquiry& inquiry, std::span<const ReachRule> rules, Outcome& outcome) {
  const Inventory& fabric = inquiry.fabric;
  // The rules themselves have said what is hidden.
  if (!inquiry.blind.hosts.empty() || needs_no_route(fabric)) return;
  const auto doubt_all = [&](const std::string& reason) {
    for (const ReachRule& rule : rules) outcome.doubts[reason].insert(rule.line);
  };
  if (!fabric.routing || !fabric.routing->broken) return doubt_all(why_no_routes(fabric));
  if (!inquiry.routes && fabric.routing->broken->empty()) return;

  const Demand demand(inquiry, rules);
  for (const auto& [from, to] :
       inquiry.routes ? live_breaks(inquiry.routes(), demand) : *fabric.routing->broken) {
    if (const ReachRule* rule = demand.rule_for(from, to))
      report_break(inquiry, *rule, {demand.port(from), demand.port(to)}, outcome);
  }
  if (!inquiry.routes) {
    doubt_all(printable(fabric.origin) +
              " has broken routes, and names only a few of the pairs that they part");
  }
}

void judge(Inquiry& inquiry, const RoutingRule& rule, Outcome& outcome) {
  const Inventory& fabric = inquiry.fabric;
  const auto doubt = [&](const std::string& reason) { outcome.doubts[reason].insert(rule.line); };
  if (!inquiry.blind.hosts.empty()) return doubt(inquiry.blind.hosts);
  if (needs_no_route(fabric)) return;
  if (!fabric.routing) return doubt(why_no_routes(fabric));
  // A record keeps the figure to the nearest tenth, and so the same for routes dealt out anew.
  const double share = inquiry.routes ? measure(inquiry.routes()).random_bandwidth
                                      : fabric.routing->bandwidth_percent / 100.0;
  const double leeway = inquiry.routes ? 0 : 0.05;
  constexpr double rounding = 1e-9;
  if (share - leeway + rounding >= rule.min_bandwidth) return;
  if (share + leeway >= rule.min_bandwidth) {
    return doubt(fmt::format("{} keeps the bandwidth only as about {:.1f}: audit the live fabric",
                             printable(fabric.origin), share));
  }
  if (!inquiry.blind.engine.empty()) return doubt(inquiry.blind.engine);
  outcome.findings.push_back(
      {.symptom = "too little bandwidth",
       .request = inquiry.intent.place(rule.line),
       .object = fmt::format("Under random pairings, hosts should get {:g}% of their line rate",
                             100 * rule.min_bandwidth),
       .expected = fmt::format("at least {:g}%", 100 * rule.min_bandwidth),
       .actual = fmt::format("they get {}{:.3g}%", inquiry.routes ? "" : "about ", 100 * share)});
}

}  // namespace ibconform::intent
