#include <gmock/gmock.h>

#include "harness/inventory/peers/odd_ports.h"
#include "harness/inventory/peers/rails.h"
#include "harness/inventory/peers/uplinks.h"
#include "tests/unit/drawn_fabrics.h"

namespace ibconform::peers_test {

using ::testing::Contains, ::testing::ElementsAre, ::testing::IsEmpty, ::testing::IsSubsetOf;

constexpr unsigned peer_seeds = 25;

std::string guid_line(const char* kind, Guid node) { return fmt::format("{} {}", kind, raw(node)); }

// A line for everything that is unlike its peers.
std::vector<std::string> oddities_of(const Inventory& fabric) {
  const HostIndex hosts(fabric);
  const Tiers tiers(fabric, hosts);
  const RailSurvey rails = survey_rails(fabric, hosts);
  const LinkSurvey links = survey_links(fabric, hosts, tiers);
  std::vector<std::string> lines;
  for (const MissingRails& odd : rails.missing) {
    for (const Rail& rail : odd.rails) lines.push_back(odd.host->name + " lacks " + rail.name);
  }
  for (const CrossedRails& odd : rails.crossed) {
    for (const auto& [rail, leaf] : odd.strays)
      lines.push_back(fmt::format("{} {} belongs on {}", odd.host->name, rail.name, raw(leaf)));
  }
  for (const OddUplinks& odd : survey_uplinks(tiers).odd)
    lines.push_back(guid_line("uplinks", odd.node->guid));
  for (const OddLink& odd : links.slow) lines.push_back(guid_line("slow", odd.port.node));
  for (const OddLink& odd : links.small_mtu) lines.push_back(guid_line("mtu", odd.port.node));
  for (const OddSetting& odd : survey_settings(fabric).odd) {
    for (const PortAddress port : odd.ports)
      lines.push_back(fmt::format("{} {}", odd.field->name, raw(port.node)));
  }
  return lines;
}

struct DrawnShape {
  const char* name;
  void (*draw)(DrawnFabric&);
};

class PeersOfAShape : public ::testing::TestWithParam<DrawnShape> {
 protected:
  static void for_each_seed(const std::function<void(DrawnFabric&)>& test) {
    for (unsigned seed = 1; seed <= peer_seeds; ++seed) {
      SCOPED_TRACE(seed);
      DrawnFabric fabric(seed);
      GetParam().draw(fabric);
      test(fabric);
    }
  }
};

INSTANTIATE_TEST_SUITE_P(
    Each, PeersOfAShape,
    ::testing::Values(DrawnShape{"TwoTiers", [](DrawnFabric& fabric) { fabric.two_tiers(); }},
                      DrawnShape{"ThreeTiers", [](DrawnFabric& fabric) { fabric.three_tiers(); }},
                      DrawnShape{"Rails", [](DrawnFabric& fabric) { fabric.rail_optimised(); }},
                      DrawnShape{"Torus", [](DrawnFabric& fabric) { fabric.torus(); }},
                      DrawnShape{"Dragonfly", [](DrawnFabric& fabric) { fabric.dragonfly(); }},
                      DrawnShape{"DragonflyPlus",
                                 [](DrawnFabric& fabric) { fabric.dragonfly(true); }}),
    [](const auto& info) { return info.param.name; });

TEST_P(PeersOfAShape, AreAlikeWhenItIsSound) {
  for_each_seed([](DrawnFabric& fabric) { EXPECT_THAT(oddities_of(fabric.inventory), IsEmpty()); });
}

TEST_P(PeersOfAShape, ALostCableIsBlamedOnItsEndsAlone) {
  for_each_seed([](DrawnFabric& fabric) {
    const PortAddress near =
        fabric.trunks[fabric.between(fabric.trunks.size() / 3, fabric.trunks.size() - 1)];
    const Guid far = fabric.inventory.at(near).peer->node;
    fabric.cut(near);
    const auto lines = oddities_of(fabric.inventory);
    EXPECT_THAT(lines, Contains(guid_line("uplinks", near.node)));
    EXPECT_THAT(lines, IsSubsetOf({guid_line("uplinks", near.node), guid_line("uplinks", far)}));
  });
}

TEST_P(PeersOfAShape, ANarrowCableIsNamedOnce) {
  for_each_seed([](DrawnFabric& fabric) {
    const PortAddress near = fabric.trunks[fabric.between(0, fabric.trunks.size() - 1)];
    const PortAddress far = *fabric.inventory.at(near).peer;
    fabric.inventory.connect(near, far, {Width::x2, Speed::hdr});
    EXPECT_THAT(
        oddities_of(fabric.inventory),
        ElementsAre(::testing::AnyOf(guid_line("slow", near.node), guid_line("slow", far.node))));
  });
}

TEST(Peers, TheRimOfAMeshIsAsItShouldBe) {
  for (unsigned seed = 1; seed <= peer_seeds; ++seed) {
    DrawnFabric fabric(seed);
    fabric.torus(false);
    EXPECT_THAT(oddities_of(fabric.inventory), IsEmpty()) << seed;
  }
}

TEST(Peers, EachFaultOfARailNamesItsHost) {
  for (unsigned seed = 1; seed <= peer_seeds; ++seed) {
    SCOPED_TRACE(seed);
    DrawnFabric sound(seed);
    const size_t rail = sound.between(1, sound.rail_optimised() - 1);
    const std::string device = fmt::format("mlx5_{}", rail);
    const PortAddress port = sound.port_of("gpu2 " + device);
    const std::string strayed =
        fmt::format("gpu2 {} belongs on {}", device, raw(sound.leaves[rail]));
    const std::string home = fmt::format(" mlx5_0 belongs on {}", raw(sound.leaves[0]));
    const auto after = [&](const std::function<void(DrawnFabric&)>& fault) {
      DrawnFabric fabric = sound;
      fault(fabric);
      return oddities_of(fabric.inventory);
    };
    EXPECT_THAT(after([&](DrawnFabric& fabric) { fabric.cut(port); }),
                ElementsAre("gpu2 lacks " + device));
    EXPECT_THAT(after([&](DrawnFabric& fabric) {
                  fabric.swap_cables(port, fabric.port_of("gpu2 mlx5_0"));
                }),
                ElementsAre("gpu2" + home, strayed));
    EXPECT_THAT(after([&](DrawnFabric& fabric) { fabric.inventory.at(port).speed = Speed::edr; }),
                ElementsAre(guid_line("slow", port.node)));
    EXPECT_THAT(
        after([&](DrawnFabric& fabric) { fabric.inventory.at(port).mtu = Mtu::bytes_2048; }),
        ElementsAre(guid_line("mtu", port.node)));
    EXPECT_THAT(after([&](DrawnFabric& fabric) {
                  fabric.inventory.at(port).settings.set(PortInfoRecord::operational_vls, 1);
                }),
                ElementsAre(guid_line("OperationalVLs", port.node)));
    EXPECT_THAT(after([&](DrawnFabric& fabric) {
                  fabric.node(port.node).description = "MT4129 ConnectX7";
                }),
                IsEmpty());
  }
}

class FourRails : public ::testing::Test {
 protected:
  FourRails() {
    fabric_.add_hosts("gpu", 6, leaves_);
    fabric_.link_all(leaves_, spines_, 2);
  }

  std::vector<std::string> oddities() const { return oddities_of(fabric_.inventory); }

  DrawnFabric fabric_;
  std::vector<Guid> leaves_ = fabric_.add_switches("leaf", 4);
  std::vector<Guid> spines_ = fabric_.add_switches("spine", 4);
};

TEST_F(FourRails, CablesSwappedBetweenHostsNameBoth) {
  fabric_.swap_cables(fabric_.port_of("gpu1 mlx5_0"), fabric_.port_of("gpu2 mlx5_3"));
  EXPECT_THAT(oddities(), ElementsAre("gpu1 mlx5_0 belongs on 1", "gpu2 mlx5_3 belongs on 4"));
}

TEST_F(FourRails, DevicesThatMovedUpAfterALostCardAreNotCrossed) {
  fabric_.add_host("gpu7", {leaves_[0], leaves_[2], leaves_[3]});
  EXPECT_THAT(oddities(), ElementsAre("gpu7 lacks mlx5_1"));
}

TEST_F(FourRails, HostsOfOneNameThatWereBuiltWithOneAdapterLackNothing) {
  fabric_.add_hosts("gpu", 4, {leaves_[0]});
  EXPECT_THAT(oddities(), IsEmpty());
}

TEST_F(FourRails, AStorageLeafMayHaveFewerUplinks) {
  const auto own = fabric_.add_switches("leaf", 1);
  fabric_.add_hosts("oss", 6, own);
  fabric_.link_all(own, spines_);
  EXPECT_THAT(oddities(), IsEmpty());
}

TEST_F(FourRails, AnUplinkInTheWrongSpineShows) {
  fabric_.cut(fabric_.trunks[0]);
  fabric_.link(leaves_[0], spines_[1]);
  EXPECT_THAT(oddities(), ElementsAre("uplinks 1"));
}

TEST(Peers, HostsThatFillTheLeavesInTurnHaveNoRails) {
  for (size_t ports = 5; ports <= 40; ++ports) {
    DrawnFabric fabric;
    const auto leaves = fabric.add_switches("leaf", 6);
    for (size_t first = 0; first + 4 <= 6 * ports; first += 4) {
      fabric.add_hosts("gpu", 1,
                       {leaves[first / ports], leaves[(first + 1) / ports],
                        leaves[(first + 2) / ports], leaves[(first + 3) / ports]});
    }
    EXPECT_THAT(oddities_of(fabric.inventory), IsEmpty()) << ports;
  }
}

}  // namespace ibconform::peers_test
