#include <gtest/gtest.h>

#include <set>

#include "harness/routing/deadlock.h"
#include "tests/unit/routing_fabrics.h"

namespace ibconform::routing::routing_deadlock_test {

// An SA whose answers come from two rules.
struct Sa {
  std::function<Levels(Lid source, Lid destination)> levels = [](Lid, Lid) { return 1; };
  std::function<uint8_t(PortId exit, uint8_t in, uint8_t sl)> lane =
      [](PortId, uint8_t, uint8_t sl) { return sl % 8; };

  Oracle oracle() const {
    return {[*this](std::span<const PathQuestion> questions, Lanes& lanes) {
              for (const auto& [source, destinations] : questions) {
                for (const Lid lid : destinations) lanes.levels[source][lid] = levels(source, lid);
              }
            },
            [*this](std::span<const PortId> exits, Lanes& lanes) {
              for (const PortId exit : exits) {
                for (uint8_t in = 0; in < 32; ++in) {
                  LaneMap& map = lanes.maps[exit][in];
                  for (uint8_t sl = 0; sl < level_count; ++sl) map[sl] = lane(exit, in, sl);
                }
              }
            }};
  }
};

Deadlock judge(const Graph& graph, const Oracle& oracle = Sa().oracle()) {
  Lanes lanes;
  return find_deadlock(graph, lanes, oracle);
}

using Buffer = std::pair<PortId, uint8_t>;

std::vector<Buffer> buffers_on(const Route& route, const Sa& sa, uint8_t sl) {
  std::vector<Buffer> buffers;
  for (size_t i = 0; i < route.ports.size(); i += 2) {
    const uint8_t in = i == 0 ? 0 : route.ports[i - 1].port;
    buffers.emplace_back(route.ports[i], sa.lane(route.ports[i], in, sl));
  }
  return buffers;
}

// The length of the shortest loop, or 0, from a walk of all pairs.
size_t shortest_loop(const Graph& graph, const Sa& sa, bool hosts_only) {
  std::map<Buffer, std::set<Buffer>> waits;
  walk_all_pairs(graph, [&](const End& from, const End& to, Lid lid, const Route& route) {
    if (route.broken() || (hosts_only && !(from.is_host() && to.is_host()))) return;
    if (from.is_switch() && to.is_switch() && !from.runs_sm && !to.runs_sm) return;
    for (uint8_t sl = 0; sl < level_count; ++sl) {
      if ((sa.levels(from.lid, lid) >> sl & 1) == 0) continue;
      const std::vector<Buffer> buffers = buffers_on(route, sa, sl);
      for (size_t i = 1; i < buffers.size(); ++i) waits[buffers[i - 1]].insert(buffers[i]);
    }
  });
  size_t shortest = 0;
  for (const auto& [start, unused] : waits) {
    std::set<Buffer> seen;
    std::vector<std::pair<Buffer, size_t>> queue = {{start, 0}};
    for (size_t i = 0; i < queue.size(); ++i) {
      const auto [at, length] = queue[i];
      if (at == start && i > 0 && (shortest == 0 || length < shortest)) shortest = length;
      if (!waits.contains(at)) continue;
      for (const Buffer& next : waits[at]) {
        if (seen.insert(next).second) queue.emplace_back(next, length + 1);
      }
    }
  }
  return shortest;
}

void expect_true_steps(const Graph& graph, const Sa& sa, const std::vector<LoopStep>& steps) {
  for (size_t i = 0; i < steps.size(); ++i) {
    const LoopStep& step = steps[i];
    const LoopStep& next = steps[(i + 1) % steps.size()];
    const std::vector<Buffer> both = {{step.from, step.lane}, {next.from, next.lane}};
    const auto buffers = buffers_on(walk(graph, step.source, step.destination), sa, step.sl);
    EXPECT_NE(std::search(buffers.begin(), buffers.end(), both.begin(), both.end()), buffers.end());
    EXPECT_TRUE(sa.levels(step.source, step.destination) >> step.sl & 1);
  }
}

TEST(RoutingDeadlock, AgreesWithAWalkOfAllPairs) {
  std::mt19937 random(1);
  std::map<LoopVerdict, int> verdicts;
  for (unsigned round = 0; round < 150; ++round) {
    SCOPED_TRACE(round);
    TestFabric fabric = random_fabric(random);
    damage(fabric, random, 3);
    const Graph graph = fabric.graph();
    Sa sa;
    if (round % 3 > 0) sa.levels = [](Lid a, Lid b) { return (raw(a) * 7 + raw(b) * 3) % 5; };
    if (round % 3 > 1)
      sa.lane = [](PortId out, uint8_t in, uint8_t sl) { return (sl + in * out.port) % 3; };

    const Deadlock found = judge(graph, sa.oracle());
    const LoopSearch& last = found.among_all.value_or(found.among_hosts);
    const size_t among_hosts = shortest_loop(graph, sa, true);
    ASSERT_EQ(found.among_hosts.verdict == LoopVerdict::loop, among_hosts > 0);
    ASSERT_EQ(last.verdict == LoopVerdict::loop, shortest_loop(graph, sa, false) > 0);
    if (last.verdict == LoopVerdict::loop) expect_true_steps(graph, sa, last.steps);
    if (round % 3 == 0) {
      EXPECT_EQ(found.among_hosts.steps.size(), among_hosts);
    }
    ++verdicts[found.among_hosts.verdict];
  }
  EXPECT_EQ(verdicts.size(), 3);
  for (const auto& [verdict, count] : verdicts) EXPECT_GT(count, 3);
}

TEST(RoutingDeadlock, NamesTheSameLoopWhateverTheLidsAndTheOrder) {
  std::mt19937 random(2);
  const auto named = [](const Graph& graph) {
    const auto guid = [&](Lid lid) { return graph.ends()[graph.holder_of(lid)].guid; };
    std::vector<std::tuple<Guid, uint8_t, Guid, Guid>> names;
    for (const LoopStep& step : judge(graph).among_hosts.steps) {
      names.emplace_back(guid(step.from.lid), step.from.port, guid(step.source),
                         guid(step.destination));
    }
    return names;
  };
  for (int round = 0; round < 40; ++round) {
    const TestFabric fabric = random_fabric(random);
    EXPECT_EQ(named(fabric.graph()), named(renumbered(fabric.parts, random)));
  }
}

TEST(RoutingDeadlock, AsksNothingWithoutACycle) {
  const Deadlock found = judge(fat_tree(4, 2, 3).graph());
  EXPECT_EQ(found.among_hosts.verdict, LoopVerdict::no_cycle);
  EXPECT_EQ(found.among_all.value().verdict, LoopVerdict::no_cycle);
  EXPECT_EQ(found.requests, 0);
}

TEST(RoutingDeadlock, OneLaneTakesTwoQuestionsForEachStep) {
  const Deadlock found = judge(ring(5, 20).graph());
  EXPECT_EQ(found.among_hosts.verdict, LoopVerdict::loop);
  EXPECT_EQ(found.among_hosts.steps.size(), 5);
  EXPECT_EQ(found.requests, 10);
}

// On ring(5, n), what starts at the first switch has SL 1.
Levels by_first_switch(Lid source, Lid /*destination*/) { return raw(source) % 5 == 1 ? 2 : 1; }

TEST(RoutingDeadlock, LanesKeepACycleApartOnlyIfTheSwitchesMapThem) {
  const Graph graph = ring(5, 3).graph();
  Sa sa{by_first_switch};
  EXPECT_EQ(judge(graph, sa.oracle()).among_hosts.verdict, LoopVerdict::kept_apart);
  EXPECT_FALSE(judge(graph, sa.oracle()).lanes_assumed);

  Oracle without_maps = sa.oracle();
  without_maps.ask_maps = nullptr;
  EXPECT_EQ(judge(graph, without_maps).among_hosts.verdict, LoopVerdict::kept_apart);
  EXPECT_TRUE(judge(graph, without_maps).lanes_assumed);

  sa.lane = [](PortId, uint8_t, uint8_t) { return 0; };
  EXPECT_EQ(judge(graph, sa.oracle()).among_hosts.verdict, LoopVerdict::loop);
}

TEST(RoutingDeadlock, OneHostWithTheWrongSlIsFound) {
  const Sa sa{[](Lid from, Lid to) { return from == Lid{16} ? 1 : by_first_switch(from, to); }};
  const LoopSearch found = judge(ring(5, 3).graph(), sa.oracle()).among_hosts;
  EXPECT_EQ(found.verdict, LoopVerdict::loop);
  EXPECT_EQ(std::ranges::count(found.steps, Lid{16}, &LoopStep::source), 1);
}

TEST(RoutingDeadlock, NeverPassesWhatItCouldNotAsk) {
  const Graph graph = ring(5, 3).graph();
  Oracle few_requests = Sa{by_first_switch}.oracle();
  Oracle few_paths = few_requests;
  Oracle silent = few_requests;
  few_requests.max_requests = 20;
  few_paths.max_paths = 100;
  silent.ask_levels = [](std::span<const PathQuestion>, Lanes&) {};
  EXPECT_EQ(judge(graph, few_requests).among_hosts.verdict, LoopVerdict::over_budget);
  EXPECT_LE(judge(graph, few_requests).requests, 20);
  EXPECT_EQ(judge(graph, few_paths).among_hosts.verdict, LoopVerdict::over_budget);
  EXPECT_EQ(judge(graph, silent).among_hosts.verdict, LoopVerdict::lanes_unknown);
  EXPECT_EQ(judge(graph, {}).among_hosts.verdict, LoopVerdict::lanes_unknown);
  EXPECT_EQ(judge(graph, {}).among_hosts.steps.size(), 5);
}

TEST(RoutingDeadlock, KeptAnswersGiveTheSameVerdict) {
  const Graph graph = ring(5, 3).graph();
  for (const Sa& sa : {Sa(), Sa{by_first_switch}}) {
    Lanes lanes;
    const LoopSearch live = find_deadlock(graph, lanes, sa.oracle()).among_hosts;
    const LoopSearch saved = find_deadlock(graph, lanes).among_hosts;
    EXPECT_EQ(saved.verdict, live.verdict);
    EXPECT_EQ(saved.steps, live.steps);
  }
}

TEST(RoutingDeadlock, ACycleThatNeedsAnAggregationNodeIsNotAmongHosts) {
  TestFabric fabric = ring(5);
  fabric.end(Lid{6}).role = Role::aggregation_node;
  const Deadlock found = judge(fabric.graph());
  EXPECT_EQ(found.among_hosts.verdict, LoopVerdict::no_cycle);
  EXPECT_EQ(found.among_all.value().verdict, LoopVerdict::loop);
}

// Two groups each go down to a leaf and up again, at different leaves.
TEST(RoutingDeadlock, MulticastTreesCount) {
  TestFabric fabric = fat_tree(4, 2, 2);
  const auto tree_through = [](Lid leaf) {
    const auto port = static_cast<uint8_t>(raw(leaf));
    return MulticastTree{{{leaf, 1},
                          {leaf, 2},
                          {Lid{5}, port},
                          {Lid{6}, port},
                          {Lid{5}, 3},
                          {Lid{3}, 1},
                          {Lid{3}, 3},
                          {Lid{6}, 4},
                          {Lid{4}, 2},
                          {Lid{4}, 3}},
                         0};
  };
  fabric.parts.trees[Lid{0xc000}] = tree_through(Lid{1});
  fabric.parts.trees[Lid{0xc001}] = tree_through(Lid{2});
  const LoopSearch found = judge(fabric.graph()).among_hosts;
  EXPECT_EQ(found.verdict, LoopVerdict::loop);
  EXPECT_EQ(std::ranges::count(found.steps, Lid{0xc001}, &LoopStep::destination), 1);

  fabric.parts.trees[Lid{0xc001}].sl = 1;
  EXPECT_EQ(judge(fabric.graph()).among_hosts.verdict, LoopVerdict::kept_apart);
  fabric.parts.trees[Lid{0xc001}].sl.reset();
  EXPECT_EQ(judge(fabric.graph()).among_hosts.verdict, LoopVerdict::lanes_unknown);
}

}  // namespace ibconform::routing::routing_deadlock_test
