#include "harness/routing/roots.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace ibconform::routing {
namespace {

// For each switch, the roots that it reaches by going only up.
std::vector<std::set<int>> roots_above(const Graph& graph, const std::vector<int>& roots) {
  const std::vector<int> rank = graph.distances_from(roots);
  std::vector<int> from_the_top(graph.switch_count());
  std::iota(from_the_top.begin(), from_the_top.end(), 0);
  std::ranges::sort(from_the_top, {}, [&](int at) { return rank[at]; });
  std::vector<std::set<int>> above(graph.switch_count());
  for (const int at : from_the_top) {
    if (rank[at] == 0) above[at].insert(at);
    for (const Port& port : graph.ports_of(at)) {
      if (port.trunk && rank[port.to] < rank[at])
        above[at].insert(above[port.to].begin(), above[port.to].end());
    }
  }
  return above;
}

bool all_meet_at_a_root(const Graph& graph, const std::vector<int>& leaves,
                        const std::vector<int>& roots) {
  const std::vector<std::set<int>> above = roots_above(graph, roots);
  std::set<std::set<int>> kinds;
  for (const int leaf : leaves) kinds.insert(above[leaf]);
  return std::ranges::all_of(kinds, [&](const std::set<int>& one) {
    return std::ranges::all_of(kinds, [&](const std::set<int>& other) {
      return std::ranges::any_of(one, [&](int root) { return other.contains(root); });
    });
  });
}

// OpenSM takes a cable between two roots for a way up from both ends, which can close a loop.
bool has_cable_within(const Graph& graph, const std::vector<int>& sorted) {
  return std::ranges::any_of(sorted, [&](int at) {
    return std::ranges::any_of(graph.ports_of(at), [&](const Port& port) {
      return port.trunk && std::ranges::binary_search(sorted, port.to);
    });
  });
}

}  // namespace

std::vector<int> up_down_roots(const Graph& graph) {
  std::vector<int> leaves;
  for (int at = 0; at < graph.switch_count(); ++at) {
    if (!graph.hosts_on(at).empty()) leaves.push_back(at);
  }
  if (leaves.empty() || std::ranges::count(graph.distances_from({leaves[0]}), none) > 0) return {};
  const std::vector<int> height = graph.distances_from(leaves);
  const int highest = std::ranges::max(height);
  std::vector<int> top;
  for (int at = 0; at < graph.switch_count(); ++at) {
    if (height[at] == highest) top.push_back(at);
  }
  if (!has_cable_within(graph, top) && all_meet_at_a_root(graph, leaves, top)) return top;
  return {std::ranges::max(
      top, {}, [&](int at) { return std::ranges::count_if(graph.ports_of(at), &Port::trunk); })};
}

}  // namespace ibconform::routing
