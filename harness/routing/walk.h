// Following the linear tables: one route, or all the routes to one LID.
#pragma once

#include "harness/routing/graph.h"

namespace ibconform::routing {

enum class RouteEnd : uint8_t {
  arrived,
  unseen,      // It takes a cable, a switch or a table that is not in view.
  no_entry,    // A switch has no entry for the LID.
  dead_port,   // The entry names a port that is down, or that the switch does not have.
  wrong_port,  // The entry leads to an end port that does not hold the LID.
  loop,
  wrong_plane,  // It arrives, but in another plane than it began in. Only survey() tells this.
};

constexpr bool is_broken(RouteEnd end) {
  return end != RouteEnd::arrived && end != RouteEnd::unseen;
}

struct Route {
  RouteEnd end = RouteEnd::arrived;
  std::vector<PortId> ports;  // Both ends of each cable taken, in order.

  bool arrived() const { return end == RouteEnd::arrived; }
  bool broken() const { return is_broken(end); }
};

Route walk(const Graph& graph, Lid source, Lid destination);
Route walk(const Graph& graph, const End& source, Lid destination);  // From any plane of a port.

// The routes to one LID form a forest over the switches, so each switch is visited once.
class RoutesTo {
 public:
  struct Branch {
    int exit = none;      // The port that the switch sends to.
    int next = none;      // The switch beyond it.
    int last = none;      // The switch where the route ends; for a loop, one of those in it.
    uint16_t trunks = 0;  // How many it takes from here.
    RouteEnd end = RouteEnd::arrived;
  };

  explicit RoutesTo(const Graph& graph) : graph_(graph) {}

  void follow(Lid destination);
  const Branch& from(int at) const { return branches_[at]; }
  // Every switch. Except in a loop, each comes after the one that it sends to.
  const std::vector<int>& order() const { return order_; }

 private:
  const Graph& graph_;
  std::vector<Branch> branches_;
  std::vector<int> order_;
  std::vector<int> trail_;
};

}  // namespace ibconform::routing
