#include "tools/lab/model/blueprint.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "harness/base/text.h"
#include "harness/wire/topology_records.h"

namespace ibconform::lab {
namespace {

class GuidPool {
 public:
  explicit GuidPool(const Topology& fabric) {
    for (const topology::Node& node : fabric.nodes) used_.insert(node.guid);
    std::unordered_set<uint64_t> port_guids;
    for (const PortRef port : fabric.ports()) {
      const uint64_t guid = fabric.at(port).guid;
      if (guid != 0 && !port_guids.insert(guid).second) {
        throw UsageError(fmt::format("two ports have the GUID {:#018x}", guid));
      }
    }
    used_.merge(port_guids);
  }

  void fill(uint64_t& guid) {
    while (guid == 0) {
      if (!used_.contains(++last_)) guid = last_;
    }
  }

 private:
  std::unordered_set<uint64_t> used_;
  uint64_t last_ = 0x0200000000100000;  // Locally administered.
};

// Ports without a cable, and a switch's own port, are as fast as the node's fastest.
void fill_in_links(topology::Node& node) {
  std::optional<topology::Speed> fastest;
  for (topology::Port& port : node.ports) {
    if (port.peer && !port.link) port.link.emplace();
    if (port.link) fastest = std::max(fastest.value_or(port.link->speed), port.link->speed);
  }
  for (topology::Port& port : node.ports) {
    if (!port.link) port.link = {4, fastest.value_or(topology::Speed::edr)};
  }
}

}  // namespace

std::vector<PortRef> end_ports_reached_from(const Topology& fabric, PortRef start) {
  std::vector<PortRef> reached;
  std::vector<bool> seen(fabric.nodes.size());
  std::vector<PortRef> open{start};
  if (const auto peer = fabric.at(start).peer) open.push_back(*peer);
  while (!open.empty()) {
    const PortRef port = open.back();
    open.pop_back();
    const topology::Node& node = fabric.nodes[port.node];
    if (!node.is_switch()) reached.push_back(port);
    if (!node.is_switch() || seen[port.node]) continue;
    seen[port.node] = true;
    reached.push_back({port.node, 0});
    for (const topology::Port& each : node.ports) {
      if (each.peer) open.push_back(*each.peer);
    }
  }
  return reached;
}

void add_faults(Blueprint& blueprint, const std::vector<std::string>& names) {
  blueprint.faults.insert(blueprint.faults.end(), names.begin(), names.end());
  const auto gives_virtual_ports = [](const std::string& name) {
    return lower_case(trim(name)).starts_with("vports");
  };
  if (std::ranges::none_of(blueprint.faults, gives_virtual_ports)) return;
  for (topology::Node& node : blueprint.fabric.nodes) {
    if (node.kind != topology::Kind::adapter) continue;
    for (topology::Port& port : node.ports)
      port.virtualization = port.link && port.link->speed >= topology::Speed::edr;
  }
}

void fill_in_hardware(Topology& fabric) {
  GuidPool guids(fabric);
  for (topology::Node& node : fabric.nodes) {
    guids.fill(node.guid);
    if (node.is_switch() && node.ports[0].guid == 0) node.ports[0].guid = node.guid;
    fill_in_links(node);
  }
  for (const PortRef port : fabric.ports()) {
    if (fabric.is_end_port(port)) guids.fill(fabric.at(port).guid);
  }
}

Blueprint blueprint_of(Topology fabric) {
  fill_in_hardware(fabric);
  const auto rank = [&](PortRef port) {
    const topology::Port& own = fabric.at(port);
    const topology::Node& node = fabric.nodes[port.node];
    return std::tuple(is_aggregation_device(node.vendor_id, node.device_id),
                      !fabric.is_end_port(port), !own.peer, own.lid == 0, own.lid, port);
  };
  const auto best_of = [&](const std::vector<PortRef>& ports) {
    return *std::min_element(ports.begin(), ports.end(),
                             [&](PortRef a, PortRef b) { return rank(a) < rank(b); });
  };
  const PortRef client = fabric.origin.value_or(best_of(fabric.ports()));
  std::vector<PortRef> others = end_ports_reached_from(fabric, client);
  std::erase(others, client);
  if (others.empty()) throw UsageError("the topology needs at least two nodes and a cable");

  Blueprint result{.sm = best_of(others), .client = client};
  uint8_t lmc = 0;
  for (const PortRef port : fabric.ports()) {
    lmc = std::max(lmc, fabric.at(port).lmc);
    if (port.port == 0 && fabric.at(port).lmc != 0) result.settings["lmc_esp0"] = "TRUE";
  }
  result.settings["lmc"] = std::to_string(lmc);
  result.fabric = std::move(fabric);
  return result;
}

}  // namespace ibconform::lab
