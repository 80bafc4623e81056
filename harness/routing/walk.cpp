#include "harness/routing/walk.h"

namespace ibconform::routing {
namespace {

// How a route ends that leaves by a port that is no trunk.
RouteEnd end_beyond(const Graph& graph, const Port& port, Lid destination) {
  if (port.to == none) return port.down ? RouteEnd::dead_port : RouteEnd::unseen;
  return graph.ends()[port.to].holds(destination) ? RouteEnd::arrived : RouteEnd::wrong_port;
}

RouteEnd end_without_exit(const Graph& graph, int at, uint8_t entry) {
  if (!graph.has_table(at)) return RouteEnd::unseen;
  return entry == no_route ? RouteEnd::no_entry : RouteEnd::dead_port;
}

}  // namespace

Route walk(const Graph& graph, Lid source, Lid destination) {
  const int from = graph.holder_of(source);
  if (from == none) return {RouteEnd::unseen};
  return walk(graph, graph.ends()[from], destination);
}

Route walk(const Graph& graph, const End& source, Lid destination) {
  if (source.holds(destination)) return {};
  const int from = graph.index_of(source);

  Route route;
  route.ports.reserve(12);  // Enough for a tree of three levels.
  const auto take = [&](const Port& port) {
    if (port.far.lid != Lid{}) {
      route.ports.push_back(port.at);
      route.ports.push_back(port.far);
    }
    if (!port.trunk) route.end = end_beyond(graph, port, destination);
  };
  take(graph.ports_of(from).front());
  const ByteView entries = graph.entries(destination);
  for (int at = graph.switch_of(from), crossed = 0; at != none; ++crossed) {
    if (crossed == graph.switch_count()) return {RouteEnd::loop};
    const int exit = graph.exit(at, entries[at]);
    if (exit == none) return {end_without_exit(graph, at, entries[at]), std::move(route.ports)};
    const Port& port = graph.ports()[exit];
    take(port);
    at = port.trunk ? port.to : none;
  }
  return route;
}

void RoutesTo::follow(Lid destination) {
  const int count = graph_.switch_count();
  const ByteView entries = graph_.entries(destination);
  branches_.resize(count);
  order_.clear();
  for (int at = 0; at < count; ++at) {
    const int exit = graph_.exit(at, entries[at]);
    if (exit == none) {
      branches_[at] = {.last = at, .end = end_without_exit(graph_, at, entries[at])};
    } else if (const Port& port = graph_.ports()[exit]; !port.trunk) {
      branches_[at] = {.exit = exit, .last = at, .end = end_beyond(graph_, port, destination)};
    } else {
      branches_[at] = {.exit = exit, .next = port.to, .end = RouteEnd::loop};
      continue;
    }
    order_.push_back(at);
  }
  // A switch on the trail reads as a loop until it is settled, which is right if it is met again.
  for (int start = 0; start < count; ++start) {
    for (int at = start; branches_[at].last == none; at = branches_[at].next) {
      branches_[at].last = at;
      trail_.push_back(at);
    }
    for (; !trail_.empty(); trail_.pop_back()) {
      Branch& branch = branches_[trail_.back()];
      const Branch& next = branches_[branch.next];
      branch.last = next.last;
      branch.trunks = next.trunks + 1;
      branch.end = next.end;
      order_.push_back(trail_.back());
    }
  }
}

}  // namespace ibconform::routing
