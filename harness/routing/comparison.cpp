#include "harness/routing/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "harness/routing/walk.h"

namespace ibconform::routing {
namespace {

// Rounds up from 0.6 of a step. Regular fabrics give simple fractions, which would sit on a half.
unsigned rounded(double value, unsigned step) {
  return static_cast<unsigned>(value / step + 0.4) * step;
}

unsigned overload_step(double overload) {
  const unsigned half_octaves = std::min(rounded(2 * std::log2(std::max(overload, 1.0)), 1), 40U);
  return (half_octaves % 2 == 0 ? 100U : 150U) << half_octaves / 2;
}

int same_plane(const Graph& graph, int first, const End& like) {
  if (graph.ends()[first].is_switch()) return first;
  return graph.ports()[graph.find({graph.ends()[first].lid, like.port})].owner;
}

// For each end of `after`, its index in `before`.
std::vector<int> match_ends(const Graph& before, const Graph& after) {
  std::map<std::pair<bool, Guid>, int> indices;
  for (const End& end : before.ends()) {
    indices.try_emplace({end.is_switch(), end.guid}, before.holder_of(end.lid));
  }
  std::vector<int> matches;
  for (const End& end : after.ends()) {
    const auto found = indices.find({end.is_switch(), end.guid});
    matches.push_back(found == indices.end() ? none : same_plane(before, found->second, end));
  }
  return matches;
}

class Mover {
 public:
  Mover(const Graph& before, const Graph& after)
      : before_(before),
        after_(after),
        old_(match_ends(before, after)),
        old_routes_(before),
        routes_(after),
        stayed_(after.switch_count()),
        came_(after.switch_count()),
        moved_(after.switch_count()) {
    for (int at = 0; at < after.switch_count(); ++at) {
      for (const int host : after.hosts_on(at)) {
        if (old_[host] != none) ++(has_stayed(host) ? stayed_ : came_)[at];
      }
    }
  }

  Movement count() && {
    for (int end = 0; end < static_cast<int>(old_.size()); ++end) {
      if (old_[end] == none || after_.repeats_lids(after_.ends()[end])) continue;
      const End& now = after_.ends()[end];
      const End& then = before_.ends()[old_[end]];
      for (unsigned offset = 0; offset < std::min(now.lid_count(), then.lid_count()); ++offset) {
        count_entries(then.lid + offset, now.lid + offset);
        if (now.is_host()) count_routes(end, then.lid + offset, now.lid + offset);
      }
    }
    return movement_;
  }

 private:
  bool same_link(int old_port, int port) const {
    if (old_port == none || port == none) return old_port == port;
    const Port& then = before_.ports()[old_port];
    const Port& now = after_.ports()[port];
    return then.at.port == now.at.port && then.far.port == now.far.port &&
           then.to == (now.to == none ? none : old_[now.to]);
  }

  bool has_stayed(int host) const {
    return same_link(before_.first_port(old_[host]), after_.first_port(host));
  }

  void count_entries(Lid old_lid, Lid lid) {
    const ByteView then = before_.entries(old_lid);
    const ByteView now = after_.entries(lid);
    for (int at = 0; at < after_.switch_count(); ++at) {
      if (old_[at] == none || !before_.has_table(old_[at]) || !after_.has_table(at)) continue;
      ++movement_.entries;
      movement_.entries_changed += then[old_[at]] != now[at];
    }
  }

  void count_routes(int host, Lid old_lid, Lid lid) {
    old_routes_.follow(old_lid);
    routes_.follow(lid);
    const std::span<const End> own = after_.planes_at(after_.ends()[host].lid);
    for (const int at : routes_.order()) {
      const RoutesTo::Branch& now = routes_.from(at);
      const RoutesTo::Branch* then = old_[at] == none ? nullptr : &old_routes_.from(old_[at]);
      moved_[at] = then == nullptr || then->end != now.end || !same_link(then->exit, now.exit) ||
                   (now.next != none && now.end != RouteEnd::loop && moved_[now.next]);
      if (now.end == RouteEnd::unseen || (then && then->end == RouteEnd::unseen)) continue;
      size_t stayed = stayed_[at];
      size_t came = came_[at];
      for (const End& plane : own) {
        const int end = after_.index_of(plane);
        if (after_.switch_of(end) == at) --(has_stayed(end) ? stayed : came);
      }
      movement_.routes += stayed + came;
      movement_.routes_moved += moved_[at] ? stayed + came : came;
    }
  }

  const Graph& before_;
  const Graph& after_;
  std::vector<int> old_;
  RoutesTo old_routes_, routes_;
  std::vector<size_t> stayed_, came_;  // Each switch's hosts, by whether they are where they were.
  std::vector<bool> moved_;
  Movement movement_;
};

}  // namespace

std::optional<Summary> summarise(const Figures& figures) {
  if (figures.pairs == 0) return {};
  const double in_use = figures.links == 0 ? 1
                                           : static_cast<double>(figures.links_in_use) /
                                                 static_cast<double>(figures.links);
  return Summary{.hosts = static_cast<unsigned>(figures.hosts),
                 .links = static_cast<unsigned>(figures.links),
                 .most_hops = figures.most_hops,
                 .mean_hops_tenths = rounded(figures.mean_hops * 10, 1),
                 .links_in_use_percent = rounded(in_use * 100, 5),
                 .overload_percent = overload_step(figures.overload()),
                 .bandwidth_percent = rounded(figures.random_bandwidth * 100, 10)};
}

// Each rule needs more than one step of its figure, so that rounding alone never meets it.
std::vector<Regression> regressions(const Summary& record, const Summary& now,
                                    Recabling recabling) {
  const bool rebuilt = (recabling.trunks > 0 && recabling.trunks * 40 >= record.links) ||
                       (recabling.hosts > 0 && recabling.hosts * 10 >= record.hosts);
  // One cable can lengthen routes or crowd a link, but it cannot make many others idle.
  const bool touched = rebuilt || recabling.trunks > 0;
  const auto percent = [](unsigned value) { return fmt::format("{}%", value); };
  const auto decimal = [](double value) { return fmt::format("{:.1f}", value); };

  std::vector<Regression> found;
  if (now.links_in_use_percent + 10 <= record.links_in_use_percent &&
      now.links_in_use_percent <= record.links_in_use_percent * 0.875) {
    found.push_back({"links in use", percent(record.links_in_use_percent),
                     percent(now.links_in_use_percent), rebuilt});
  }
  if (now.overload_percent >= record.overload_percent * 2.0) {
    found.push_back({"load of the busiest link, against the least possible",
                     percent(record.overload_percent), percent(now.overload_percent), touched});
  }
  if (now.bandwidth_percent + 20 <= record.bandwidth_percent) {
    found.push_back({"bandwidth under random pairings", percent(record.bandwidth_percent),
                     percent(now.bandwidth_percent), touched});
  }
  if (now.mean_hops_tenths >= record.mean_hops_tenths + 3) {
    found.push_back({"mean hops", decimal(record.mean_hops_tenths / 10.0),
                     decimal(now.mean_hops_tenths / 10.0), touched});
  }
  if (now.most_hops >= record.most_hops + 2) {
    found.push_back({"most hops", std::to_string(record.most_hops), std::to_string(now.most_hops),
                     touched || recabling.hosts > 0});
  }
  return found;
}

Movement moved_routes(const Graph& before, const Graph& after) {
  return Mover(before, after).count();
}

std::optional<BandwidthLeft> bandwidth_left(const Graph& before, const Graph& after) {
  const std::vector<int> old = match_ends(before, after);
  std::vector<int> hosts, old_hosts;
  for (int at = 0; at < after.switch_count(); ++at) {
    for (const int host : after.hosts_on(at)) {
      if (old[host] == none || before.switch_of(old[host]) == none) continue;
      hosts.push_back(host);
      old_hosts.push_back(old[host]);
    }
  }
  const PairedBandwidth had = under_random_pairings(before, std::move(old_hosts));
  const PairedBandwidth has = under_random_pairings(after, std::move(hosts));
  if (had.by_leaf.empty() || has.by_leaf.empty()) return {};
  BandwidthLeft left{had.of_all, has.of_all};
  for (const auto& [leaf, now] : has.by_leaf) {
    const auto then = had.by_leaf.find(old[leaf]);
    if (then == had.by_leaf.end()) continue;
    if (!left.leaf.empty() && now / then->second >= left.leaf_after / left.leaf_before) continue;
    const End& end = after.ends()[leaf];
    left.leaf = end.name.empty() ? to_text(end.node_guid) : end.name;
    left.leaf_before = then->second;
    left.leaf_after = now;
  }
  return left;
}

}  // namespace ibconform::routing
