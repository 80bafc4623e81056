// The samples come from the lab. Those in ring/ are of five switches under lash, with LMC 1.
#include <gtest/gtest.h>

#include <regex>

#include "harness/base/text.h"
#include "harness/routing/comparison.h"
#include "harness/routing/deadlock.h"
#include "harness/routing/formats/saved_routes.h"
#include "tests/unit/routing_fabrics.h"

namespace ibconform::routing::routing_formats_test {

using Files = std::vector<TextFile>;

TextFile sample(const std::string& name) {
  return {name, read_text_file(SOURCE_DIR "/fixtures/formats/routes/" + name, mebibyte).content};
}

TextFile edited(TextFile file, const std::string& pattern, const std::string& replacement) {
  file.content = std::regex_replace(file.content, std::regex(pattern), replacement);
  return file;
}

std::string json_of(const Files& files, const TopologyReader& read_topology = {}) {
  const SavedRoutes saved = read_routes(files, read_topology);
  return routes_json(saved.graph, saved.lanes);
}

LoopVerdict verdict_of(const Files& files) {
  SavedRoutes saved = read_routes(files);
  return find_deadlock(saved.graph, saved.lanes).among_hosts.verdict;
}

void expect_refusal(const Files& files, std::string_view message) {
  try {
    read_routes(files);
    ADD_FAILURE() << "accepted, in spite of: " << message;
  } catch (const UsageError& error) {
    EXPECT_NE(std::string_view(error.what()).find(message), std::string::npos) << error.what();
  }
}

class RoutingFormats : public testing::Test {
 protected:
  const TextFile list = sample("ring/opensm-subnet.lst");
  const TextFile lfts = sample("ring/opensm-lfts.dump");
  const TextFile levels = sample("ring/ibdiagnet.psl");
  const TextFile maps = sample("ring/opensm-sl2vl.dump");
};

TEST_F(RoutingFormats, OpenSmDumpsGiveTheFabric) {
  const Graph graph = read_routes(Files{list, lfts}).graph;
  EXPECT_EQ(graph.switch_count(), 5);
  for (const End& end : graph.ends()) EXPECT_EQ(end.lmc, end.is_host() ? 1 : 0);
  for (const Port& port : graph.ports()) EXPECT_EQ(port.gbps, port.at.port == 0 ? 0 : 40);
  EXPECT_EQ(std::ranges::find(graph.ends(), true, &End::runs_sm)->name, "h7 mlx5_0");
  EXPECT_EQ(measure(graph).hops, (std::map<unsigned, double>{{3, 10}, {4, 10}}));
}

TEST_F(RoutingFormats, EveryToolGivesTheSameGraphInAnyOrder) {
  const std::string expected = json_of({list, lfts});
  EXPECT_EQ(json_of({sample("ring/opensm.fdbs"), {"opensm.mcfdbs", ""}, list}), expected);
  EXPECT_EQ(json_of({sample("ring/dump_fts.txt"), list}), expected);
  EXPECT_EQ(json_of({sample("ring/ibdiagnet.lst"), sample("ring/ibdiagnet.fdbs")}), expected);

  const auto maps_in = [&](const TextFile& file) {
    return read_routes(Files{list, lfts, file}).lanes.maps.at({Lid{1}, 2});
  };
  EXPECT_EQ(maps_in(maps), maps_in(sample("ring/ibdiagnet.slvl")));
  EXPECT_EQ(maps_in(maps).at(1)[9], 1);
}

TEST_F(RoutingFormats, SavingByHandChangesNothing) {
  Files files = {list, lfts, levels, maps};
  const std::string expected = json_of(files);
  for (TextFile& file : files) file = edited(file, "\n", " \r\n\r\n  ");
  for (char& letter : files[1].content) letter = static_cast<char>(std::toupper(letter));
  files[0].content = lower_case(files[0].content);
  EXPECT_EQ(json_of(files), expected);
}

TEST_F(RoutingFormats, TablesApplyToTheCallersTopology) {
  const auto read_topology = [](const TextFile&) {
    return Parts{.ends = {{Role::switch_port, {}, Guid{0x0002c90500000100}, "sw0", Lid{1}, 0, 3},
                          {Role::switch_port, Guid{1}, Guid{1}, "other", Lid{2}, 0, 3}},
                 .down = {{Lid{1}, 1}, {Lid{1}, 2}, {Lid{1}, 3}}};
  };
  const Files files = {sample("ring/ibroute.txt"), {"site.topo", "vendid=0x2c9"}};
  const Graph graph = read_routes(files, read_topology).graph;
  EXPECT_EQ(graph.entries(Lid{7})[0], 3);
  EXPECT_FALSE(graph.has_table(1));
}

TEST_F(RoutingFormats, LashIsJudgedByItsLanes) {
  EXPECT_EQ(verdict_of({list, lfts}), LoopVerdict::lanes_unknown);
  EXPECT_EQ(verdict_of({list, lfts, levels, maps}), LoopVerdict::kept_apart);
  EXPECT_EQ(verdict_of({list, lfts, edited(levels, " 1\n", " 0\n"), maps}), LoopVerdict::loop);
  EXPECT_EQ(verdict_of({list, lfts, levels, edited(maps, ": 0  1", ": 0  0")}), LoopVerdict::loop);
}

TEST_F(RoutingFormats, BothDumpsOfGroupsGiveTheSameTree) {
  for (const char* name : {"groups/opensm.mcfdbs", "groups/dump_fts-M.txt"}) {
    const Files files = {sample("groups/opensm-subnet.lst"), sample("groups/dump_fts.txt"),
                         sample(name)};
    const Lid spine{2}, leaf1{0x201}, leaf2{0x202};
    EXPECT_EQ(read_routes(files).graph.trees().at(first_multicast_lid).exits,
              (std::vector<PortId>{{spine, 1},
                                   {spine, 2},
                                   {leaf1, 3},
                                   {leaf1, 5},
                                   {leaf1, 11},
                                   {leaf2, 4},
                                   {leaf2, 6},
                                   {leaf2, 11}}));
  }
}

TEST_F(RoutingFormats, VersionOneStillOpens) {
  EXPECT_EQ(json_of({sample("routes-v1.json")}), json_of({list, lfts, levels, maps}));
}

TEST_F(RoutingFormats, OurFileKeepsAPartialView) {
  TestFabric fabric = ring(4);
  fabric.parts.tables.erase(Lid{2});
  fabric.parts.ends.pop_back();
  fabric.parts.down.push_back({Lid{1}, ++fabric.end(Lid{1}).port});
  fabric.parts.trees[first_multicast_lid] = {{{Lid{1}, 2}}, 3};
  fabric.end(Lid{5}).name = "\"\\\x1b";
  const Graph graph = fabric.graph();
  const std::string json = routes_json(graph, {});
  const Graph read = read_routes(Files{{"routes.json", json}}).graph;
  EXPECT_EQ(routes_json(read, {}), json);
  EXPECT_EQ(read.trees().at(first_multicast_lid).sl, 3);
  EXPECT_TRUE(read.ports()[read.find({Lid{1}, 4})].down);
  walk_all_pairs(graph, [&](const End& from, const End&, Lid lid, const Route& route) {
    EXPECT_EQ(walk(read, from.lid, lid).end, route.end);
    EXPECT_EQ(walk(read, from.lid, lid).ports, route.ports);
  });
}

TEST_F(RoutingFormats, BadFilesAreNamed) {
  expect_refusal({lfts}, "no file gives the cables");
  expect_refusal({list}, "has no forwarding tables");
  expect_refusal({list, lfts, sample("routes-v1.json")}, "both give the cables");
  expect_refusal({list, {"notes", "hello"}}, "notes: not a routes file");
  expect_refusal({list, {"cut", lfts.content.substr(0, lfts.content.rfind("0x000"))}}, "cut:");
  expect_refusal({list, edited(lfts, "\n0x0001 000", "\n0x0001 300")}, "dump:2: expected a port");
  expect_refusal({list, edited(lfts, "\n0x0002", "\n>0x0002")}, "dump:3: expected a table's");
  expect_refusal({list, edited(lfts, "guid 0x0002", "guid 0x0003")}, "dump:1: the topology has no");
  expect_refusal({edited(list, "LID:0006", "LID:0106"), lfts}, "from different times");
  expect_refusal({edited(list, "LID:0006", "LID:0001"), lfts}, "has the LID of");
  expect_refusal({list, edited(lfts, R"(\[0-)", "[5-")}, "only a part");
  expect_refusal({edited(sample("routes-v1.json"), R"("ports":"..)", R"("ports":")")},
                 ".tables[0]");
}

}  // namespace ibconform::routing::routing_formats_test
