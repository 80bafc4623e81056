#include "suites/configuration/ways.h"

#include <fmt/ranges.h>

#include <utility>

namespace ibconform {

using routing::End, routing::Graph;

namespace {

// The length of each way out of a switch: 1, unless minhop is given weights.
class Lengths {
 public:
  explicit Lengths(const Graph& graph) : graph_(graph), weights_(graph.ports().size(), 1) {
    if (engine_in_use() != "minhop" && engine_in_use() != "dor") return;
    for (const auto& row : rows_of_numbers(given().file_named_by("hop_weights_file"))) {
      const WiredPort* owner = Programmed::now().find(Guid{row[0]});
      if (!owner || row.size() < 3) continue;
      const int port = graph.find({owner->id.lid, static_cast<uint8_t>(row[1])});
      if (port != routing::none) weights_[port] = row[2];
    }
  }

  // For each switch, the ports that begin a shortest way to this one.
  std::vector<std::set<uint8_t>> best_exits_to(int goal) const {
    std::vector<uint64_t> distances(graph_.switch_count(), UINT32_MAX);
    std::vector<std::set<uint8_t>> exits(graph_.switch_count());
    distances[goal] = 0;
    for (bool shortened = true; std::exchange(shortened, false);) {
      for (size_t index = 0; index < weights_.size(); ++index) {
        const routing::Port& port = graph_.ports()[index];
        if (!port.trunk) continue;
        const uint64_t distance = distances[port.to] + weights_[index];
        if (distance < distances[port.owner]) {
          distances[port.owner] = distance;
          exits[port.owner].clear();
          shortened = true;
        }
        if (distance == distances[port.owner]) exits[port.owner].insert(port.at.port);
      }
    }
    return exits;
  }

 private:
  const Graph& graph_;
  std::vector<uint64_t> weights_;
};

}  // namespace

const Graph& routes_by(const std::set<std::string>& engines) {
  need_options();
  need(engines.contains(engine_in_use()),
       fmt::format("one of the routing engines {}", fmt::join(engines, ", ")));
  return Programmed::now().routes();
}

About about_routes_of(const End& end) {
  return about(end.lid).in(is_site() ? "the SA's forwarding tables" : "SMPs to the switches");
}

void for_each_host(const Graph& graph, const std::function<void(int)>& visit) {
  for (int at = 0; at < graph.switch_count(); ++at)
    std::ranges::for_each(graph.hosts_on(at), visit);
}

std::set<Guid> guids_named_by(const std::string& option) {
  std::set<Guid> guids;
  for (const auto& row : rows_of_numbers(file_given_as(option))) guids.insert(Guid{row[0]});
  return guids;
}

void for_each_choice(
    const Graph& graph,
    const std::function<void(const End& host, int at, const std::set<uint8_t>& best)>& visit) {
  const Lengths lengths(graph);
  for (int leaf = 0; leaf < graph.switch_count(); ++leaf) {
    const auto exits = lengths.best_exits_to(leaf);
    for (const int host : graph.hosts_on(leaf)) {
      for (int at = 0; at < graph.switch_count(); ++at) {
        if (!exits[at].empty()) visit(graph.ends()[host], at, exits[at]);
      }
    }
  }
}

std::vector<std::set<uint8_t>> best_exits_to(const Graph& graph, int goal) {
  return Lengths(graph).best_exits_to(goal);
}

bool carries_routes(const WiredPort& port) {
  const Programmed now;
  const routing::Graph& graph = now.routes();
  const int at = graph.holder_of(port.id.lid);
  return std::ranges::any_of(graph.ends(), [&](const routing::End& end) {
    return end.is_host() && graph.entries(end.lid)[at] == port.id.port;
  });
}

}  // namespace ibconform
