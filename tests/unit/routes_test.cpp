#include "harness/fabric/routes.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace ibconform {
namespace {

constexpr uint8_t no_route = LinearForwardingRecord::no_route;

// A ring of switches with LIDs from 1, each with a host on port 1. Port 2 leads on, port 3 leads
// back, port 4 is down and port 5 has a cable that is hidden. Routes go the way of port 2.
class Ring {
 public:
  explicit Ring(unsigned size) : size_(size) {
    for (unsigned i = 0; i < size; ++i) add_end_port(switch_lid(i), NodeType::switch_node);
    for (unsigned i = 0; i < size; ++i) {
      add_end_port(host_lid(i), NodeType::adapter);
      add_cable({switch_lid(i), 1}, {host_lid(i), 1});
      add_cable({switch_lid(i), 2}, {switch_lid((i + 1) % size), 3});
      ports_.push_back(PortInfoRecord()
                           .set(PortInfoRecord::lid, switch_lid(i))
                           .set(PortInfoRecord::port_num, 4)
                           .set(PortInfoRecord::port_state, PortState::down));
      tables_.push_back(LinearForwardingRecord()
                            .set(LinearForwardingRecord::lid, switch_lid(i))
                            .set(LinearForwardingRecord::ports, Bytes(64, no_route)));
      for (unsigned to = 0; to < size; ++to) {
        forward(i, switch_lid(to), to == i ? 0 : 2);
        forward(i, host_lid(to), to == i ? 1 : 2);
      }
    }
  }

  static Lid switch_lid(unsigned i) { return Lid{1} + i; }
  Lid host_lid(unsigned i) const { return switch_lid(size_ + i); }
  const EndPort& host(unsigned i) const { return end_ports[size_ + i]; }
  void forward(unsigned at, Lid lid, uint8_t port) {
    tables_[at].bytes[LinearForwardingRecord::ports.offset / 8 + raw(lid)] = port;
  }
  Routes routes() const { return {end_ports, ports_, links_, tables_}; }
  std::vector<RouteFault> faults() const {
    return routes().survey([](const EndPort&, const EndPort&) { return true; }).faults;
  }

  std::vector<EndPort> end_ports;

 private:
  void add_end_port(Lid lid, NodeType type) {
    end_ports.push_back({NodeRecord()
                             .set(NodeRecord::lid, lid)
                             .set(NodeRecord::node_type, type)
                             .set(NodeRecord::num_ports, 5)
                             .set(NodeRecord::local_port_num, 1)});
  }
  void add_cable(Hop a, Hop b) {
    for (const auto& [from, to] : {std::pair{a, b}, {b, a}}) {
      links_.push_back(LinkRecord()
                           .set(LinkRecord::from_lid, from.lid)
                           .set(LinkRecord::from_port, from.port)
                           .set(LinkRecord::to_lid, to.lid)
                           .set(LinkRecord::to_port, to.port));
    }
  }

  unsigned size_;
  std::vector<PortInfoRecord> ports_;
  std::vector<LinkRecord> links_;
  std::vector<LinearForwardingRecord> tables_;
};

TEST(Routes, WalkListsBothEndsOfEachCable) {
  const Ring ring(4);
  const Route route = ring.routes().walk(ring.host(0), ring.host_lid(1));
  EXPECT_TRUE(route.arrived());
  EXPECT_EQ(route.ports,
            (std::vector<Hop>{
                {Lid{5}, 1}, {Lid{1}, 1}, {Lid{1}, 2}, {Lid{2}, 3}, {Lid{2}, 1}, {Lid{6}, 1}}));
  EXPECT_TRUE(ring.faults().empty());
}

TEST(Routes, OneBadEntryIsOneFault) {
  for (const auto& [port, end] : std::map<uint8_t, RouteEnd>{{0, RouteEnd::wrong_port},
                                                             {1, RouteEnd::wrong_port},
                                                             {4, RouteEnd::dead_port},
                                                             {6, RouteEnd::dead_port},
                                                             {no_route, RouteEnd::no_entry}}) {
    Ring ring(8);
    ring.forward(5, ring.host_lid(7), port);
    EXPECT_EQ(ring.routes().walk(ring.host(0), ring.host_lid(7)).end, end);
    const auto faults = ring.faults();
    ASSERT_EQ(faults.size(), 1);
    EXPECT_EQ(faults[0].end, end);
    EXPECT_EQ(faults[0].at, (Hop{Ring::switch_lid(5), port}));
    EXPECT_EQ(faults[0].destination, &ring.host(7));
  }
}

TEST(Routes, LoopIsOneFault) {
  Ring ring(8);
  ring.forward(5, ring.host_lid(7), 3);
  EXPECT_EQ(ring.routes().walk(ring.host(0), ring.host_lid(7)).end, RouteEnd::loop);
  const auto faults = ring.faults();
  ASSERT_EQ(faults.size(), 1);
  EXPECT_EQ(faults[0].at.lid, Ring::switch_lid(4));
}

TEST(Routes, HiddenCableIsNoFault) {
  Ring ring(4);
  ring.forward(1, ring.host_lid(3), 5);
  EXPECT_EQ(ring.routes().walk(ring.host(0), ring.host_lid(3)).end, RouteEnd::unseen);
  EXPECT_TRUE(ring.faults().empty());
}

TEST(Routes, EmptySwitchAndForgottenHostAreOneFaultEach) {
  Ring empty_switch(8);
  Ring forgotten_host(8);
  for (unsigned i = 0; i < 8; ++i) {
    empty_switch.forward(2, empty_switch.host_lid(i), no_route);
    forgotten_host.forward(i, forgotten_host.host_lid(2), no_route);
  }
  ASSERT_EQ(empty_switch.faults().size(), 1);
  EXPECT_EQ(empty_switch.faults()[0].destinations, 8);
  ASSERT_EQ(forgotten_host.faults().size(), 1);
  EXPECT_TRUE(forgotten_host.faults()[0].everywhere);
}

TEST(Routes, SurveyOfOnePairAgreesWithItsWalk) {
  std::mt19937 random(1);
  std::set<RouteEnd> seen;
  for (int round = 0; round < 40; ++round) {
    Ring ring(5);
    for (int damage = 0; damage < 8; ++damage) {
      const unsigned at = random() % 5;
      const Lid lid = Lid{1} + random() % 10;
      ring.forward(at, lid, std::array<uint8_t, 7>{0, 1, 2, 3, 4, 5, no_route}[random() % 7]);
    }
    const Routes routes = ring.routes();
    for (const EndPort& from : ring.end_ports) {
      for (const EndPort& to : ring.end_ports) {
        const Route route = routes.walk(from, to.lid());
        const auto faults = routes
                                .survey([&](const EndPort& a, const EndPort& b) {
                                  return &a == &from && &b == &to;
                                })
                                .faults;
        ASSERT_EQ(faults.size(), route.broken() ? 1 : 0);
        ASSERT_TRUE(faults.empty() || faults[0].end == route.end);
        seen.insert(route.end);
      }
    }
  }
  EXPECT_EQ(seen.size(), 6);
}

}  // namespace
}  // namespace ibconform
