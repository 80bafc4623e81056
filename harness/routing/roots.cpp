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

Roots those_above_all(const Graph& graph, const std::vector<int>& top,
                      const std::vector<int>& leaves, bool has_two_tiers) {
  const std::vector<std::set<int>> above = roots_above(graph, top);
  Roots roots;
  for (const int root : top) {
    bool is_above_all = true;
    for (const int leaf : leaves) {
      if (above[leaf].contains(root)) continue;
      is_above_all = false;
      if (has_two_tiers) roots.missing_cables.emplace_back(leaf, root);
    }
    if (is_above_all) roots.switches.push_back(root);
  }
  roots.passed_over = top.size() - roots.switches.size();
  return roots;
}

// OpenSM takes a cable between two roots for a way up from both ends, which can close a loop.
bool has_cable_within(const Graph& graph, const std::vector<int>& sorted) {
  return std::ranges::any_of(sorted, [&](int at) {
    return std::ranges::any_of(graph.ports_of(at), [&](const Port& port) {
      return port.trunk && std::ranges::binary_search(sorted, port.to);
    });
  });
}

std::vector<int> leaves_of(const Graph& graph) {
  std::vector<int> leaves;
  for (int at = 0; at < graph.switch_count(); ++at) {
    if (!graph.hosts_on(at).empty()) leaves.push_back(at);
  }
  return leaves;
}

}  // namespace

std::vector<int> top_tier(const Graph& graph) {
  const std::vector<int> leaves = leaves_of(graph);
  if (leaves.empty() || std::ranges::count(graph.distances_from({leaves[0]}), none) > 0) return {};
  const std::vector<int> height = graph.distances_from(leaves);
  const int highest = std::ranges::max(height);
  std::vector<int> top;
  for (int at = 0; at < graph.switch_count(); ++at) {
    if (height[at] == highest) top.push_back(at);
  }
  return top;
}

Roots up_down_roots(const Graph& graph) {
  const std::vector<int> top = top_tier(graph);
  if (top.empty()) return {};
  const std::vector<int> leaves = leaves_of(graph);
  const int highest = graph.distances_from(leaves)[top[0]];
  if (!has_cable_within(graph, top)) {
    Roots roots = those_above_all(graph, top, leaves, highest == 1);
    if (!roots.switches.empty()) return roots;
  }
  const auto trunks = [&](int at) {
    return std::ranges::count_if(graph.ports_of(at), &Port::trunk);
  };
  return {.switches = {std::ranges::max(top, {}, trunks)}};
}

}  // namespace ibconform::routing
