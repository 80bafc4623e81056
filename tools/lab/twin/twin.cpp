#include "tools/lab/twin/twin.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "harness/wire/class_records.h"
#include "harness/wire/link.h"

namespace ibconform::lab {
namespace {

std::optional<topology::Link> link_of(const RecordedPort& port) {
  using To = topology::Speed;
  constexpr To speeds[] = {To::sdr, To::ddr, To::qdr, To::fdr, To::edr, To::hdr, To::ndr, To::xdr};
  const size_t index = raw(port.speed) - raw(Speed::sdr);
  if (lanes(port.width) == 0 || index >= std::size(speeds)) return std::nullopt;
  return topology::Link{lanes(port.width), speeds[index]};
}

topology::Port port_like(const RecordedNode& node, const RecordedPort& recorded) {
  topology::Port port{.guid = raw(recorded.guid),
                      .lid = static_cast<uint16_t>(recorded.lid),
                      .lmc = recorded.lmc,
                      .link = link_of(recorded)};
  if (mtu_bytes(recorded.mtu) != 0) port.mtu = mtu_bytes(recorded.mtu);
  if (const auto cap = recorded.settings.get(PortInfoRecord::vl_cap); cap > 0) port.vl_cap = *cap;
  // An SM leaves a key at the index where it finds it.
  if (recorded.pkeys && !recorded.pkeys->empty()) {
    for (const PKey key : *recorded.pkeys) port.pkeys.push_back(raw(key));
    const size_t capacity = node.settings.get(NodeRecord::partition_cap).value_or(0);
    port.pkeys.resize(std::max(port.pkeys.size(), capacity));
  }
  return port;
}

topology::Node node_like(const RecordedNode& recorded) {
  topology::Node node{
      .kind = static_cast<topology::Kind>(recorded.type),
      .guid = raw(recorded.guid),
      .system_guid = raw(recorded.system_guid),
      .vendor_id = recorded.settings.get(NodeRecord::vendor_id).value_or(0),
      .device_id = recorded.settings.get(NodeRecord::device_id).value_or(0),
      .description = recorded.description.value_or(""),
      .enhanced_port0 = recorded.switch_settings.get(SwitchInfoRecord::enhanced_port0) == true};
  const uint8_t highest = recorded.ports.empty() ? 0 : recorded.ports.back().number;
  node.ports.resize(std::max({recorded.port_count, highest, uint8_t{1}}) + 1);
  if (node.port_count() > 254) {
    throw UsageError(fmt::format("node {} has more than 254 ports", to_text(recorded.guid)));
  }
  for (const RecordedPort& port : recorded.ports) {
    node.ports[port.number] = port_like(recorded, port);
  }
  return node;
}

PortRef place_of(const Inventory& recorded, PortAddress address) {
  return {static_cast<uint32_t>(recorded.node(address.node) - recorded.nodes.data()), address.port};
}

std::optional<PortRef> place_of(const Inventory& recorded, Guid port_guid) {
  const auto address = recorded.address_of(port_guid);
  return address ? std::optional(place_of(recorded, *address)) : std::nullopt;
}

// An SA hides the link of a port that is only a limited member, even from that port. Any switch
// port that it does not show as down or as cabled will do for the other end.
void guess_hidden_cables(const Inventory& recorded, Topology& fabric) {
  std::vector<PortRef> hosts;
  std::vector<PortRef> sockets;
  for (const PortRef port : fabric.ports()) {
    if (port.port == 0 || fabric.at(port).peer) continue;
    const RecordedPort* seen = recorded.nodes[port.node].port(port.port);
    const bool up = seen != nullptr && seen->state == PortState::active;
    if (fabric.is_end_port(port) && up) hosts.push_back(port);
    if (!fabric.is_end_port(port) && (up || seen == nullptr)) sockets.push_back(port);
  }
  for (size_t index = 0; index < std::min(hosts.size(), sockets.size()); ++index) {
    fabric.connect(hosts[index], sockets[index], fabric.at(hosts[index]).link);
    fabric.at(sockets[index]).mtu = fabric.at(hosts[index]).mtu;
  }
}

Topology hardware_like(const Inventory& recorded) {
  Topology fabric;
  for (const RecordedNode& node : recorded.nodes) fabric.nodes.push_back(node_like(node));
  for (const RecordedNode& node : recorded.nodes) {
    for (const RecordedPort& port : node.ports) {
      if (!port.peer || port.number == 0 || port.peer->port == 0) continue;
      fabric.at(place_of(recorded, {node.guid, port.number})).peer = place_of(recorded, *port.peer);
    }
  }
  if (recorded.source == InventorySource::snapshot) guess_hidden_cables(recorded, fabric);
  if (recorded.recorded_by) fabric.origin = place_of(recorded, recorded.recorded_by->port_guid);
  return fabric;
}

[[noreturn]] void refuse(const Inventory& recorded, const std::string& problem) {
  throw UsageError(fmt::format(
      "{}: cannot build a twin, as {}\n"
      "Record the inventory at a full member of the default partition, such as the SM's host.",
      recorded.origin, problem));
}

void require_cabled(const Inventory& recorded, const Blueprint& twin) {
  const std::vector<PortRef> ports = end_ports_reached_from(twin.fabric, twin.client);
  const std::set<PortRef> reached(ports.begin(), ports.end());
  for (const PortRef port : twin.fabric.ports()) {
    if (twin.fabric.at(port).lid == 0 || !twin.fabric.is_end_port(port)) continue;
    if (!reached.contains(port)) {
      refuse(recorded, fmt::format("it holds no cables that lead to port {:#018x}",
                                   twin.fabric.at(port).guid));
    }
  }
}

void add_recorded_settings(const Inventory& recorded, SmSettings& settings) {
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

}  // namespace

Blueprint twin_of(const Inventory& recorded) {
  Topology fabric = hardware_like(recorded);
  const std::vector<PortRef> ports = fabric.ports();
  if (std::ranges::none_of(ports, [&](PortRef port) { return fabric.at(port).peer.has_value(); }) ||
      (fabric.origin && end_ports_reached_from(fabric, *fabric.origin).size() < 2)) {
    refuse(recorded, "it does not say how the recording port is cabled");
  }
  Blueprint twin = blueprint_of(std::move(fabric));
  require_cabled(recorded, twin);
  if (const RecordedSm* master = recorded.master()) {
    twin.sm = place_of(recorded, master->port_guid).value_or(twin.sm);
  }
  add_recorded_settings(recorded, twin.settings);
  twin.partitions = partitions_of(recorded);
  return twin;
}

}  // namespace ibconform::lab
