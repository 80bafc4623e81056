#include "harness/routing/figures.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "harness/routing/walk.h"

namespace ibconform::routing {
namespace {

// Each kind of pattern has about so many flows, so that small fabrics get more patterns.
constexpr size_t flows_to_try = 100'000;
constexpr size_t fewest_patterns = 10;
constexpr size_t most_patterns = 200;

double host_count(const Graph& graph, int at) {
  return static_cast<double>(graph.hosts_on(at).size());
}

void add_loads(const Graph& graph, std::span<const int> hosts, Figures& figures) {
  RoutesTo routes(graph);
  std::vector<double> flows;
  std::vector<double> by_trunks(graph.switch_count());
  figures.load.resize(graph.ports().size());
  for (const int host : hosts) {
    const End& end = graph.ends()[host];
    const double weight = 1.0 / end.lid_count();
    const int leaf = graph.switch_of(host);
    for (unsigned offset = 0; offset < end.lid_count(); ++offset) {
      routes.follow(end.lid + offset);
      flows.assign(graph.switch_count(), 0);
      for (size_t i = routes.order().size(); i-- > 0;) {
        const int at = routes.order()[i];
        const RoutesTo::Branch& branch = routes.from(at);
        if (branch.end != RouteEnd::arrived) continue;
        const double own = (host_count(graph, at) - (at == leaf)) * weight;
        by_trunks[branch.trunks] += own;
        if (branch.next == none) continue;
        flows[branch.next] += flows[at] + own;
        figures.load[branch.exit] += flows[at] + own;
      }
    }
  }
  for (unsigned trunks = 0; trunks < by_trunks.size(); ++trunks) {
    if (by_trunks[trunks] == 0) continue;
    figures.most_hops = trunks + 2;
    figures.hops[trunks + 2] = by_trunks[trunks];
    figures.pairs += by_trunks[trunks];
    figures.mean_hops += by_trunks[trunks] * (trunks + 2);
  }
  if (figures.pairs > 0) figures.mean_hops /= figures.pairs;
}

// Pairs for each Gb/s, if every route were a shortest one and all links were loaded alike.
double bound_by_distance(const Graph& graph) {
  double crossings = 0;
  double gbps = 0;
  for (const Port& port : graph.ports()) gbps += port.trunk ? graph.capacity(port) : 0;
  for (int leaf = 0; leaf < graph.switch_count(); ++leaf) {
    if (graph.hosts_on(leaf).empty()) continue;
    const std::vector<int> distances = graph.distances_from({leaf});
    for (int at = 0; at < graph.switch_count(); ++at) {
      crossings += host_count(graph, leaf) * host_count(graph, at) * std::max(distances[at], 0);
    }
  }
  return crossings / gbps;
}

// Pairs for each Gb/s that must leave a group of switches. The groups are the single switches, and
// then the pods: what hangs together within one cable of the leaves, within two, and so on.
double bound_by_cuts(const Graph& graph, double all_hosts) {
  const int count = graph.switch_count();
  double most_hosts = 0;
  for (int at = 0; at < count; ++at) most_hosts = std::max(most_hosts, host_count(graph, at));
  std::vector<int> leaves;
  for (int at = 0; at < count; ++at) {
    if (host_count(graph, at) * 4 >= most_hosts) leaves.push_back(at);
  }
  const std::vector<int> tiers = graph.distances_from(leaves);

  std::vector<int> parents(count);
  std::iota(parents.begin(), parents.end(), 0);
  const auto group_of = [&](int at) {
    while (parents[at] != at) at = parents[at] = parents[parents[at]];
    return at;
  };
  double bound = 0;
  for (int tier = 0; tier <= std::ranges::max(tiers); ++tier) {
    std::vector<double> hosts(count), gbps(count);
    for (int at = 0; at < count; ++at) {
      hosts[group_of(at)] += host_count(graph, at);
      for (const Port& port : graph.ports_of(at)) {
        if (!port.trunk || group_of(port.to) == group_of(at)) continue;
        gbps[group_of(at)] += graph.capacity(port);
      }
    }
    for (int at = 0; at < count; ++at) {
      if (gbps[at] > 0) bound = std::max(bound, hosts[at] * (all_hosts - hosts[at]) / gbps[at]);
    }
    for (const Port& port : graph.ports()) {
      if (port.trunk && std::max(tiers[port.owner], tiers[port.to]) <= tier + 1) {
        const int group = group_of(port.to);
        parents[group_of(port.owner)] = group;
      }
    }
  }
  return bound;
}

// A table sends the traffic of all its switch's hosts for one LID through one link.
double bound_by_tables(const Graph& graph) {
  unsigned most_lids = 1;
  for (const End& end : graph.ends()) most_lids = std::max(most_lids, end.lid_count());
  double bound = 0;
  for (int at = 0; at < graph.switch_count(); ++at) {
    double fastest = 0;
    for (const Port& port : graph.ports_of(at)) {
      if (port.trunk) fastest = std::max(fastest, graph.capacity(port));
    }
    if (fastest > 0) bound = std::max(bound, host_count(graph, at) / most_lids / fastest);
  }
  return bound;
}

void add_link_figures(const Graph& graph, Figures& figures) {
  double most = 0;
  for (size_t index = 0; index < graph.ports().size(); ++index) {
    const Port& port = graph.ports()[index];
    figures.links += port.trunk;
    figures.links_in_use += figures.load[index] > 0;
    if (figures.load[index] / graph.capacity(port) <= most) continue;
    most = figures.load[index] / graph.capacity(port);
    figures.busiest = static_cast<int>(index);
  }
  if (figures.busiest == none) return;
  const double bound = std::max({bound_by_distance(graph), bound_by_tables(graph),
                                 bound_by_cuts(graph, static_cast<double>(figures.hosts))});
  // The bounds count the pairs that were left out, too.
  figures.least_load = std::min(bound, most) * graph.capacity(graph.ports()[figures.busiest]);
}

struct Mean {
  double sum = 0, count = 0;

  void add(double value) {
    sum += value;
    ++count;
  }
};

// Flows share each link evenly, and each runs as fast as its narrowest share allows.
class Pattern {
 public:
  Pattern(const Graph& graph, std::mt19937_64& random)
      : graph_(graph), random_(random), sharers_(graph.ports().size()) {}

  void send(int from, int to) {
    const End& end = graph_.ends()[to];
    const Route route =
        walk(graph_, graph_.ends()[from].lid, end.lid + random_() % end.lid_count());
    // Where two ranges of LIDs overlap, a route can arrive without taking a cable.
    if (!route.arrived() || route.ports.empty()) return;
    for (size_t i = 0; i < route.ports.size(); i += 2) {
      links_.push_back(graph_.find(route.ports[i]));
      ++sharers_[links_.back()];
    }
    starts_.push_back(links_.size());
  }

  // Adds the mean part of line rate, if any flow arrived, and each flow's to its sender's switch.
  void score(std::vector<double>& scores, std::span<Mean> by_leaf = {}) const {
    const auto gbps = [&](size_t i) { return graph_.capacity(graph_.ports()[links_[i]]); };
    double sum = 0;
    for (size_t flow = 1; flow < starts_.size(); ++flow) {
      const double line_rate = std::min(gbps(starts_[flow - 1]), gbps(starts_[flow] - 1));
      double rate = line_rate;
      for (size_t i = starts_[flow - 1]; i < starts_[flow]; ++i) {
        rate = std::min(rate, gbps(i) / sharers_[links_[i]]);
      }
      sum += rate / line_rate;
      if (!by_leaf.empty())
        by_leaf[graph_.ports()[links_[starts_[flow - 1]]].to].add(rate / line_rate);
    }
    if (starts_.size() > 1) scores.push_back(sum / static_cast<double>(starts_.size() - 1));
  }

 private:
  const Graph& graph_;
  std::mt19937_64& random_;
  std::vector<int> sharers_, links_;
  std::vector<size_t> starts_{0};
};

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

size_t patterns_for(size_t hosts) {
  return std::clamp(flows_to_try / hosts, fewest_patterns, most_patterns);
}

PairedBandwidth pair_at_random(const Graph& graph, std::vector<int> hosts,
                               std::mt19937_64& random) {
  const size_t count = hosts.size();
  std::vector<double> scores;
  std::vector<Mean> by_leaf(graph.switch_count());
  for (size_t round = 0; count > 1 && round < patterns_for(count); ++round) {
    // std::shuffle differs from one library to the next.
    for (size_t i = 1; i < count; ++i) std::swap(hosts[i], hosts[random() % (i + 1)]);
    Pattern pattern(graph, random);
    for (size_t i = 0; i < count - count % 2; ++i) pattern.send(hosts[i], hosts[i ^ 1]);
    pattern.score(scores, by_leaf);
  }
  PairedBandwidth paired{scores.empty() ? 1 : mean(scores)};
  for (int at = 0; at < graph.switch_count(); ++at) {
    if (by_leaf[at].count > 0) paired.by_leaf[at] = by_leaf[at].sum / by_leaf[at].count;
  }
  return paired;
}

void add_bandwidths(const Graph& graph, std::vector<int> hosts, uint64_t seed, Figures& figures) {
  const size_t count = hosts.size();
  std::mt19937_64 random(seed);

  std::vector<double> scores;
  const size_t shifts = std::min(patterns_for(count), count - 1);
  for (size_t round = 0; round < shifts; ++round) {
    const size_t shift = 1 + round * (count - 1) / shifts;
    Pattern pattern(graph, random);
    for (size_t i = 0; i < count; ++i) pattern.send(hosts[i], hosts[(i + shift) % count]);
    pattern.score(scores);
  }
  if (!scores.empty()) {
    figures.shift_bandwidth = mean(scores);
    figures.worst_shift_bandwidth = std::ranges::min(scores);
  }

  figures.random_bandwidth = pair_at_random(graph, std::move(hosts), random).of_all;
}

Figures measure_one_plane(const Graph& graph, uint64_t seed) {
  std::vector<int> hosts;
  for (int at = 0; at < graph.switch_count(); ++at) {
    hosts.insert(hosts.end(), graph.hosts_on(at).begin(), graph.hosts_on(at).end());
  }
  Figures figures{.hosts = hosts.size()};
  add_loads(graph, hosts, figures);
  figures.pairs_left_out = static_cast<double>(hosts.size() * (hosts.size() - 1)) - figures.pairs;
  add_link_figures(graph, figures);
  if (figures.pairs > 0) add_bandwidths(graph, std::move(hosts), seed, figures);
  return figures;
}

// Means are taken over the pairs of both, and the busiest link is that of the worse.
void add_plane(const Figures& plane, Figures& all) {
  all.hosts = std::max(all.hosts, plane.hosts);
  all.pairs_left_out += plane.pairs_left_out;
  all.links += plane.links;
  all.links_in_use += plane.links_in_use;
  if (plane.pairs == 0) return;
  all.pairs += plane.pairs;
  for (const auto mean :
       {&Figures::mean_hops, &Figures::random_bandwidth, &Figures::shift_bandwidth})
    all.*mean += (plane.*mean - all.*mean) * plane.pairs / all.pairs;
  for (const auto& [hops, pairs] : plane.hops) all.hops[hops] += pairs;
  all.most_hops = std::max(all.most_hops, plane.most_hops);
  all.worst_shift_bandwidth = std::min(all.worst_shift_bandwidth, plane.worst_shift_bandwidth);
  if (plane.busiest != none && (all.busiest == none || plane.overload() > all.overload())) {
    all.busiest = plane.busiest;
    all.least_load = plane.least_load;
  }
  for (size_t link = 0; link < all.load.size(); ++link)
    all.load[link] = std::max(all.load[link], plane.load[link]);
}

}  // namespace

Figures measure(const Graph& graph, uint64_t seed) {
  if (graph.plane_count() == 1) return measure_one_plane(graph, seed);
  Figures all = measure_one_plane(graph.plane(0), seed);
  for (int number = 1; number < graph.plane_count(); ++number)
    add_plane(measure_one_plane(graph.plane(number), seed), all);
  return all;
}

PairedBandwidth under_random_pairings(const Graph& graph, std::vector<int> hosts) {
  std::mt19937_64 random(hosts.size());
  return pair_at_random(graph, std::move(hosts), random);
}

}  // namespace ibconform::routing
