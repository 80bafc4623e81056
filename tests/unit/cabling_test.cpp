#include <gmock/gmock-matchers.h>
#include <gtest/gtest.h>

#include "harness/cabling/work_list.h"
#include "tests/unit/drawn_fabrics.h"

namespace ibconform::cabling::cabling_test {

using Kind = Job::Kind;
using ::testing::HasSubstr;

std::string rows_in(const std::string& text) {
  std::string rows;
  try {
    for (const auto& [line, ends, link] : parse_plan({"plan.csv", text}).cables) {
      rows += fmt::format("{}/{}-{}/{}{};", ends[0].node, ends[0].port, ends[1].node, ends[1].port,
                          link ? ' ' + to_text(link->width) + to_text(link->speed) : "");
    }
  } catch (const UsageError& error) {
    return error.what();
  }
  return rows;
}

TEST(CablingPlan, IsReadAsSpreadsheetsSaveIt) {
  for (const char* text : {
           "from,from port,to,to port,link\ngpu1 mlx5_0,1,MF0;leaf:Q/U1,12,2xHDR\n",
           "sep=;\r\nHall 2, row 3;;;\r\n\r\nLink;TO;To_Port;From;FromPort;Notes\r\n;;;;;\r\n"
           "HDR100;\"MF0;leaf:Q/U1\";12,0; gpu1 mlx5_0 ;01;\"two\r\nlines\"",
           "From\tFrom Port\tTo\tTo Port\tLink\r# rack 7\rFrom\tFrom Port\tTo\tTo Port\tLink\r"
           "gpu1 mlx5_0\t1.0\u00a0\tMF0;leaf:Q/U1\t12\t2x hdr\t\t\r",
       }) {
    EXPECT_EQ(rows_in(text), "gpu1 mlx5_0/1-MF0;leaf:Q/U1/12 2xHDR;") << text;
  }
}

TEST(CablingPlan, AMistakeIsGivenWithItsLine) {
  const std::string top = "Title\n\nfrom;from port;to;to port;link;note\na;1;b;2;;\"x\ny\"\n";
  for (const auto& [text, problem] : std::vector<std::pair<std::string, std::string>>{
           {"", "plan.csv:1: no column is headed `from`"},
           {"Title\nfrom,port,to,to port\n", "plan.csv:2: no column is headed `from port`"},
           {"from,from port,to,to port,To\n", "plan.csv:1: two columns are headed `to`"},
           {"from,from port,to,to port\n,,,\n", "plan.csv:1: no cable follows"},
           {top + "a;2;b", "plan.csv:6: `to port` is empty"},
           {top + "a;1/2;b;3\n", "plan.csv:6: `from port` is \"1/2\""},
           {top + "a;0;b;3\n", "plan.csv:6: `from port` is \"0\""},
           {top + "a;2;b;3;fast\n", "plan.csv:6: `link` is \"fast\""},
           {top + "MF0;a;2;b;3;EDR;spare\n", "plan.csv:6: there are more cells"},
           {top + "\na;2;\"b;3\na;3;b;4\n", "plan.csv:7: a quotation mark is never closed"}}) {
    EXPECT_THAT(rows_in(text), HasSubstr(problem));
  }
}

// The plan of the fabric as it is now. Some cables are in it once from each end.
Plan plan_of(DrawnFabric& fabric) {
  Plan plan;
  for (const RecordedNode& node : fabric.inventory.nodes) {
    for (const RecordedPort& port : node.ports) {
      if (!port.peer || (port.peer->node < node.guid && fabric.between(0, 3) != 0)) continue;
      const PlannedEnd far{*fabric.node(port.peer->node).description, port.peer->port};
      plan.cables.push_back(
          {plan.cables.size(), {{{*node.description, port.number}, far}}, port.link()});
    }
  }
  return plan;
}

std::vector<Kind> kinds_of(const Plan& plan, const DrawnFabric& fabric) {
  std::vector<Kind> kinds;
  for (const Job& job : work_list(plan, fabric.inventory, {}).jobs) kinds.push_back(job.kind);
  return kinds;
}

void plug(DrawnFabric& fabric, PortAddress one, PortAddress other) {
  for (const PortAddress end : {one, other})
    ASSERT_FALSE(fabric.node(end.node).add_port(end.port).peer);
  fabric.inventory.connect(one, other, {Width::x4, Speed::hdr});
}

// As the person at the rack would: all that is to move comes out first.
void carry_out(const std::vector<Job>& jobs, DrawnFabric& fabric) {
  std::vector<std::pair<PortAddress, PortAddress>> in_hand;
  for (const Job& job : jobs) {
    if (job.kind == Kind::swap) fabric.swap_cables(job.port, job.other);
    if (job.kind == Kind::move)
      in_hand.emplace_back(*fabric.inventory.at(job.port).peer, job.other);
    if (job.kind == Kind::connect) in_hand.emplace_back(job.port, job.other);
    if (job.kind == Kind::move || job.kind == Kind::remove) fabric.cut(job.port);
  }
  for (const auto& [one, other] : in_hand) plug(fabric, one, other);
}

PortAddress any_cable(DrawnFabric& fabric) {
  for (;;) {
    const RecordedNode& node = fabric.node(Guid{fabric.between(1, fabric.inventory.nodes.size())});
    const RecordedPort& port = node.ports.at(fabric.between(0, node.ports.size() - 1));
    if (port.peer) return {node.guid, port.number};
  }
}

void make_a_mistake(DrawnFabric& fabric, uint8_t spare_port) {
  const PortAddress one = any_cable(fabric);
  const PortAddress other = any_cable(fabric);
  const PortAddress far = *fabric.inventory.at(one).peer;
  const PortAddress spare{fabric.leaves[fabric.between(0, fabric.leaves.size() - 1)], spare_port};
  const size_t kind = fabric.between(0, 3);
  if (kind == 0 && other != one && other != far) return fabric.swap_cables(one, other);
  if (kind == 1) return plug(fabric, spare, {spare.node, static_cast<uint8_t>(spare_port + 1)});
  fabric.cut(one);
  if (kind == 2) plug(fabric, far, spare);
}

TEST(WorkList, CarriedOutItMakesTheFabricMatchThePlan) {
  for (unsigned seed = 1; seed <= 100; ++seed) {
    DrawnFabric fabric(seed);
    seed % 2 == 0 ? fabric.two_tiers() : static_cast<void>(fabric.rail_optimised());
    for (RecordedNode& node : fabric.inventory.nodes) node.port_count = 254;
    const Plan plan = plan_of(fabric);
    ASSERT_EQ(kinds_of(plan, fabric).size(), 0U) << seed;
    const size_t mistakes = seed % 3 == 0 ? fabric.between(2, 12) : 1;
    for (size_t count = 0; count < mistakes; ++count) make_a_mistake(fabric, 200 + 2 * count);

    const std::vector<Job> jobs = work_list(plan, fabric.inventory, {}).jobs;
    EXPECT_LE(jobs.size(), 2 * mistakes - 1) << seed;
    EXPECT_FALSE(jobs.empty()) << seed;
    carry_out(jobs, fabric);
    EXPECT_EQ(kinds_of(plan, fabric).size(), 0U) << seed;
  }
}

class OneLeaf : public testing::Test {
 protected:
  OneLeaf() {
    fabric.node(leaf).description = "MF0;Leaf1:MQM9700/U1";
    fabric.add_hosts("gpu", 2, {leaf, leaf});
  }

  std::vector<Kind> kinds(const std::string& rows) {
    plan = parse_plan({"plan.csv", "from,from port,to,to port,link\n" + rows});
    return kinds_of(plan, fabric);
  }

  DrawnFabric fabric;
  const Guid leaf = fabric.add_switches("leaf", 1)[0];
  const std::string first_three =
      "leaf1,1,GPU1.cluster  mlx5_0,1\nleaf1,2,gpu1/mlx5_1,1\nleaf1,3,0x4,1,HDR\n";
  Plan plan;
};

TEST_F(OneLeaf, EachKindOfMistakeIsOneJob) {
  fabric.node(leaf).port_count = 8;
  using Kinds = std::vector<Kind>;
  EXPECT_EQ(kinds(first_three + "leaf1,4,gpu2 mlx5_1,1"), Kinds{});
  EXPECT_EQ(kinds(first_three + "leaf1,4,gpu2,1"), Kinds{});
  EXPECT_EQ(kinds(first_three), Kinds{Kind::remove});
  EXPECT_EQ(kinds(first_three + "leaf1,4,gpu2 mlx5_1,1,NDR"), Kinds{Kind::relink});
  EXPECT_EQ(kinds(first_three + "leaf1,5,gpu2,1"), Kinds{Kind::move});
  EXPECT_EQ(kinds(first_three + "leaf1,4,gpu3 mlx5_1,1"), Kinds{Kind::stranger});
  EXPECT_EQ(kinds(first_three + "laef1,4,gpu2 mlx5_1,1"), Kinds{Kind::stranger});
  EXPECT_EQ(kinds(first_three + "leaf1,9,gpu2 mlx5_1,1"), Kinds{Kind::no_such_port});
  EXPECT_EQ(kinds(first_three + "leaf1,3,gpu2 mlx5_1,1"), Kinds{Kind::second_cable});
  EXPECT_EQ(kinds(first_three + "leaf1,4,gpu2,1\nleaf1,5,leaf2,1\nleaf1,6,Leaf2,2"),
            Kinds{Kind::absent});
}

TEST_F(OneLeaf, AMissingSwitchComesBeforeItsHosts) {
  fabric.node(leaf).port_count = 8;
  ASSERT_EQ(kinds(first_three + "leaf1,4,gpu2 mlx5_1,1\ngpu3 mlx5_0,1,leaf2,1\n"
                                "leaf2,7,leaf1,7\nleaf2,8,leaf1,8"),
            std::vector(2, Kind::absent));
  EXPECT_EQ(work_list(plan, fabric.inventory, {}).jobs[0].end->node, "leaf2");
}

TEST_F(OneLeaf, CrossedRailsAreSwappedAtTheHost) {
  const Guid other = fabric.add_switches("leaf", 1)[0];
  fabric.add_host("gpu3", {leaf, other});
  const Plan planned = plan_of(fabric);
  fabric.swap_cables({leaf, 5}, {other, 1});
  const std::vector<Job> jobs = work_list(planned, fabric.inventory, {}).jobs;
  ASSERT_EQ(jobs.size(), 1U);
  EXPECT_EQ((std::set{jobs[0].port, jobs[0].other}),
            (std::set{fabric.port_of("gpu3 mlx5_0"), fabric.port_of("gpu3 mlx5_1")}));
}

TEST_F(OneLeaf, NodesThatShareANameAreStillHeldToTheirPorts) {
  for (RecordedNode& node : fabric.inventory.nodes) {
    if (!node.is_switch()) node.description = "MT4129 ConnectX7   Mellanox Technologies";
  }
  const Plan planned = plan_of(fabric);
  EXPECT_TRUE(kinds_of(planned, fabric).empty());
  const PortAddress adapter = *fabric.inventory.at({leaf, 2}).peer;
  fabric.cut(adapter);
  EXPECT_EQ(kinds_of(planned, fabric), std::vector{Kind::absent});
  plug(fabric, adapter, {leaf, 7});
  EXPECT_EQ(kinds_of(planned, fabric), std::vector{Kind::move});
}

TEST_F(OneLeaf, ACableThatTheSaHidesIsNeitherPassedNorBlamed) {
  const Plan planned = plan_of(fabric);
  const PortAddress adapter = *fabric.inventory.at({leaf, 2}).peer;
  for (const PortAddress end : {adapter, PortAddress{leaf, 2}}) fabric.inventory.at(end).peer = {};
  const WorkList list = work_list(planned, fabric.inventory, {});
  EXPECT_TRUE(list.jobs.empty());
  EXPECT_EQ(list.unseen.size(), 1U);
}

}  // namespace ibconform::cabling::cabling_test
