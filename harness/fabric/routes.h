// The routes that the linear forwarding tables give. No I/O.
#pragma once

#include "harness/fabric/fabric.h"

namespace ibconform {

// A physical port. All ports of a switch go by the LID of its port 0.
struct Hop {
  Lid lid{};
  uint8_t port = 0;

  auto operator<=>(const Hop&) const = default;
};

enum class RouteEnd : uint8_t {
  arrived,
  unseen,      // It takes a cable, a switch or a table that this port is not shown.
  no_entry,    // A switch has no entry for the LID.
  dead_port,   // The entry names a port that is down, or that the switch does not have.
  wrong_port,  // The entry leads to an end port that does not hold the LID.
  loop,
};

struct Route {
  RouteEnd end = RouteEnd::arrived;
  std::vector<Hop> ports;  // Both ends of each cable taken, in order.

  bool arrived() const { return end == RouteEnd::arrived; }
  bool broken() const { return end != RouteEnd::arrived && end != RouteEnd::unseen; }
};

// One cause of broken routes.
struct RouteFault {
  RouteEnd end;
  Hop at;                   // Where they break; for a loop, at its switch of lowest LID.
  bool everywhere = false;  // Switches all over break the routes to this one destination.
  size_t destinations = 0;  // How many LIDs it cuts off from some source.
  const EndPort* source;    // One of the pairs that it parts.
  const EndPort* destination;
  Lid destination_lid;
};

struct RouteSurvey {
  std::vector<RouteFault> faults;
  size_t followed = 0;  // Routes, from a switch to a LID, whose end was seen.
};

// It points into the tables that it is given.
class Routes {
 public:
  Routes(std::span<const EndPort> end_ports, std::span<const PortInfoRecord> ports,
         std::span<const LinkRecord> links, std::span<const LinearForwardingRecord> tables);

  // Routes that cross this switch end as unseen.
  void mark_unread(Lid switch_lid);

  Route walk(const EndPort& source, Lid destination) const;
  // Whether some switch forwards this LID, be its port visible or not.
  bool forwarded(Lid lid) const;

  // Follows every route, in time proportional to the tables. `matters` is asked only about pairs
  // whose route is broken.
  using PairFilter = std::function<bool(const EndPort& source, const EndPort& destination)>;
  RouteSurvey survey(const PairFilter& matters) const;

 private:
  class Surveyor;
  static constexpr int none = -1;

  // What lies beyond a port. With neither a switch nor a host, routes through it end as `end`.
  struct Exit {
    RouteEnd end = RouteEnd::unseen;
    int next_switch = none;
    const EndPort* arrival = nullptr;
    Hop far;
  };
  struct Switch {
    const EndPort* port0;
    std::vector<Exit> exits;              // By port number.
    std::vector<const EndPort*> sources;  // The hosts on its ports, and itself.
    bool unread = false;
  };

  void add_link(const LinkRecord& link);
  uint8_t entry(int at, Lid destination) const;
  const Exit& exit_of(int at, uint8_t port) const;
  static RouteEnd end_at(const Exit& exit, Lid destination);

  std::span<const EndPort> end_ports_;
  std::vector<const EndPort*> by_lid_;
  std::vector<int> switch_by_lid_;
  std::vector<Switch> switches_;
  std::map<Lid, Exit> host_exits_;
  // By block and then by switch, so that the entries for one LID stay in the cache together.
  std::vector<const uint8_t*> blocks_;
};

}  // namespace ibconform
