#include "harness/routing/balance.h"

#include <algorithm>
#include <bitset>
#include <cmath>

#include "harness/routing/walk.h"

namespace ibconform::routing {
namespace {

constexpr double idle_part = 0.1;  // Of a link's share.

// Where the shares are small, an engine that evens out all LIDs may be one off in those of hosts.
double most_tolerated(double share) { return std::ceil(share - 1e-9) + (share < 2 ? 1 : 0); }

struct LinkUse {
  size_t carried = 0;  // LIDs of hosts, whether traffic for them comes this way or not.
  size_t others = 0;   // LIDs of aggregation nodes and of unseen ports, which engines balance too.
  double share = 0;
  bool has_traffic = false;
  std::bitset<256> siblings;  // The ports, itself too, that are as near to some host as it is.
};

class Scales {
 public:
  explicit Scales(const Graph& graph)
      : graph_(graph), routes_(graph), uses_(graph.ports().size()) {}

  Balance weigh() && {
    for (int leaf = 0; leaf < graph_.switch_count(); ++leaf) {
      if (!graph_.hosts_on(leaf).empty()) add_hosts_on(leaf);
    }
    add_other_lids();
    for (int at = 0; at < graph_.switch_count(); ++at) judge(at);
    return std::move(balance_);
  }

 private:
  void add_hosts_on(int leaf) {
    const std::vector<int> distances = graph_.distances_from({leaf});
    std::vector<size_t> lids(graph_.switch_count());
    for (const int host : graph_.hosts_on(leaf)) {
      const End& end = graph_.ends()[host];
      for (unsigned offset = 0; offset < end.lid_count(); ++offset) {
        add_lid(end, end.lid + offset, distances, lids);
      }
    }
    for (int at = 0; at < graph_.switch_count(); ++at) {
      if (lids[at] > 0) share_out(at, lids[at], distances);
    }
  }

  void add_lid(const End& end, Lid lid, const std::vector<int>& distances,
               std::vector<size_t>& lids) {
    routes_.follow(lid);
    reached_.assign(graph_.switch_count(), 0);
    for (size_t i = routes_.order().size(); i-- > 0;) {
      const int at = routes_.order()[i];
      const RoutesTo::Branch& branch = routes_.from(at);
      if (branch.next == none || is_broken(branch.end)) continue;
      ++lids[at];
      ++uses_[branch.exit].carried;
      const std::vector<int>& senders = graph_.hosts_on(at);
      if (senders.empty() && !reached_[at]) continue;
      reached_[branch.next] = 1;
      uses_[branch.exit].has_traffic = true;
      if (senders.empty() || branch.end != RouteEnd::arrived || branch.trunks <= distances[at]) {
        continue;
      }
      Detours& detours = balance_.detours;
      detours.pairs += static_cast<double>(senders.size()) / end.lid_count();
      const unsigned hops = branch.trunks + 2;
      const unsigned fewest = distances[at] + 2;
      if (hops - fewest > detours.hops - detours.fewest_hops) {
        detours = {detours.pairs, graph_.ends()[senders.front()].lid, lid, hops, fewest};
      }
    }
  }

  void share_out(int at, size_t lids, const std::vector<int>& distances) {
    std::bitset<256> nearest;
    double gbps = 0;
    for (const Port& port : graph_.ports_of(at)) {
      if (!port.trunk || distances[port.to] >= distances[at]) continue;
      nearest.set(port.at.port);
      gbps += graph_.capacity(port);
    }
    for (const Port& port : graph_.ports_of(at)) {
      if (!nearest[port.at.port]) continue;
      use_of(port).share += static_cast<double>(lids) * graph_.capacity(port) / gbps;
      use_of(port).siblings |= nearest;
    }
  }

  void add_other_lids() {
    for (Lid lid{1}; lid < first_multicast_lid; lid = lid + 1) {
      const int holder = graph_.holder_of(lid);
      const bool counted = holder != none && graph_.switch_of(holder) != none &&
                           graph_.ends()[holder].role != Role::aggregation_node;
      if (counted || !graph_.forwarded(lid)) continue;
      const ByteView entries = graph_.entries(lid);
      for (int at = 0; at < graph_.switch_count(); ++at) {
        if (const int exit = graph_.exit(at, entries[at]); exit != none) ++uses_[exit].others;
      }
    }
  }

  void judge(int at) {
    IdleLinks found;
    for (const Port& port : graph_.ports_of(at)) {
      const LinkUse& use = use_of(port);
      if (use.share < 1 - 1e-9 || !is_idle(use)) continue;
      const Port* busiest = overloaded_sibling(port);
      if (busiest == nullptr || !is_bottleneck(at, use.siblings)) continue;
      found.idle.push_back(port.at);
      if (use_of(*busiest).carried <= found.carried) continue;
      found.busiest = busiest->at;
      found.carried = use_of(*busiest).carried;
      found.share = use_of(*busiest).share;
    }
    if (!found.idle.empty()) balance_.idle.push_back(std::move(found));
  }

  static bool is_idle(const LinkUse& use) {
    return static_cast<double>(use.carried + use.others) <= use.share * idle_part;
  }

  // To shun a much slower link is sound.
  const Port* overloaded_sibling(const Port& idle) {
    const Port* busiest = nullptr;
    for (const Port& port : graph_.ports_of(idle.owner)) {
      const LinkUse& use = use_of(port);
      if (use_of(idle).siblings[port.at.port] && use.has_traffic &&
          graph_.capacity(port) <= 2 * graph_.capacity(idle) &&
          static_cast<double>(use.carried) > most_tolerated(use.share) &&
          (busiest == nullptr || use.carried > use_of(*busiest).carried)) {
        busiest = &port;
      }
    }
    return busiest;
  }

  // A leaf with four hosts loses nothing by using only four of its uplinks.
  bool is_bottleneck(int at, const std::bitset<256>& siblings) {
    double in = 0;
    double out = 0;
    for (const Port& port : graph_.ports_of(at)) {
      if (siblings[port.at.port]) {
        if (!is_idle(use_of(port))) out += graph_.capacity(port);
      } else if (port.trunk ? uses_[port.peer].has_traffic
                            : port.to != none && graph_.ends()[port.to].is_host()) {
        in += graph_.capacity(port);
      }
    }
    return in > out;
  }

  LinkUse& use_of(const Port& port) { return uses_[&port - graph_.ports().data()]; }

  const Graph& graph_;
  RoutesTo routes_;
  std::vector<LinkUse> uses_;
  Bytes reached_;
  Balance balance_;
};

}  // namespace

Balance judge_balance(const Graph& graph) {
  if (graph.plane_count() == 1) return Scales(graph).weigh();
  Balance all;
  for (int number = 0; number < graph.plane_count(); ++number) {
    const Graph plane = graph.plane(number);
    Balance own = Scales(plane).weigh();
    std::ranges::move(own.idle, std::back_inserter(all.idle));
    const double pairs = all.detours.pairs + own.detours.pairs;
    if (own.detours.pairs > 0) all.detours = own.detours;
    all.detours.pairs = pairs;
  }
  return all;
}

std::vector<SlowCable> slow_cables(const Graph& graph) {
  std::vector<SlowCable> slow;
  for (int at = 0; at < graph.switch_count(); ++at) {
    std::map<int, float> fastest;
    for (const Port& port : graph.ports_of(at)) {
      fastest[port.to] = std::max(fastest[port.to], port.gbps);
    }
    for (const Port& port : graph.ports_of(at)) {
      if (port.trunk && port.to > at && port.gbps > 0 && port.gbps < fastest[port.to]) {
        slow.push_back({{port.at, port.far, port.gbps}, fastest[port.to]});
      }
    }
  }
  return slow;
}

}  // namespace ibconform::routing
