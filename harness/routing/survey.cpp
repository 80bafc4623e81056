#include "harness/routing/survey.h"

#include <algorithm>

namespace ibconform::routing {
namespace {

class Surveyor {
 public:
  Surveyor(const Graph& graph, const PairFilter& matters)
      : graph_(graph), matters_(matters), routes_(graph) {}

  void visit(const End& destination, Lid lid) {
    routes_.follow(lid);
    std::map<Cause, RouteFault> found;
    std::map<int, int> lowest_in_loops;
    for (int at = 0; at < graph_.switch_count(); ++at) {
      RouteEnd end = routes_.from(at).end;
      survey_.followed += end != RouteEnd::unseen;
      int last = routes_.from(at).last;
      if (end == RouteEnd::arrived && !graph_.share_a_plane(at, last) &&
          graph_.has_planes(destination)) {
        end = RouteEnd::wrong_plane;
        last = last_in_plane(at);
      }
      if (!is_broken(end)) continue;

      if (end == RouteEnd::loop) {
        if (!lowest_in_loops.contains(last)) lowest_in_loops[last] = lowest_in_loop(last);
        last = lowest_in_loops[last];
      }
      const PortId where{graph_.ends()[last].lid, graph_.entries(lid)[last]};
      if (found.contains({end, where})) continue;
      if (const End* source = source_that_matters(at, destination, end)) {
        found.insert({{end, where}, {end, where, false, 1, source, &destination, lid}});
      }
    }
    merge(found);
  }

  RouteSurvey result() && { return std::move(survey_); }

 private:
  using Cause = std::pair<RouteEnd, PortId>;

  int lowest_in_loop(int start) const {
    int lowest = start;
    for (int at = routes_.from(start).next; at != start; at = routes_.from(at).next) {
      if (graph_.ends()[at].lid < graph_.ends()[lowest].lid) lowest = at;
    }
    return lowest;
  }

  int last_in_plane(int start) const {
    int at = start;
    while (routes_.from(at).next != none && graph_.share_a_plane(start, routes_.from(at).next))
      at = routes_.from(at).next;
    return at;
  }

  // The SM tells a port with planes which of them lead to a port that has none.
  bool has_another_way(const End& source, const End& destination) const {
    return !graph_.has_planes(destination) &&
           std::ranges::any_of(graph_.planes_at(source.lid), [&](const End& plane) {
             const int at = graph_.switch_of(graph_.index_of(plane));
             return at != none && !is_broken(routes_.from(at).end);
           });
  }

  // A host makes a better example than the switch itself.
  const End* source_that_matters(int at, const End& destination, RouteEnd end) const {
    const auto matters = [&](const End& source) {
      const bool is_cut_off = graph_.has_planes(source) ? !has_another_way(source, destination)
                                                        : end != RouteEnd::wrong_plane;
      return source.lid != destination.lid && is_cut_off && matters_(source, destination);
    };
    for (const Port& port : graph_.ports_of(at)) {
      if (port.to >= graph_.switch_count() && matters(graph_.ends()[port.to])) {
        return &graph_.ends()[port.to];
      }
    }
    return matters(graph_.ends()[at]) ? &graph_.ends()[at] : nullptr;
  }

  void merge(const std::map<Cause, RouteFault>& found) {
    if (found.size() > 2 && static_cast<int>(found.size()) * 4 > graph_.switch_count()) {
      RouteFault fault = found.begin()->second;
      fault.everywhere = true;
      return add({fault.end, {fault.destination->lid, 0}}, fault, by_destination_);
    }
    for (const auto& [cause, fault] : found) add(cause, fault, by_switch_);
  }

  void add(const Cause& cause, const RouteFault& fault, std::map<Cause, size_t>& places) {
    const auto [place, added] = places.try_emplace(cause, survey_.faults.size());
    if (added) {
      survey_.faults.push_back(fault);
    } else {
      ++survey_.faults[place->second].destinations;
    }
  }

  const Graph& graph_;
  const PairFilter& matters_;
  RoutesTo routes_;
  RouteSurvey survey_;
  std::map<Cause, size_t> by_switch_;
  std::map<Cause, size_t> by_destination_;
};

}  // namespace

RouteSurvey survey(const Graph& graph, const PairFilter& matters) {
  Surveyor surveyor(graph, matters);
  for (const End& end : graph.ends()) {
    if (graph.repeats_lids(end)) continue;
    for (unsigned offset = 0; offset < end.lid_count(); ++offset) {
      surveyor.visit(end, end.lid + offset);
    }
  }
  return std::move(surveyor).result();
}

Unseen unseen_in(const Graph& graph) {
  Unseen unseen;
  Bytes named(graph.ports().size());
  for (Lid lid{1}; lid < first_multicast_lid; lid = lid + 1) {
    if (!graph.forwarded(lid)) continue;
    const int holder = graph.holder_of(lid);
    unseen.lids += holder == none || graph.switch_of(holder) == none;
    const ByteView entries = graph.entries(lid);
    for (int at = 0; at < graph.switch_count(); ++at) {
      if (const int exit = graph.exit(at, entries[at]); exit != none) named[exit] = 1;
    }
  }
  for (int at = 0; at < graph.switch_count(); ++at) unseen.tables += !graph.has_table(at);
  for (size_t exit = 0; exit < named.size(); ++exit) {
    unseen.exits += named[exit] && graph.ports()[exit].to == none && !graph.ports()[exit].down;
  }
  return unseen;
}

}  // namespace ibconform::routing
