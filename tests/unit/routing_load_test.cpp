#include <gtest/gtest.h>

#include "harness/routing/balance.h"
#include "harness/routing/comparison.h"
#include "tests/unit/routing_fabrics.h"

namespace ibconform::routing::routing_load_test {

Summary summary_of(const TestFabric& fabric) { return summarise(measure(fabric.graph())).value(); }

TestFabric using_uplinks(TestFabric fabric, size_t uplinks) {
  fabric.route_evenly(uplinks);
  return fabric;
}

TEST(RoutingFigures, AgreeWithAWalkOfAllPairs) {
  std::mt19937 random(1);
  double all_detours = 0;
  for (int round = 0; round < 40; ++round) {
    TestFabric fabric = random_fabric(random);
    damage(fabric, random, round % 2 * 10);
    const Graph graph = fabric.graph();
    Figures plain{.load = std::vector<double>(graph.ports().size())};
    double detours = 0;
    walk_all_pairs(graph, [&](const End& from, const End& to, Lid, const Route& route) {
      if (!from.is_host() || !to.is_host()) return;
      const double weight = 1.0 / to.lid_count();
      (route.arrived() ? plain.pairs : plain.pairs_left_out) += weight;
      if (!route.arrived()) return;
      const int hops = static_cast<int>(route.ports.size() / 2);
      plain.hops[hops] += weight;
      for (int i = 1; i + 1 < hops; ++i)
        plain.load[graph.find(route.ports[size_t{2} * i])] += weight;
      const auto distances = graph.distances_from({graph.switch_of(graph.holder_of(to.lid))});
      if (hops > distances[graph.switch_of(graph.holder_of(from.lid))] + 2) detours += weight;
    });
    const Figures figures = measure(graph);
    EXPECT_EQ(figures.load, plain.load);
    EXPECT_EQ(figures.hops, plain.hops);
    EXPECT_EQ(figures.pairs, plain.pairs);
    EXPECT_EQ(figures.pairs_left_out, plain.pairs_left_out);
    EXPECT_EQ(judge_balance(graph).detours.pairs, detours);
    all_detours += detours;
  }
  EXPECT_GT(all_detours, 0);
}

TEST(RoutingFigures, DependOnNeitherLidsNorOrder) {
  std::mt19937 random(2);
  for (int round = 0; round < 10; ++round) {
    const TestFabric fabric = random_fabric(random);
    const Graph other = renumbered(fabric.parts, random);
    const auto values = [](const Figures& f) {
      return std::tuple(f.load, f.busiest, f.least_load, f.random_bandwidth, f.shift_bandwidth);
    };
    EXPECT_EQ(values(measure(fabric.graph())), values(measure(other)));
    EXPECT_EQ(moved_routes(fabric.graph(), other).routes_moved, 0);
    EXPECT_EQ(moved_routes(fabric.graph(), other).entries_changed, 0);
  }
}

TEST(RoutingFigures, OfAFatTreeAreThoseThatItsShapeGives) {
  const Figures even = measure(fat_tree(4, 4, 4).graph());
  EXPECT_EQ(even.hops, (std::map<unsigned, double>{{2, 48}, {4, 192}}));
  EXPECT_EQ(even.links_in_use, 32);
  EXPECT_DOUBLE_EQ(even.least_load, 12);
  EXPECT_DOUBLE_EQ(even.overload(), 1);
  EXPECT_DOUBLE_EQ(even.worst_shift_bandwidth, 1);

  const Figures narrow = measure(using_uplinks(fat_tree(4, 4, 4), 1).graph());
  EXPECT_EQ(narrow.links_in_use, 8);
  EXPECT_DOUBLE_EQ(narrow.overload(), 4);
  EXPECT_DOUBLE_EQ(narrow.worst_shift_bandwidth, 0.25);
  EXPECT_LT(narrow.random_bandwidth, even.random_bandwidth * 0.6);
}

TEST(RoutingFigures, NeedARoute) {
  EXPECT_FALSE(summarise(measure(Graph({}))));
  EXPECT_FALSE(summarise(measure(fat_tree(1, 1, 1).graph())));
  EXPECT_EQ(summary_of(fat_tree(1, 0, 3)).bandwidth_percent, 100);
}

TEST(RoutingBalance, IsQuietWhereNothingIsLost) {
  TestFabric slow_spine = using_uplinks(fat_tree(4, 2, 4), 1);
  for (Cable& cable : slow_spine.parts.cables) cable.gbps = cable.other.lid == Lid{6} ? 40 : 100;
  for (const TestFabric& fabric : {fat_tree(8, 4, 8), fat_tree(8, 4, 8, 2), fat_tree(2, 16, 2),
                                   using_uplinks(fat_tree(12, 16, 4), 4), slow_spine}) {
    EXPECT_TRUE(judge_balance(fabric.graph()).idle.empty());
    EXPECT_EQ(judge_balance(fabric.graph()).detours.pairs, 0);
  }
}

TEST(RoutingBalance, NamesTheIdleUplinksOfEachLeaf) {
  const Balance one_of_sixteen = judge_balance(using_uplinks(fat_tree(4, 16, 16), 1).graph());
  ASSERT_EQ(one_of_sixteen.idle.size(), 4);
  EXPECT_EQ(one_of_sixteen.idle[0].idle.size(), 15);
  EXPECT_EQ(one_of_sixteen.idle[0].busiest, (PortId{Lid{1}, 1}));
  EXPECT_EQ(one_of_sixteen.idle[0].carried, 48);
  EXPECT_DOUBLE_EQ(one_of_sixteen.idle[0].share, 3);

  const Balance three_of_four = judge_balance(using_uplinks(fat_tree(6, 4, 4), 3).graph());
  ASSERT_EQ(three_of_four.idle.size(), 6);
  EXPECT_EQ(three_of_four.idle[0].idle, (std::vector<PortId>{{Lid{1}, 4}}));
}

TEST(RoutingBalance, ALinkThatServesUnseenPortsIsNotIdle) {
  TestFabric fabric = fat_tree(4, 2, 8);
  std::erase_if(fabric.parts.ends,
                [](const End& end) { return end.is_host() && raw(end.lid) % 2 == 0; });
  EXPECT_TRUE(judge_balance(fabric.graph()).idle.empty());
}

TEST(RoutingBalance, NamesTheWorstDetour) {
  TestFabric fabric = ring(5);
  fabric.entry(Lid{1}, Lid{7}) = 3;
  fabric.entry(Lid{5}, Lid{7}) = 2;
  const Detours detours = judge_balance(fabric.graph()).detours;
  EXPECT_EQ(detours.pairs, 2);
  EXPECT_EQ(std::tuple(detours.source, detours.destination, detours.hops, detours.fewest_hops),
            std::tuple(Lid{6}, Lid{7}, 6U, 3U));
}

TEST(RoutingBalance, ACableIsSlowOnlyBesideAFasterOne) {
  TestFabric fabric = fat_tree(2, 1, 1);
  fabric.connect(Lid{1}, Lid{2}, 10);
  fabric.connect(Lid{2}, Lid{3}, 0);
  EXPECT_TRUE(slow_cables(fabric.graph()).empty());
  fabric.connect(Lid{1}, Lid{3}, 20);
  const std::vector<SlowCable> slow = slow_cables(fabric.graph());
  ASSERT_EQ(slow.size(), 1);
  EXPECT_EQ(slow[0].cable.one, (PortId{Lid{1}, 4}));
  EXPECT_EQ(slow[0].sibling_gbps, 100);
}

TEST(RoutingComparison, OneSpineOfFourIsWorseUnlessMuchWasRecabled) {
  const Summary record = summary_of(fat_tree(12, 4, 4));
  const Summary now = summary_of(using_uplinks(fat_tree(12, 4, 4), 3));
  const auto unexplained = [&](Recabling recabling) {
    return std::ranges::count(regressions(record, now, recabling), false, &Regression::explained);
  };
  EXPECT_GT(unexplained({}), 0);
  EXPECT_GT(unexplained({.trunks = 1, .hosts = 1}), 0);
  EXPECT_EQ(unexplained({.trunks = 12}), 0);
  EXPECT_TRUE(regressions(now, record, {}).empty());
}

TEST(RoutingComparison, RoutesDealtOutAnewAreNoWorse) {
  TestFabric fabric = fat_tree(8, 4, 8);
  const Graph before = fabric.graph();
  const Summary record = summary_of(fabric);
  fabric.route([](Lid, Lid lid, const Bytes& ports) { return ports[raw(lid) / 2 % ports.size()]; });
  EXPECT_GT(moved_routes(before, fabric.graph()).routes_moved, 0);
  EXPECT_EQ(summary_of(fabric), record);
}

TEST(RoutingComparison, MovedRoutesAgreeWithAWalkOfAllPairs) {
  std::mt19937 random(3);
  for (int round = 0; round < 40; ++round) {
    TestFabric fabric = random_fabric(random);
    const Graph before = fabric.graph();
    std::vector<Cable>& cables = fabric.parts.cables;
    if (round % 2 == 0) std::swap(cables.end()[-2].one, cables.end()[-3].one);
    fabric.route([&](Lid, Lid, const Bytes& ports) { return ports[random() % ports.size()]; });
    Movement plain;
    walk_all_pairs(fabric.graph(), [&](const End& from, const End& to, Lid lid, const Route& now) {
      if (!from.is_host() || !to.is_host()) return;
      ++plain.routes;
      plain.routes_moved += now.ports != walk(before, from.lid, lid).ports;
    });
    const Movement found = moved_routes(before, renumbered(fabric.parts, random));
    EXPECT_EQ(found.routes, plain.routes);
    EXPECT_EQ(found.routes_moved, plain.routes_moved);
  }
}

TEST(RoutingFigures, AllowForLidRangesThatOverlap) {
  TestFabric fabric;
  const Lid leaf = fabric.add_switch();
  const Lid first = fabric.add_host(leaf);
  for (int host = 0; host < 3; ++host) fabric.add_host(leaf);
  fabric.route_evenly();
  fabric.end(first).lmc = 1;
  EXPECT_GT(measure(fabric.graph()).random_bandwidth, 0);
}

}  // namespace ibconform::routing::routing_load_test
