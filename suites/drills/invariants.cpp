#include "suites/drills/invariants.h"

#include <deque>

#include "harness/results/catalogue.h"

namespace ibconform::drills {

const std::vector<Check>& checks() {
  const auto rule = [](const char* id, const char* statement) {
    return Check{.id = id, .scope = Scope::events, .statement = statement};
  };
  static const std::vector<Check> all{
      rule("drill.alive", "No SM dies of an event, and each ends cleanly when it is told to"),
      rule("drill.configuration", "After an event, the ports hold what the SM's files say"),
      rule("drill.hardware", "After an event, the hardware holds what the SA says"),
      rule("drill.lids", "Ports keep their LIDs through an event, if the SM can know them"),
      rule("drill.master", "After an event, the SM of highest priority is the one master"),
      rule("drill.multicast", "After an event, each multicast tree reaches its members alone"),
      rule("drill.pkeys", "Ports keep their P_Keys through an event, and at the same indexes"),
      rule("drill.ports", "After an event, every cabled port is Active and knows the master"),
      rule("drill.registrations",
           "After an event, the SA has what live hosts registered, and nothing stale"),
      rule("drill.reports", "A subscriber is told of each port that an event takes or brings"),
      rule("drill.restored", "Undoing the events gives the fabric that the drill began with"),
      rule("drill.routes", "After an event, the routes are whole and free of deadlock"),
      rule("drill.settles", "After an event, the master ends a sweep and its SA answers"),
  };
  return all;
}

const std::deque<DeclaredCheck> declared_invariants(checks().begin(), checks().end());

const std::map<std::string, Invariant>& borrowed_checks() {
  static const std::map<std::string, Invariant> all{
      {"config.*", Invariant::configuration},      {"fabric.lids", Invariant::lids},
      {"fabric.master.single", Invariant::master}, {"fabric.ports.active", Invariant::ports},
      {"hardware.*", Invariant::hardware},         {"route.deadlock", Invariant::routes},
      {"route.hosts", Invariant::routes},          {"route.switches", Invariant::routes}};
  return all;
}

}  // namespace ibconform::drills
