#include "harness/inventory/hosts.h"

#include <gtest/gtest.h>

#include "harness/anonymity/pseudonyms.h"
#include "harness/base/errors.h"
#include "harness/base/text.h"
#include "harness/inventory/peers/like.h"

namespace ibconform::hosts_test {

using Sizes = std::vector<size_t>;

// `cards` are the system image GUIDs of the first few.
Inventory adapters_named(const std::vector<std::string>& names,
                         const std::vector<uint64_t>& cards = {}) {
  Inventory fabric;
  for (size_t index = 0; index < names.size(); ++index) {
    fabric.nodes.push_back({.guid = Guid{index + 1},
                            .description = names[index],
                            .system_guid = Guid{index < cards.size() ? cards[index] : 0}});
  }
  return fabric;
}

Sizes sizes_of_hosts(const Inventory& fabric, const NameMap& names = {}) {
  Sizes sizes;
  const HostIndex hosts(fabric, names);
  for (const RecordedHost& host : hosts.all()) sizes.push_back(host.adapters.size());
  std::ranges::sort(sizes);
  return sizes;
}

TEST(HostsOfARecord, TheUsualFormsNameOneHost) {
  const Inventory fabric =
      adapters_named({"gpu1 mlx5_0", "GPU1 HCA-2", "gpu1.example.org mlx5_2 ", "gpu1 ibp65s0",
                      "gpu1 HCA-5 (Mellanox ConnectX-6)", "gpu1/U6", "gpu1_mlx5_7", "gpu1"});
  const HostIndex hosts(fabric);
  ASSERT_EQ(hosts.all().size(), 1U);
  EXPECT_EQ(hosts.all()[0].name, "gpu1");
  EXPECT_EQ(hosts.all()[0].adapters.back().device, "u6");
}

TEST(HostsOfARecord, AreFoundByRangeGlobGuidOrDescription) {
  const Inventory fabric = adapters_named(
      {"gpu01 mlx5_0", "gpu02 mlx5_0", "gpu04 mlx5_0", "oss1 HCA-1", "", "rack7 gpu2"});
  const HostIndex hosts(fabric);
  const auto found = [&](const char* list) { return describe_hosts(hosts.find(list).hosts); };
  EXPECT_EQ(found("GPU[01-04].example.org"), "3 hosts: gpu[01-02,04]");
  EXPECT_EQ(found("*1,oss1"), "2 hosts: gpu01,oss1");
  EXPECT_EQ(found("0x5"), "0x0000000000000005");
  EXPECT_EQ(found("oss1 HCA-1"), "oss1");
  EXPECT_EQ(found("rack7 gpu2"), "rack7 gpu2");
  EXPECT_EQ(hosts.find("*").hosts.size(), 6U);
  EXPECT_EQ(hosts.find("gpu[02-03] vis* gpu").unknown,
            (std::vector<std::string>{"gpu03", "vis*", "gpu"}));
  EXPECT_EQ(hosts.nearest("os1"), "oss1");
  EXPECT_EQ(hosts.nearest("login"), "");
  EXPECT_THROW(hosts.find("*[1-1001]"), UsageError);
}

TEST(HostsOfARecord, LikeNamesAreOtherHosts) {
  EXPECT_EQ(sizes_of_hosts(adapters_named({"gpu1 mlx5_0", "gpu10 mlx5_1", "rack7 gpu2",
                                           "rack7 gpu3", "10.0.0.1 mlx5_0", "10.0.0.2 mlx5_1"})),
            Sizes(6, 1));
}

TEST(HostsOfARecord, ANameThatManyShareIsNoHost) {
  const std::string factory = "MT4129 ConnectX7   Mellanox Technologies";
  EXPECT_EQ(
      sizes_of_hosts(adapters_named({factory, factory, "localhost HCA-1", "localhost HCA-2",
                                     "image mlx5_0", "image mlx5_0", "image mlx5_1", "", ""})),
      Sizes(9, 1));
}

TEST(HostsOfARecord, ACardJoinsAdaptersThatHaveNoName) {
  EXPECT_EQ(sizes_of_hosts(adapters_named({"", "", "a mlx5_0", "localhost HCA-2", "a mlx5_2"},
                                          {7, 7, 8, 8, 9})),
            (Sizes{2, 3}));
}

TEST(HostsOfARecord, OneCardMayServeSeveralHosts) {
  EXPECT_EQ(sizes_of_hosts(adapters_named({"a mlx5_0", "b mlx5_0"}, {7, 7})), (Sizes{1, 1}));
}

TEST(HostsOfARecord, TheMapNamesWhatHasNoName) {
  EXPECT_EQ(sizes_of_hosts(adapters_named({"a mlx5_0", "localhost HCA-2"}), {{Guid{2}, "a HCA-2"}}),
            Sizes{2});
}

TEST(HostsOfARecord, AListOfPortsHasATwoPortAdapterTwice) {
  Inventory fabric = adapters_named({"a mlx4_0", "a mlx4_0"});
  fabric.knows.whole_nodes = false;
  fabric.nodes[0].add_port(1);
  fabric.nodes[1].add_port(2);
  EXPECT_EQ(sizes_of_hosts(fabric), Sizes{2});
}

const std::vector<std::string> names_of_sites = {
    "gpu017 mlx5_0",       "GPU017.lab.example.org mlx5_1",
    "gpu018 HCA-2",        "gpu019/mlx5_bond_0",
    "n1 ibp12s0f1",        "u12 mlx5_0",
    "rack7 gpu2",          "x1000c0s0b0n0 hfi1_0",
    "10.1.2.3 mlx5_0",     "ib-0002c90300a1b2c3 mlx5_0",
    "localhost mlx5_0",    "MT4123 ConnectX6 Mellanox Technologies",
    "b\xc3\xbcro3 mlx5_0", "MF0;leaf1:MQM8700/U1",
    "cn00001 mlx5_0",      "cn300 mlx5_0",
    "cn10000 mlx5_0"};

TEST(Pseudonyms, GiveTheSameHostsRailsAndFamilies) {
  const Pseudonyms pseudonyms(names_of_sites);
  for (const std::string& one : names_of_sites) {
    const AdapterName real = adapter_name_in(one);
    const AdapterName made_up = adapter_name_in(pseudonyms.of(one));
    EXPECT_EQ(made_up.device, real.device) << one;
    EXPECT_EQ(made_up.is_unset, real.is_unset) << one;
    EXPECT_EQ(made_up.host.empty(), real.host.empty()) << one;
    for (const std::string& other : names_of_sites) {
      const std::string host = adapter_name_in(other).host;
      const std::string stand_in = adapter_name_in(pseudonyms.of(other)).host;
      EXPECT_EQ(made_up.host == stand_in, real.host == host) << one << ", " << other;
      EXPECT_EQ(family_of(made_up.host) == family_of(stand_in),
                family_of(real.host) == family_of(host))
          << one << ", " << other;
    }
  }
}

TEST(Pseudonyms, KeepNoWordAddressOrSerialNumber) {
  const Pseudonyms pseudonyms(names_of_sites);
  std::string all;
  for (const std::string& name : names_of_sites) all += lower_case(pseudonyms.of(name)) + '\n';
  for (const char* part : {"gpu", "example", "org", "n1 ", "u12", "rack", "x1000", "cn", "10.1",
                           "90300", "4123", "\xc3", "leaf"}) {
    EXPECT_EQ(all.find(part), std::string::npos) << part << " in\n" << all;
  }
}

}  // namespace ibconform::hosts_test
