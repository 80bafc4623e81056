#include <bit>

#include "harness/base/text.h"
#include "harness/fabric/live_deadlock.h"
#include "harness/fabric/live_routes.h"
#include "harness/inventory/capture/extras.h"
#include "harness/routing/comparison.h"

namespace ibconform {
namespace {

using routing::CreditLoop, routing::End, routing::LoopVerdict;

constexpr size_t most_breaks = 16;

// Enough to find a loop where no lanes are used. Proving that lanes avoid all is for `routes`.
CreditLoop loop_on_real_lanes(Fabric& fabric, const routing::Graph& graph) {
  routing::Oracle oracle = lane_oracle(fabric);
  oracle.max_requests = 128;
  oracle.max_paths = 50'000;
  routing::Lanes lanes;
  const LoopVerdict verdict = find_loop_of_host_routes(graph, lanes, oracle).verdict;
  if (verdict == LoopVerdict::loop) return CreditLoop::present;
  routing::Levels used = 0;
  for (const auto& [source, destinations] : lanes.levels) {
    for (const auto& [destination, levels] : destinations) used |= levels;
  }
  if (std::popcount(used) > 1) return CreditLoop::avoided_by_lanes;
  return verdict == LoopVerdict::kept_apart ? CreditLoop::none : CreditLoop::unknown;
}

bool is_active_now(Client& client, const End& host) {
  using Info = PortInfoRecord;
  const auto reply = client.table(Query<Info>().where(Info::lid, host.lid));
  return !reply.table.empty() && reply.records()[0][Info::port_state] == PortState::active;
}

// A host that came or went while the tables were read has no route in some of them.
bool is_still_broken(Fabric& fabric, const routing::RouteFault& fault) {
  Client& client = fabric.client();
  const auto are_active = [&] {
    return is_active_now(client, *fault.source) && is_active_now(client, *fault.destination);
  };
  const auto path = Query<PathRecord>()
                        .where(PathRecord::slid, fault.source->lid)
                        .where(PathRecord::dlid, fault.destination_lid);
  return are_active() && !client.get(path).ok() && are_active();
}

std::vector<std::pair<Guid, Guid>> broken_pairs(Fabric& fabric, const routing::RouteSurvey& found) {
  std::vector<std::pair<Guid, Guid>> pairs;
  for (const routing::RouteFault& fault :
       std::span(found.faults).first(std::min(found.faults.size(), most_breaks))) {
    if (is_still_broken(fabric, fault)) {
      pairs.emplace_back(fault.source->guid, fault.destination->guid);
    }
  }
  return pairs;
}

}  // namespace

RoutingSummary::RoutingSummary(Fabric& fabric) : fabric_(fabric) {
  const std::string refusal = if_answered([&] {
    if (const size_t unread = fabric.unread_switches().size()) {
      obstacle_ = count_of(unread, "switch", "switches") + " may not be routed yet";
      return;
    }
    graph_ = std::async(std::launch::async, [parts = traffic_of(fabric)]() mutable {
      return routing::Graph(std::move(parts));
    });
    const auto analyse = [this](auto analysis) {
      return std::async(std::launch::async,
                        [analysis, graph = graph_] { return analysis(graph.get()); });
    };
    summary_ = analyse([](const routing::Graph& graph) { return summarise(measure(graph)); });
    survey_ = analyse([](const routing::Graph& graph) {
      return survey(graph, [](const End& a, const End& b) { return a.is_host() && b.is_host(); });
    });
    on_one_lane_ = analyse([](const routing::Graph& graph) {
      routing::Lanes unknown;
      return find_loop_of_host_routes(graph, unknown);
    });
  });
  if (!refusal.empty()) obstacle_ = printable(refusal);
}

void RoutingSummary::record_in(Inventory& inventory) && {
  if (summary_.valid()) inventory.routing = summary_.get();
  if (!inventory.routing) {
    inventory.not_recorded.push_back("Routing: " + obstacle_);
    return;
  }
  inventory.routing->broken = broken_pairs(fabric_, survey_.get());
  inventory.routing->credit_loop = on_one_lane_.get().verdict == LoopVerdict::no_cycle
                                       ? CreditLoop::none
                                       : loop_on_real_lanes(fabric_, graph_.get());
}

}  // namespace ibconform
