// Fabrics for the tests of harness/routing, and the plain walk that serves as their reference.
#pragma once

#include <algorithm>
#include <numeric>
#include <random>

#include "harness/routing/walk.h"

namespace ibconform::routing {

class TestFabric {
 public:
  Lid add_switch() { return add(Role::switch_port, 0); }
  Lid add_host(Lid at, uint8_t lmc = 0, Role role = Role::host) {
    const Lid host = add(role, lmc);
    connect(at, host);
    return host;
  }
  void connect(Lid one, Lid other, double gbps = 100) {
    parts.cables.push_back({{one, ++end(one).port}, {other, ++end(other).port}, gbps});
  }
  End& end(Lid lid) { return *std::ranges::find(parts.ends, lid, &End::lid); }
  uint8_t& entry(Lid at, Lid lid) { return parts.tables.at(at).at(raw(lid)); }
  Graph graph() const { return Graph(parts); }

  // `choose` picks one of the ports that start a shortest route.
  using Chooser = std::function<uint8_t(Lid at, Lid destination, const Bytes& ports)>;
  void route(const Chooser& choose) {
    const Graph cabled = graph();
    for (int at = 0; at < cabled.switch_count(); ++at) {
      parts.tables[cabled.ends()[at].lid].assign(raw(next_lid_), no_route);
    }
    for (const End& end : cabled.ends()) {
      const Port& last = cabled.ports()[cabled.entrance(cabled.holder_of(end.lid))];
      const std::vector<int> distances = cabled.distances_from({last.owner});
      for (int at = 0; at < cabled.switch_count(); ++at) {
        Bytes ports;
        for (const Port& port : cabled.ports_of(at)) {
          if (port.trunk && distances[port.to] < distances[at]) ports.push_back(port.at.port);
        }
        const Lid here = cabled.ends()[at].lid;
        for (Lid lid = end.lid; end.holds(lid); lid = lid + 1) {
          entry(here, lid) = ports.empty() ? last.at.port : choose(here, lid, ports);
        }
      }
    }
  }
  // Deals the LIDs out in turn over the first `most` of those ports.
  void route_evenly(size_t most = 255) {
    std::map<std::pair<Lid, Bytes>, size_t> turns;
    route([&](Lid at, Lid, const Bytes& ports) {
      return ports[turns[{at, ports}]++ % std::min(most, ports.size())];
    });
  }

  Parts parts;

 private:
  Lid add(Role role, uint8_t lmc) {
    const Lid lid = next_lid_;
    const Guid guid{0x1000 + raw(lid)};
    parts.ends.push_back({role, guid, guid, "node " + to_text(lid), lid, lmc, 0});
    next_lid_ = lid + parts.ends.back().lid_count();
    return lid;
  }

  Lid next_lid_{1};
};

// The switches have the LIDs from 1, and the hosts follow.
inline TestFabric ring(unsigned size, unsigned hosts_each = 1) {
  TestFabric fabric;
  for (unsigned i = 0; i < size; ++i) fabric.add_switch();
  for (unsigned i = 0; i < size * hosts_each; ++i) fabric.add_host(Lid{1} + i % size);
  for (unsigned i = 0; i < size; ++i) fabric.connect(Lid{1} + i, Lid{1} + (i + 1) % size);
  fabric.route_evenly();
  return fabric;
}

// The leaves have the LIDs from 1, and their first ports lead to the spines, whose LIDs follow.
inline TestFabric fat_tree(unsigned leaves, unsigned spines, unsigned hosts_each, uint8_t lmc = 0) {
  TestFabric fabric;
  for (unsigned i = 0; i < leaves + spines; ++i) fabric.add_switch();
  for (unsigned leaf = 0; leaf < leaves; ++leaf) {
    for (unsigned i = 0; i < spines; ++i) fabric.connect(Lid{1} + leaf, Lid{1} + (leaves + i));
    for (unsigned i = 0; i < hosts_each; ++i) fabric.add_host(Lid{1} + leaf, lmc);
  }
  fabric.route_evenly();
  return fabric;
}

inline TestFabric random_fabric(std::mt19937& random) {
  TestFabric fabric;
  const unsigned size = 4 + random() % 6;
  const auto any_switch = [&] { return Lid{1} + random() % size; };
  for (unsigned i = 0; i < size; ++i) fabric.add_switch();
  for (unsigned i = 1; i < size; ++i) fabric.connect(Lid{1} + i, Lid{1} + (i - 1));
  for (unsigned i = random() % 4; i < 4; ++i) {
    const Lid one = any_switch();
    fabric.connect(one, any_switch(), 50);
  }
  for (unsigned i = random() % 9; i < 12; ++i) {
    const Lid at = any_switch();
    fabric.add_host(at, random() % 2, i == 11 ? Role::aggregation_node : Role::host);
  }
  fabric.end(Lid{1}).runs_sm = random() % 2 == 0;
  fabric.route([&](Lid, Lid, const Bytes& ports) { return ports[random() % ports.size()]; });
  return fabric;
}

// Gives some entries any port at all.
inline void damage(TestFabric& fabric, std::mt19937& random, int entries) {
  while (entries-- > 0) {
    auto& [at, table] = *std::next(fabric.parts.tables.begin(),
                                   static_cast<int>(random() % fabric.parts.tables.size()));
    uint8_t& entry = table[random() % table.size()];
    entry = static_cast<uint8_t>(random() % (fabric.end(at).port + 3U) - 1);
  }
}

// The same routes, with other LIDs and with every list in another order.
inline Graph renumbered(Parts parts, std::mt19937& random) {
  std::ranges::shuffle(parts.ends, random);
  std::ranges::shuffle(parts.cables, random);
  std::map<Lid, Lid> lids;
  Lid next{100};
  for (End& end : parts.ends) {
    for (unsigned i = 0; i < end.lid_count(); ++i) lids[end.lid + i] = next + i;
    end.lid = next;
    next = next + end.lid_count();
  }
  for (Cable& cable : parts.cables) {
    cable = {{lids[cable.other.lid], cable.other.port},
             {lids[cable.one.lid], cable.one.port},
             cable.gbps};
  }
  std::map<Lid, Bytes> tables;
  for (const auto& [at, table] : parts.tables) {
    tables[lids[at]].assign(raw(next), no_route);
    for (const auto& [old, lid] : lids) tables[lids[at]][raw(lid)] = table[raw(old)];
  }
  parts.tables = tables;
  return Graph(parts);
}

// Calls visit(source, destination, lid, route) for every pair.
template <class Visit>
void walk_all_pairs(const Graph& graph, Visit visit) {
  for (const End& from : graph.ends()) {
    for (const End& to : graph.ends()) {
      for (Lid lid = to.lid; &from != &to && to.holds(lid); lid = lid + 1) {
        visit(from, to, lid, walk(graph, from.lid, lid));
      }
    }
  }
}

}  // namespace ibconform::routing
