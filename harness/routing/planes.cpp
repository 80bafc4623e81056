// The part of Graph that is about planes: networks side by side that hosts spread their traffic
// over, and that only the switches' own links for management join.
#include <algorithm>

#include "harness/routing/graph.h"

namespace ibconform::routing {

std::span<const End> Graph::planes_at(Lid lid) const {
  const int holder = holder_of(lid);
  if (holder == none) return {};
  const Lid base = ends_[holder].lid;
  size_t first = holder;
  size_t last = holder;
  while (first > 0 && ends_[first - 1].lid == base) --first;
  while (last + 1 < ends_.size() && ends_[last + 1].lid == base) ++last;
  return std::span(ends_).subspan(first, last - first + 1);
}

int Graph::plane_of(int end) const {
  if (!has_planes(ends_[end])) return none;
  return (ends_[end].port + plane_count_ - 1) % plane_count_;
}

// A switch is in the planes whose hosts are nearest to it.
void Graph::place_switches_in_planes() {
  planes_.resize(switch_count_);
  std::vector<int> nearest(switch_count_, switch_count_);
  for (int number = 0; number < plane_count_; ++number) {
    std::vector<int> leaves;
    for (int at = 0; at < switch_count_; ++at) {
      if (std::ranges::any_of(hosts_[at], [&](int host) { return plane_of(host) == number; }))
        leaves.push_back(at);
    }
    const std::vector<int> distances = distances_from(std::move(leaves));
    for (int at = 0; at < switch_count_; ++at) {
      if (distances[at] == none || distances[at] > nearest[at]) continue;
      if (distances[at] < nearest[at]) planes_[at] = 0;
      nearest[at] = distances[at];
      planes_[at] |= 1U << number;
    }
  }
}

Graph Graph::plane(int number) const {
  const auto is_in_it = [&](int at) { return (planes_[at] >> number & 1) != 0; };
  Graph view = *this;
  for (Port& port : view.ports_)
    port.trunk = port.trunk && is_in_it(port.owner) && is_in_it(port.to);
  view.list_hosts_and_neighbours();
  for (int at = 0; at < switch_count_; ++at) {
    std::erase_if(view.hosts_[at], [&](int host) {
      return !is_in_it(at) || (plane_of(host) != none && plane_of(host) != number);
    });
    for (const int host : view.hosts_[at]) {
      for (unsigned offset = 0; offset < ends_[host].lid_count(); ++offset)
        view.holders_[raw(ends_[host].lid + offset)] = host;
    }
  }
  return view;
}

}  // namespace ibconform::routing
