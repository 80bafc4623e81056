// Whether each link is up, and runs as well as its two ends allow.
#include "harness/wire/link.h"
#include "suites/support/recorded.h"

namespace ibconform {
namespace {

CHECK(Ports, Active, .id = "fabric.ports.active", .scope = Scope::fabric, .needs = {Need::record},
      .statement = "No port with a link is stuck short of Active") {
  bool knows_a_state = false;
  for (const RecordedNode& node : topology().nodes) {
    for (const RecordedPort& port : node.ports) {
      // The state of a base port 0 means nothing.
      if (port.number == 0 || port.state == PortState{}) continue;
      knows_a_state = true;
      if (port.state != PortState::active && (port.state != PortState::down || port.peer))
        about(label_at({node.guid, port.number}))
            .fail("a port with a link is not Active", PortState::active, port.state);
    }
  }
  if (!knows_a_state) return need_sa_records();
  held();
}

struct CableEnd {
  const RecordedNode& node;
  const RecordedPort& port;

  // It holds the LID and the capabilities.
  const RecordedPort& end_port() const {
    return node.is_switch() && node.ports[0].number == 0 ? node.ports[0] : port;
  }
  Subject label() const { return label_at({node.guid, port.number}); }
  const PortInfoRecord& info() const { return port.settings.values; }
  bool can_xdr() const { return supports_xdr(info(), end_port().settings.values); }
  uint8_t extended_speeds() const {
    const bool valid = end_port().settings.values[PortInfoRecord::capability_mask] &
                       port_capability::extended_speeds;
    return valid ? info()[PortInfoRecord::link_speed_ext_supported] : 0;
  }
};

struct ActiveCable {
  CableEnd a;
  CableEnd b;

  Subject label() const { return a.label() + " to " + b.label(); }
};

bool is_known_active(const RecordedPort& port) {
  return port.state == PortState::active && port.settings.known != 0;
}

// Each once, from its lower LID, of those with two visible and active ends.
std::vector<ActiveCable> find_active_cables() {
  std::vector<ActiveCable> found;
  const Inventory& fabric = topology();
  for (const RecordedNode& node : fabric.nodes) {
    for (const RecordedPort& port : node.ports) {
      if (!port.peer || !is_known_active(port) || *port.peer < PortAddress{node.guid, port.number})
        continue;
      const RecordedNode& owner = fabric.owner(*port.peer);
      const CableEnd near{node, port};
      const CableEnd far{owner, *owner.port(port.peer->port)};
      if (is_known_active(far.port))
        found.push_back(far.end_port().lid < near.end_port().lid ? ActiveCable{far, near}
                                                                 : ActiveCable{near, far});
    }
  }
  return found;
}

const std::vector<ActiveCable>& active_cables() {
  need_sa_records();
  need_recorded(topology().has_cabling, "the cables");
  const auto& found = per_tables().get([] { return find_active_cables(); });
  need_visible(!found.empty(), "a cable whose ends this port may see: run from a full member");
  held();
  return found;
}

// Warnings: the cable may be the limit, or a port may be split.
CHECK(Cables, FullWidth, .id = "fabric.links.width", .basis = Basis::advice, .scope = Scope::fabric,
      .needs = {Need::record}, .statement = "Each link is as wide as both its ends support") {
  for (const ActiveCable& cable : active_cables()) {
    const auto& [a, b] = cable;
    const auto best = widest(a.info()[PortInfoRecord::link_width_supported] &
                             b.info()[PortInfoRecord::link_width_supported]);
    const Width width = std::ranges::min(a.port.width, b.port.width, {}, lanes);
    if (best && lanes(width) < lanes(*best)) {
      about(cable.label()).advisory().fail("narrower than both ends support", *best, width);
    }
  }
}

CHECK(Cables, FullSpeed, .id = "fabric.links.speed", .basis = Basis::advice, .scope = Scope::fabric,
      .needs = {Need::record}, .statement = "Each link is as fast as both its ends support") {
  need_sa_records();
  need_recorded(topology().knows.fastest == Speed::xdr, "the speeds that ports support");
  for (const ActiveCable& cable : active_cables()) {
    const auto& [a, b] = cable;
    const Speed best = a.can_xdr() && b.can_xdr()
                           ? Speed::xdr
                           : fastest(a.info()[PortInfoRecord::link_speed_supported] &
                                         b.info()[PortInfoRecord::link_speed_supported],
                                     a.extended_speeds() & b.extended_speeds());
    const Speed speed = std::min(a.port.speed, b.port.speed);
    if (speed < best)
      about(cable.label()).advisory().fail("slower than both ends support", best, speed);
  }
}

}  // namespace
}  // namespace ibconform
