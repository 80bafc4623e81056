#include "reports/json/routes_json.h"

#include "harness/base/json_document.h"
#include "harness/routing/survey.h"

namespace ibconform {
namespace {

using namespace routing;

Json json_of(const Graph& graph, PortId hop) {
  const End& end = graph.ends()[graph.holder_of(hop.lid)];
  return {{"name", end.name}, {"guid", to_text(end.guid)}, {"port", hop.port}};
}

Json json_of(const Figures& figures) {
  Json hops = Json::object();
  for (const auto& [count, pairs] : figures.hops) hops[std::to_string(count)] = rounded(pairs);
  Json json = {{"hosts", figures.hosts},
               {"pairs", rounded(figures.pairs)},
               {"pairs_left_out", rounded(figures.pairs_left_out)},
               {"pairs_by_hops", std::move(hops)},
               {"links", figures.links},
               {"links_in_use", figures.links_in_use}};
  if (figures.pairs == 0) return json;
  json.update(
      {{"mean_hops", rounded(figures.mean_hops)},
       {"most_hops", figures.most_hops},
       {"busiest_load", figures.busiest == none ? 0 : rounded(figures.load[figures.busiest])},
       {"least_load", rounded(figures.least_load)},
       {"random_bandwidth", rounded(figures.random_bandwidth)},
       {"shift_bandwidth", rounded(figures.shift_bandwidth)},
       {"worst_shift_bandwidth", rounded(figures.worst_shift_bandwidth)}});
  return json;
}

Json loop_json(const RouteReport& routes) {
  Json steps = Json::array();
  for (const LoopStep& step : routes.loop()) {
    steps.push_back({{"from", json_of(routes.graph, step.from)},
                     {"to", json_of(routes.graph, step.to)},
                     {"source_lid", raw(step.source)},
                     {"destination_lid", raw(step.destination)},
                     {"sl", step.sl},
                     {"vl", step.lane}});
  }
  return steps;
}

}  // namespace

void add_routes(Json& document, const RouteReport& routes) {
  const Graph& graph = routes.graph;
  const Unseen unseen = unseen_in(graph);
  Json json = {
      {"source", routes.source},
      {"switches", graph.switch_count()},
      {"figures", json_of(routes.figures)},
      {"loop", loop_json(routes)},
      {"unseen", {{"tables", unseen.tables}, {"lids", unseen.lids}, {"ports", unseen.exits}}}};
  if (routes.figures.busiest != none) {
    const Port& link = graph.ports()[routes.figures.busiest];
    json["busiest_link"] = {{"from", json_of(graph, link.at)}, {"to", json_of(graph, link.far)}};
  }
  if (const auto& before = routes.before) {
    json["before"] = {{"source", before->source},
                      {"figures", json_of(before->figures)},
                      {"routes", before->movement.routes},
                      {"routes_moved", before->movement.routes_moved},
                      {"entries", before->movement.entries},
                      {"entries_changed", before->movement.entries_changed}};
  }
  document["routes"] = std::move(json);

  Json loads = Json::array();
  for (size_t index = 0; index < graph.ports().size(); ++index) {
    const Port& port = graph.ports()[index];
    if (!port.trunk) continue;
    loads.push_back({{"from", json_of(graph, port.at)},
                     {"to", json_of(graph, port.far)},
                     {"gbps", port.gbps},
                     {"pairs", rounded(routes.figures.load[index])}});
  }
  document["link_loads"] = std::move(loads);
}

}  // namespace ibconform
