#include "harness/routing/cycles.h"

#include <algorithm>
#include <numeric>

namespace ibconform::routing {
namespace {

constexpr size_t search_steps = 20'000'000;

// Groups the dependencies. Those that leave buffer b are then from starts[b] up to starts[b + 1].
std::vector<int> index_by_buffer(std::vector<Dependency>& dependencies) {
  int buffers = 0;
  for (const Dependency& d : dependencies) buffers = std::max({buffers, d.from + 1, d.to + 1});
  std::vector<int> starts(buffers + 1);
  for (const Dependency& d : dependencies) ++starts[d.from + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<int> next = starts;
  std::vector<Dependency> grouped(dependencies.size());
  for (const Dependency& d : dependencies) grouped[next[d.from]++] = d;
  dependencies = std::move(grouped);
  return starts;
}

}  // namespace

// Tarjan's strongly connected components, without recursion.
std::vector<Dependency> on_cycles(std::vector<Dependency> dependencies) {
  const std::vector<int> starts = index_by_buffer(dependencies);
  const int buffers = static_cast<int>(starts.size()) - 1;
  std::vector<int> next = starts;
  std::vector<int> rank(buffers), low(buffers), component(buffers), path, open;
  int ranked = 0;
  const auto enter = [&](int buffer) {
    rank[buffer] = low[buffer] = ++ranked;
    path.push_back(buffer);
    open.push_back(buffer);
  };
  for (int root = 0; root < buffers; ++root) {
    if (rank[root] == 0) enter(root);
    while (!path.empty()) {
      const int at = path.back();
      if (next[at] < starts[at + 1]) {
        const int to = dependencies[next[at]].to;
        if (rank[to] == 0) {
          enter(to);
          continue;
        }
        if (component[to] == 0) low[at] = std::min(low[at], low[to]);
        ++next[at];
        continue;
      }
      path.pop_back();
      for (; low[at] == rank[at] && component[at] == 0; open.pop_back()) {
        component[open.back()] = rank[at];
      }
    }
  }
  std::erase_if(dependencies,
                [&](const Dependency& d) { return component[d.from] != component[d.to]; });
  return dependencies;
}

std::vector<Dependency> shortest_cycle(std::vector<Dependency> dependencies) {
  dependencies = on_cycles(std::move(dependencies));
  std::ranges::sort(dependencies, {}, &Dependency::to);
  const std::vector<int> starts = index_by_buffer(dependencies);
  const int buffers = static_cast<int>(starts.size()) - 1;
  std::vector<int> reached_from(buffers, -1), reached_by(buffers), queue;
  std::vector<size_t> depth(buffers);
  std::vector<Dependency> best;
  size_t steps = 0;
  for (int root = 0; root < buffers && (best.empty() || steps < search_steps); ++root) {
    queue = {root};
    depth[root] = 0;
    for (size_t done = 0; done < queue.size() && reached_from[root] != root; ++done) {
      const int at = queue[done];
      if (!best.empty() && depth[at] + 1 >= best.size()) break;
      for (int edge = starts[at]; edge < starts[at + 1]; ++edge, ++steps) {
        const int to = dependencies[edge].to;
        if (to < root || reached_from[to] == root) continue;
        reached_from[to] = root;
        reached_by[to] = edge;
        depth[to] = depth[at] + 1;
        queue.push_back(to);
      }
    }
    if (reached_from[root] != root) continue;
    best = {dependencies[reached_by[root]]};
    while (best.back().from != root) best.push_back(dependencies[reached_by[best.back().from]]);
    std::ranges::reverse(best);
  }
  return best;
}

}  // namespace ibconform::routing
