#include <gtest/gtest.h>

#include "harness/configuration/partition_file.h"
#include "harness/configuration/qos_policy.h"

namespace ibconform::configuration_test {

constexpr Guid host{0x10};
constexpr Guid other{0x20};

PartitionFile partitions(const std::string& text, bool both_keys = false, bool qos = true) {
  return {TextFile{"partitions.conf", text}, both_keys, qos};
}

std::vector<uint64_t> keys_at(const PartitionFile& file, Guid port,
                              NodeType type = NodeType::adapter, bool runs_sm = false) {
  std::vector<uint64_t> keys;
  for (const PKey key : file.keys_of(port, type, runs_sm).keys) keys.push_back(raw(key));
  return keys;
}

using Keys = std::vector<uint64_t>;

TEST(PartitionFile, AnyFileMakesAllButTheSmLimitedMembersOfTheDefault) {
  const PartitionFile file = partitions("a=0x5: 0x10=full, ALL_SWITCHES;");
  EXPECT_EQ(keys_at(file, host), (Keys{0x7fff, 0x8005}));
  EXPECT_EQ(keys_at(file, other, NodeType::switch_node), (Keys{0x5, 0x7fff}));
  EXPECT_EQ(keys_at(file, other, NodeType::adapter, true), Keys{0xffff});
  EXPECT_TRUE(file.groups().empty());
}

TEST(PartitionFile, ABrokenOrEmptyFileCountsAsNone) {
  for (const char* text :
       {"", "# nothing\n", "a=0x5: 0x10;\nno colon;", "a=0x5: node01;", "a=0x5: 0x10;\r\n"}) {
    EXPECT_EQ(keys_at(partitions(text), host), Keys{0xffff}) << text;
    EXPECT_TRUE(partitions(text).groups().contains(ipoib_broadcast_gid(default_pkey))) << text;
  }
}

TEST(PartitionFile, TheLastWordOnAPortCounts) {
  const std::string text = "a=0x5,defmember=both: ALL;\n a=0x5 : 0x10 = limited ; # why\r\n";
  EXPECT_EQ(keys_at(partitions(text, true), host), (Keys{0x5, 0x7fff}));
  EXPECT_EQ(keys_at(partitions(text, true), other), (Keys{0x5, 0x7fff, 0x8005}));
  EXPECT_EQ(keys_at(partitions(text, false), other), (Keys{0x7fff, 0x8005}));
}

TEST(PartitionFile, TakesOctalAndTheFirstLettersOfWords) {
  const PartitionFile file = partitions("a=010,i,m=5,def=f: 020, ALL_S=l;\n9: 0x10=, N;");
  EXPECT_EQ(keys_at(file, host), (Keys{0x7fff, 0x8008, 0x8009}));
  EXPECT_EQ(keys_at(file, other, NodeType::switch_node), (Keys{0x8, 0x7fff}));
  EXPECT_EQ(file.groups().at(ipoib_broadcast_gid(PKey{0x8008}))[McMemberRecord::mtu],
            Mtu::bytes_4096);
  EXPECT_EQ(file.partitions().at(8).name, "a");
  EXPECT_EQ(file.guids().at(1).line, 2);
}

TEST(PartitionFile, TheLastClaimToIndexZeroCounts) {
  const PartitionFile file = partitions("a=5,indx0: ALL;\nb=6,indx0: 0x10,\n 0x20;\nb=6: 0x20;");
  EXPECT_EQ(file.keys_of(host, NodeType::adapter, false).first, 6);
  EXPECT_EQ(file.keys_of(other, NodeType::adapter, false).first, 0x7fff);
  EXPECT_EQ(file.keys_of(Guid{0x30}, NodeType::adapter, false).first, 5);
}

TEST(PartitionFile, APartitionWithoutANumberTakesTheLowestThatIsFree) {
  const PartitionFile file = partitions("a=1: 0x10;\nb,ipoib: 0x10;\nb: 0x20;");
  EXPECT_EQ(keys_at(file, other), (Keys{0x2, 0x7fff}));
  EXPECT_TRUE(file.groups().contains(ipoib_broadcast_gid(PKey{0x8002})));
}

TEST(PartitionFile, GroupsInheritFromTheirPartition) {
  using Group = McMemberRecord;
  const std::string text =
      "a=5,ipoib,mtu=3,sl=2:\n mgid=ff12:401b::1,Q_Key=7\n mgid=ff12::2,rate=6,scope=2,scope=5\n"
      " mgid=ff12:401b:8006::3\n mgid=ff12:601b::4,scope=5\n ALL;";
  const auto groups = partitions(text).groups();
  ASSERT_EQ(groups.size(), 4);
  const Group& ip = groups.at(*parse_gid("ff12:401b:8005::1"));
  EXPECT_EQ(ip[Group::qkey], 7);
  EXPECT_EQ(ip[Group::mtu], Mtu::bytes_1024);
  EXPECT_EQ(ip[Group::sl], 2);
  EXPECT_EQ(groups.at(*parse_gid("ff15::2"))[Group::rate], Rate{6});
  EXPECT_EQ(partitions(text, false, false).sl_of(5), 0);
}

TEST(SmOptions, AreReadAsOpenSmReadsThem) {
  const SmOptions options = parse_sm_options(
      "lmc 1\n\tlmc\t'02' # why\r\nsubnet_timeout 020\r\nqos true\nmax_op_vls many\n#" +
      std::string(longest_option_line - 1, ' ') + "sm_sl 3\n");
  EXPECT_EQ(options.number("lmc"), 2);
  EXPECT_EQ(options.number("subnet_timeout"), 16);
  EXPECT_EQ(options.number("max_op_vls"), 5);
  EXPECT_EQ(options.number("sm_sl"), 3);
  EXPECT_FALSE(options.is_on("qos"));
  EXPECT_TRUE(options.is_on("sweep_on_trap"));
}

TEST(SmOptions, WhatOpenSmRefusesLeavesTheEarlierValueOrTheDefault) {
  const SmOptions options =
      parse_sm_options("sm_sl 2\nsm_sl 300\nlmc 1\nlmc 9\nqos_sl2vl 1, 010;3\npart_enforce IN\n");
  EXPECT_EQ(options.number("sm_sl"), 2);
  EXPECT_EQ(options.number("lmc"), 0);
  EXPECT_EQ(options.text("part_enforce"), "both");
  EXPECT_EQ(options.qos_numbers("ca", "sl2vl", 4), (std::vector<unsigned>{1, 8, 3, 0}));
}

constexpr const char* policy_text = R"(
port-groups
  port-group
    name: Servers  # and storage
    port-guid: 0x10-0x12
  end-port-group
  port-group
    name: Clients
    port-guid: 0x20
  end-port-group
end-port-groups
qos-ulps
  default : 1
  iser : 3
  any, pkey 0x8005 : 4
end-qos-ulps
qos-levels
  qos-level
    name: Fast
    sl: 2
    mtu-limit: 3
  end-qos-level
end-qos-levels
qos-match-rules
  qos-match-rule
    source: Servers
    destination: Clients
    qos-level-name: Fast
  end-qos-match-rule
end-qos-match-rules
)";

TEST(QosPolicy, TheFirstRuleThatMatchesInFullCounts) {
  const QosPolicy policy = parse_qos_policy({"", policy_text});
  const QosRequest iser{.service_id = 0x1060cbc};
  EXPECT_EQ(policy.level_for({host}, {other}, iser).sl, 2);
  EXPECT_EQ(policy.level_for({host}, {other}, {}).mtu_limit, 3);
  EXPECT_EQ(policy.level_for({host}, {host}, {}).sl, 1);
  EXPECT_EQ(policy.level_for({other}, {host}, iser).sl, 3);
  EXPECT_EQ(policy.level_for({other}, {host}, {.partition = 5}).sl, 4);
  const std::set<QosRequest> requests = policy.telling_requests();
  EXPECT_EQ(requests.size(), 6);
  EXPECT_EQ(std::ranges::count(requests, iser), 1);
}

TEST(QosPolicy, KnowsPortsByAllThatOpenSmDoes) {
  const QosPolicy policy = parse_qos_policy(
      {"",
       "port-groups port-group name: a\n node-type: Self pkey: 0x8005 partition: red\n"
       "port-name: \"h1 mlx5_0/p01\" end-port-group end-port-groups\n"
       "qos-levels qos-level sl: 010 name: B end-qos-level end-qos-levels\n qos-ulps default: 1\n"
       "end-qos-ulps qos-match-rules qos-match-rule source: A qos-level-name: b\n"
       "end-qos-match-rule end-qos-match-rules"});
  for (const PolicyPort& port :
       {PolicyPort{.types = {"self"}}, PolicyPort{.name = "h1 mlx5_0/P1"},
        PolicyPort{.partitions = {5}}, PolicyPort{.partition_names = {"red"}}}) {
    EXPECT_EQ(policy.level_for(port, {}, {}).sl, 8);
  }
  EXPECT_EQ(policy.level_for({.types = {"ca"}}, {}, {}).sl, 1);
}

TEST(QosPolicy, OneThatOpenSmRefusesHasTheLineOfItsFlaw) {
  const QosPolicy policy = parse_qos_policy({"", "qos-ulps\ndefault: 1\nsdp: 16\nend-qos-ulps\n"});
  EXPECT_EQ(policy.flaw.value().line, 3);
  EXPECT_FALSE(policy.otherwise.sl);
  EXPECT_EQ(parse_qos_policy(
                {"", "qos-levels qos-level\nname: default sl: 1\nend-qos-level end-qos-levels\n"})
                .flaw.value()
                .line,
            2);
}

}  // namespace ibconform::configuration_test
