#include "tools/lab/twin/twin.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "harness/wire/class_records.h"

namespace ibconform::lab {
namespace {

// An SA hides the link of a port that is only a limited member, even from that port. Any switch
// port that it does not show as down or as cabled will do for the other end.
void guess_hidden_cables(Inventory& fabric) {
  std::vector<PortAddress> hosts;
  std::vector<PortAddress> sockets;
  for (const RecordedNode& node : fabric.nodes) {
    for (unsigned number = 1; number <= node.port_count; ++number) {
      const RecordedPort* seen = node.port(number);
      if (seen ? seen->peer || seen->state != PortState::active : !node.is_switch()) continue;
      (node.is_switch() ? sockets : hosts).push_back({node.guid, static_cast<uint8_t>(number)});
    }
  }
  for (size_t index = 0; index < std::min(hosts.size(), sockets.size()); ++index) {
    const RecordedPort& host = fabric.at(hosts[index]);
    const_cast<RecordedNode&>(fabric.owner(sockets[index])).add_port(sockets[index].port).mtu =
        host.mtu;
    fabric.connect(hosts[index], sockets[index], host.link());
  }
}

[[noreturn]] void refuse(const Inventory& recorded, const std::string& problem) {
  throw UsageError(fmt::format(
      "{}: cannot build a twin, as {}\n"
      "Record the inventory at a full member of the default partition, such as the SM's host.",
      recorded.origin, problem));
}

void require_cabled(const Inventory& recorded, const Blueprint& twin) {
  const std::vector<PortAddress> ports = end_ports_reached_from(twin.fabric, twin.client);
  const std::set<PortAddress> reached(ports.begin(), ports.end());
  for (const RecordedNode& node : twin.fabric.nodes) {
    for (const RecordedPort& port : node.ports) {
      if (port.lid == Lid{} || reached.contains({node.guid, port.number})) continue;
      refuse(recorded, "it holds no cables that lead to port " + to_text(port.guid));
    }
  }
}

void add_recorded_settings(const Inventory& recorded, SmOptions& settings) {
  if (recorded.subnet_prefix) {
    settings["subnet_prefix"] = fmt::format("{:#018x}", *recorded.subnet_prefix);
  }
  if (const RecordedSm* master = recorded.master()) {
    settings["sm_priority"] = std::to_string(master->priority);
  }
  if (recorded.sa && (recorded.sa->mask2 & sa_capability2::qos) != 0) settings["qos"] = "TRUE";
  uint8_t lifetime = 0;
  for (const RecordedNode& node : recorded.nodes) {
    for (const RecordedPort& port : node.ports) {
      if (port.path) lifetime = std::max(lifetime, port.path->lifetime);
      if (port.path && port.path->sl != 0) settings["qos"] = "TRUE";
      if (!port.pkeys) continue;
      for (const PKey key : *port.pkeys) {
        if (is_valid(key) && !is_full_member(key) &&
            std::ranges::count(*port.pkeys, as_full_member(key)) != 0) {
          settings["allow_both_pkeys"] = "TRUE";
        }
      }
    }
  }
  if (lifetime != 0) settings["subnet_timeout"] = std::to_string(lifetime);
}

void add_standbys(const Inventory& recorded, Blueprint& twin) {
  if (recorded.master() == nullptr) return;
  for (const RecordedSm& sm : *recorded.sms) {
    const auto port = recorded.address_of(sm.port_guid);
    const bool stands_by = sm.state == SmState::standby || sm.state == SmState::discovering;
    if (stands_by && port && port != twin.sm) twin.standbys.push_back({*port, sm.priority});
  }
}

}  // namespace

Blueprint twin_of(const Inventory& recorded) {
  Inventory fabric = recorded;
  if (recorded.knows.hidden_cables) guess_hidden_cables(fabric);
  const auto client =
      recorded.recorded_by ? recorded.address_of(recorded.recorded_by->port_guid) : std::nullopt;
  const auto is_cabled = [](const RecordedNode& node) {
    return std::ranges::any_of(node.ports,
                               [](const RecordedPort& port) { return port.peer.has_value(); });
  };
  if (std::ranges::none_of(fabric.nodes, is_cabled) ||
      (client && end_ports_reached_from(fabric, *client).size() < 2)) {
    refuse(recorded, "it does not say how the recording port is cabled");
  }
  Blueprint twin = blueprint_of(std::move(fabric), client);
  require_cabled(recorded, twin);
  if (const RecordedSm* master = recorded.master()) {
    twin.sm = recorded.address_of(master->port_guid).value_or(twin.sm);
  }
  add_standbys(recorded, twin);
  add_recorded_settings(recorded, twin.settings);
  twin.partitions = partitions_of(recorded);
  if (twin.settings.contains("qos")) {
    twin.qos_policy = qos_policy_of(recorded, twin.settings.number("subnet_timeout"));
  }
  return twin;
}

}  // namespace ibconform::lab
