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
      About([&] {
        return label_at({node.guid, port.number});
      })
          .expect(port.state == PortState::active || (port.state == PortState::down && !port.peer),
                  "a port with a link is not Active", PortState::active, port.state);
    }
  }
  if (!knows_a_state) need_sa_records();
}

struct CableEnd {
  PortAddress address;
  const RecordedPort& port;

  const PortInfoRecord& info() const { return port.settings.values; }
  bool can_xdr() const { return supports_xdr(info(), capabilities_at(address)); }
  uint8_t extended_speeds() const {
    const bool valid = capabilities_at(address)[PortInfoRecord::capability_mask] &
                       port_capability::extended_speeds;
    return valid ? info()[PortInfoRecord::link_speed_ext_supported] : 0;
  }
};

struct ActiveCable {
  CableEnd a;
  CableEnd b;

  Subject label() const { return label_at(a.address) + " to " + label_at(b.address); }
};

PortId id_by_lid(PortAddress address) {
  const RecordedNode& node = topology().owner(address);
  const RecordedPort* end = node.port(node.is_switch() ? 0 : address.port);
  return {end ? end->lid : Lid{}, address.port};
}

// Each once, of those with two visible and active ends.
std::vector<ActiveCable> active_cables() {
  need_sa_records();
  need_recorded(topology().has_cabling, "the cables");
  std::vector<ActiveCable> found;
  for (const RecordedNode& node : topology().nodes) {
    for (const RecordedPort& port : node.ports) {
      const PortAddress near{node.guid, port.number};
      if (!port.peer || port.state != PortState::active || id_by_lid(*port.peer) < id_by_lid(near))
        continue;
      const RecordedPort& far = topology().at(*port.peer);
      if (far.state == PortState::active && port.settings.known != 0 && far.settings.known != 0)
        found.push_back({{near, port}, {*port.peer, far}});
    }
  }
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
