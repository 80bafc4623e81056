#include "harness/transport/port_choice.h"

#include <endian.h>
#include <fmt/core.h>
#include <infiniband/umad.h>

namespace ibconform {
namespace {

// Hosts with virtual functions have more than libibumad's own limit of 32.
constexpr int most_devices = 1024;
constexpr unsigned physically_disabled = 3;

HostPort host_port(const umad_port_t& port) {
  HostPort host{.local = {.device = port.ca_name,
                          .number = static_cast<unsigned>(port.portnum),
                          .gid = {be64toh(port.gid_prefix), Guid{be64toh(port.port_guid)}},
                          .lid = static_cast<Lid>(port.base_lid),
                          .sm_lid = static_cast<Lid>(port.sm_lid),
                          .sm_sl = static_cast<uint8_t>(port.sm_sl)},
                .state = static_cast<PortState>(port.state),
                .disabled = port.phys_state == physically_disabled};
  const std::string_view layer = port.link_layer;
  host.infiniband = layer == "InfiniBand" || layer == "IB";
  for (unsigned index = 0; index < port.pkeys_size; ++index) {
    host.local.pkeys.push_back(PKey{port.pkeys[index]});
  }
  return host;
}

// Empty if there is none.
std::string obstacle(const HostPort& port, const PortChoice& choice) {
  if (!port.infiniband && !choice.sa_gid) return "is Ethernet, not InfiniBand";
  if (port.state == PortState::down) return "is down: check its cable and its switch port";
  if (port.state != PortState::active) {
    return fmt::format("is in state {}: the link is up, but no SM has configured it",
                       to_text(port.state));
  }
  if (port.local.sm_lid == Lid{} && !choice.sa_gid) return "is active, but knows no SM";
  return {};
}

}  // namespace

bool is_asked_for(const LocalPort& port, const PortChoice& choice) {
  return (choice.device.empty() || choice.device == port.device) &&
         (!choice.number || choice.number == port.number) &&
         (!choice.guid || choice.guid == port.gid.guid);
}

std::optional<HostPort> read_port(const std::string& device, unsigned number) {
  umad_port_t port{};
  if (umad_get_port(device.c_str(), static_cast<int>(number), &port) < 0) return std::nullopt;
  HostPort host = host_port(port);
  umad_release_port(&port);
  return host;
}

std::vector<HostPort> list_ports() {
  const auto names = std::make_unique<char[][UMAD_CA_NAME_LEN]>(most_devices);
  const int count = umad_get_cas_names(names.get(), most_devices);
  std::vector<HostPort> ports;
  for (int index = 0; index < count; ++index) {
    // With no device at all libibumad makes up a name, which fails here.
    umad_ca_t device{};
    if (umad_get_ca(names[index], &device) < 0) continue;
    for (const umad_port_t* port : device.ports) {
      if (port) ports.push_back(host_port(*port));
    }
    umad_release_ca(&device);
  }
  return ports;
}

std::vector<LocalPort> usable_ports(const std::vector<HostPort>& ports, const PortChoice& choice) {
  if (ports.empty()) {
    throw CouldNotTest(
        "this host has no InfiniBand adapter, or its driver is not loaded\n"
        "To try ibconform on a simulated fabric: ibconform lab -- ibconform run");
  }
  std::vector<LocalPort> usable;
  std::string obstacles;
  std::string others;
  for (const HostPort& port : ports) {
    if (!is_asked_for(port.local, choice)) {
      others += fmt::format("\n{} ({})", port.local.name(), to_text(port.local.gid.guid));
    } else if (const std::string problem = obstacle(port, choice); !problem.empty()) {
      // Without its GUID, so that `merge` finds one reason on all the hosts that have this trouble.
      obstacles += fmt::format("\n{} {}", port.local.name(), problem);
    } else {
      usable.push_back(port.local);
    }
  }
  if (!usable.empty()) return usable;
  if (!obstacles.empty()) throw CouldNotTest("no port can reach an SA:" + obstacles);
  throw CouldNotTest("no port matches -C, -P, -g and ibdiag.conf. This host has:" + others);
}

std::vector<LocalPort> with_sibling_devices(const std::vector<LocalPort>& chosen,
                                            const std::vector<HostPort>& ports) {
  std::vector<LocalPort> all;
  for (const LocalPort& own : chosen) {
    all.push_back(own);
    for (const HostPort& other : ports) {
      const bool same_port = own.gid.guid != Guid{} && other.local.gid.guid == own.gid.guid;
      if (same_port && other.local.device != own.device && other.infiniband &&
          other.state != PortState::down) {
        all.push_back(other.local);
      }
    }
  }
  return all;
}

}  // namespace ibconform
