#include <gtest/gtest.h>

#include <set>

#include "harness/routing/survey.h"
#include "tests/unit/routing_fabrics.h"

namespace ibconform::routing::routing_survey_test {

// Port 1 of a ring's switch has its host, and 2 and 3 its neighbours. Port 4 is down, and port 5
// has a cable that is hidden.
TestFabric ring_of_eight() {
  TestFabric fabric = ring(8);
  for (const auto& [at, table] : fabric.parts.tables) {
    fabric.end(at).port = 5;
    fabric.parts.down.push_back({at, 4});
  }
  return fabric;
}

std::vector<RouteFault> faults_of(const Graph& graph) {
  return survey(graph, [](const End&, const End&) { return true; }).faults;
}

TEST(RoutingWalk, ListsBothEndsOfEachCable) {
  const Graph graph = ring(4).graph();
  const Route route = walk(graph, Lid{5}, Lid{6});
  EXPECT_TRUE(route.arrived());
  EXPECT_EQ(route.ports,
            (std::vector<PortId>{
                {Lid{5}, 1}, {Lid{1}, 1}, {Lid{1}, 2}, {Lid{2}, 2}, {Lid{2}, 1}, {Lid{6}, 1}}));
  EXPECT_TRUE(faults_of(graph).empty());
}

TEST(RoutingWalk, JoinsTwoHostsWithoutASwitch) {
  const Graph graph({.ends = {{.guid = Guid{1}, .lid = Lid{1}}, {.guid = Guid{2}, .lid = Lid{2}}},
                     .cables = {{{Lid{1}, 1}, {Lid{2}, 1}}}});
  EXPECT_TRUE(walk(graph, Lid{1}, Lid{2}).arrived());
  EXPECT_EQ(walk(graph, Lid{1}, Lid{3}).end, RouteEnd::wrong_port);
}

TEST(RoutingSurvey, OneBadEntryIsOneFault) {
  for (const auto& [port, end] : std::map<uint8_t, RouteEnd>{{0, RouteEnd::wrong_port},
                                                             {1, RouteEnd::wrong_port},
                                                             {4, RouteEnd::dead_port},
                                                             {6, RouteEnd::dead_port},
                                                             {no_route, RouteEnd::no_entry}}) {
    TestFabric fabric = ring_of_eight();
    fabric.entry(Lid{6}, Lid{15}) = port;
    const Graph graph = fabric.graph();
    EXPECT_EQ(walk(graph, Lid{13}, Lid{15}).end, end);
    const auto faults = faults_of(graph);
    ASSERT_EQ(faults.size(), 1);
    EXPECT_EQ(faults[0].end, end);
    EXPECT_EQ(faults[0].at, (PortId{Lid{6}, port}));
    EXPECT_EQ(faults[0].destination->lid, Lid{15});
  }
}

TEST(RoutingSurvey, LoopIsOneFault) {
  TestFabric fabric = ring_of_eight();
  fabric.entry(Lid{6}, Lid{15}) = 2;
  const Graph graph = fabric.graph();
  EXPECT_EQ(walk(graph, Lid{13}, Lid{15}).end, RouteEnd::loop);
  const auto faults = faults_of(graph);
  ASSERT_EQ(faults.size(), 1);
  EXPECT_EQ(faults[0].at.lid, Lid{5});
}

TEST(RoutingSurvey, WhatIsUnseenIsNoFault) {
  std::vector<TestFabric> views(3, ring_of_eight());
  views[0].entry(Lid{6}, Lid{15}) = 5;
  views[1].parts.tables.erase(Lid{6});
  std::erase_if(views[2].parts.ends, [](const End& end) { return end.lid == Lid{15}; });
  for (const TestFabric& view : views) {
    EXPECT_EQ(walk(view.graph(), Lid{13}, Lid{15}).end, RouteEnd::unseen);
    EXPECT_TRUE(view.graph().forwarded(Lid{15}));
    EXPECT_TRUE(faults_of(view.graph()).empty());
  }
  const auto counts = [](const TestFabric& view) {
    const Unseen unseen = unseen_in(view.graph());
    return std::array{unseen.tables, unseen.lids, unseen.exits};
  };
  using Counts = std::array<size_t, 3>;
  EXPECT_EQ(counts(ring_of_eight()), (Counts{0, 0, 0}));
  EXPECT_EQ(counts(views[0]), (Counts{0, 0, 1}));
  EXPECT_EQ(counts(views[1]), (Counts{1, 0, 0}));
  EXPECT_EQ(counts(views[2]), (Counts{0, 1, 1}));
}

TEST(RoutingSurvey, EmptySwitchAndForgottenHostAreOneFaultEach) {
  TestFabric empty_switch = ring(8);
  TestFabric forgotten_host = ring(8);
  empty_switch.parts.tables[Lid{3}].clear();
  for (unsigned i = 0; i < 8; ++i) forgotten_host.entry(Lid{1} + i, Lid{11}) = no_route;
  const auto emptied = faults_of(empty_switch.graph());
  const auto forgotten = faults_of(forgotten_host.graph());
  ASSERT_EQ(emptied.size(), 1);
  EXPECT_EQ(emptied[0].destinations, 16);
  ASSERT_EQ(forgotten.size(), 1);
  EXPECT_TRUE(forgotten[0].everywhere);
}

TEST(RoutingSurvey, AgreesWithAWalkOfAllPairs) {
  std::mt19937 random(1);
  std::set<RouteEnd> seen;
  for (int round = 0; round < 20; ++round) {
    TestFabric fabric = ring_of_eight();
    damage(fabric, random, 12);
    const Graph graph = fabric.graph();
    walk_all_pairs(graph, [&](const End& from, const End& to, Lid, const Route& route) {
      const auto faults = survey(graph, [&](const End& a, const End& b) {
                            return &a == &from && &b == &to;
                          }).faults;
      ASSERT_EQ(faults.size(), route.broken() ? 1 : 0);
      ASSERT_TRUE(faults.empty() || faults[0].end == route.end);
      seen.insert(route.end);
    });
  }
  EXPECT_EQ(seen.size(), 6);
}

}  // namespace ibconform::routing::routing_survey_test
