#include "tools/lab/model/blueprint.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <unordered_set>

#include "harness/base/text.h"
#include "harness/inventory/formats/ibnetdiscover.h"
#include "harness/inventory/formats/saved_scan.h"
#include "harness/inventory/planes.h"
#include "harness/wire/link.h"

namespace ibconform::lab {
namespace {

using Info = PortInfoRecord;

bool has_link(const RecordedPort& port) { return lanes(port.width) != 0 && port.speed != Speed{}; }

// Ports without a cable, and a switch's own port, are as fast as the node's fastest.
void fill_in_links(RecordedNode& node) {
  std::pair<Speed, bool> fastest{};
  for (RecordedPort& port : node.ports) {
    if (port.peer && !has_link(port)) port.set_link({});
    if (has_link(port)) fastest = std::max(fastest, {port.speed, port.fdr10});
  }
  if (fastest.first == Speed{}) fastest.first = Speed::edr;
  for (RecordedPort& port : node.ports) {
    if (!has_link(port)) port.set_link({Width::x4, fastest.first, fastest.second});
  }
}

void add_missing_ports(RecordedNode& node) {
  const uint8_t highest = node.ports.empty() ? 0 : node.ports.back().number;
  node.port_count = std::max({node.port_count, highest, uint8_t{1}});
  if (node.port_count > max_port_number) {
    throw UsageError(
        fmt::format("node {} has more than {} ports", to_text(node.guid), max_port_number));
  }
  if (!node.is_switch() && node.port(0)) node.ports.erase(node.ports.begin());
  node.ports.reserve(node.port_count + node.is_switch());
  for (unsigned number = node.is_switch() ? 0 : 1; number <= node.port_count; ++number) {
    node.add_port(number);
  }
}

// One without MTUCap and VLCap. A scan has neither, so there the kind of switch decides.
bool is_blank_port0(const RecordedNode& node, const RecordedPort& port) {
  constexpr uint16_t quantum2 = 0xd2f2;
  if (port.number != 0 || node.switch_settings.values[SwitchInfoRecord::enhanced_port0])
    return false;
  const auto vl_cap = port.settings.get(Info::vl_cap);
  return vl_cap ? *vl_cap == 0 : node.settings.values[NodeRecord::device_id] == quantum2;
}

void fill_in_port_guids(Inventory& fabric) {
  GuidPool pool;
  for (RecordedNode& node : fabric.nodes) {
    if (node.is_switch() && node.ports[0].guid == Guid{}) node.ports[0].guid = node.guid;
    for (const RecordedPort& port : node.ports) {
      if (port.guid != Guid{} && !pool.taken.insert(port.guid).second) {
        throw UsageError("two ports have the GUID " + to_text(port.guid));
      }
    }
  }
  for (const RecordedNode& node : fabric.nodes) pool.taken.insert(node.guid);
  for (RecordedNode& node : fabric.nodes) {
    for (RecordedPort& port : node.ports) {
      if (node.is_end_port(port.number) && port.guid == Guid{}) port.guid = pool.take();
    }
  }
}

}  // namespace

uint8_t lmc_of_subnet(const Inventory& fabric) {
  uint8_t lmc = 0;
  for (const RecordedNode& node : fabric.nodes) {
    if (node.type == NodeType::router || node.is_aggregation_node()) continue;
    for (const RecordedPort& port : node.ports) lmc = std::max(lmc, port.lmc);
  }
  return lmc;
}

RecordedNode new_node(NodeType type, Guid guid, std::string name, uint8_t ports,
                      uint16_t device_id) {
  RecordedNode node{.guid = guid,
                    .type = type,
                    .description = std::move(name),
                    .system_guid = guid,
                    .port_count = ports};
  node.settings.set(NodeRecord::vendor_id, 0x2c9);
  node.settings.set(NodeRecord::device_id, device_id);
  node.switch_settings.set(SwitchInfoRecord::enhanced_port0, node.is_switch());
  add_missing_ports(node);
  node.ports[0].guid = guid;
  return node;
}

std::vector<PortAddress> end_ports_reached_from(const Inventory& fabric, PortAddress start) {
  std::vector<PortAddress> reached;
  std::unordered_set<Guid> seen;
  std::vector<PortAddress> open{start};
  if (const auto peer = fabric.at(start).peer) open.push_back(*peer);
  while (!open.empty()) {
    const PortAddress port = open.back();
    open.pop_back();
    const RecordedNode& node = fabric.owner(port);
    if (!node.is_switch()) reached.push_back(port);
    if (!node.is_switch() || !seen.insert(port.node).second) continue;
    reached.push_back({port.node, 0});
    for (const RecordedPort& each : node.ports) {
      if (each.peer) open.push_back(*each.peer);
    }
  }
  return reached;
}

std::vector<Standby> standbys_to_run(const Blueprint& blueprint) {
  // Each holds one of ibsim's ten connections for good.
  constexpr size_t most_standbys = 4;
  // Between equal priorities, the lower GUID wins.
  const auto rank = [&](PortAddress port, uint64_t priority) {
    return std::pair(priority, ~raw(blueprint.fabric.at(port).guid));
  };
  const auto master = rank(blueprint.sm, blueprint.settings.number("sm_priority"));
  std::vector<Standby> standbys = blueprint.standbys;
  std::erase_if(standbys, [&](const Standby& standby) {
    return standby.priority && rank(standby.port, *standby.priority) >= master;
  });
  standbys.resize(std::min(standbys.size(), most_standbys));
  return standbys;
}

void add_faults(Blueprint& blueprint, const std::vector<std::string>& names) {
  blueprint.faults.insert(blueprint.faults.end(), names.begin(), names.end());
  const auto gives_virtual_ports = [](const std::string& name) {
    return lower_case(trim(name)).starts_with("vports");
  };
  if (std::ranges::none_of(blueprint.faults, gives_virtual_ports)) return;
  for (RecordedNode& node : blueprint.fabric.nodes) {
    for (RecordedPort& port : node.ports) {
      if (node.type != NodeType::adapter || port.speed < Speed::edr) continue;
      port.settings.set(Info::capability_mask2, port_capability2::virtualization);
    }
  }
}

void fill_in_hardware(Inventory& fabric) {
  constexpr uint8_t eight_data_vls = 4;
  for (RecordedNode& node : fabric.nodes) {
    if (!node.description) node.description.emplace();
    add_missing_ports(node);
    for (RecordedPort& port : node.ports) {
      if (port.peer && (port.number == 0 || port.peer->port == 0)) port.peer.reset();
      // Only a fault gives the lab virtual ports.
      port.settings.forget(Info::capability_mask2);
      if (is_blank_port0(node, port)) continue;
      if (mtu_bytes(port.mtu) == 0) port.mtu = Mtu::bytes_4096;
      if (port.settings.values[Info::vl_cap] == 0) port.settings.set(Info::vl_cap, eight_data_vls);
    }
    fill_in_links(node);
  }
  fill_in_port_guids(fabric);
}

Blueprint blueprint_of(Inventory fabric, std::optional<PortAddress> client) {
  if (has_planes(fabric)) {
    throw CouldNotTest(
        printable(fabric.origin) +
        ": OpenSM cannot run this fabric, as its XDR ports are planes that share a GUID and a LID\n"
        "Only NVIDIA's SM manages planes, and the lab does not simulate them. `audit`, `routes`, "
        "`diff` and `show` take this file.");
  }
  fill_in_hardware(fabric);
  Blueprint result;
  std::vector<PortAddress> end_ports;
  const uint8_t lmc = lmc_of_subnet(fabric);
  for (RecordedNode& node : fabric.nodes) {
    for (RecordedPort& port : node.ports) {
      if (node.is_end_port(port.number)) end_ports.push_back({node.guid, port.number});
      port.lmc = std::min(port.lmc, lmc);
      if (port.number == 0 && port.lmc != 0) result.settings["lmc_esp0"] = "TRUE";
    }
  }
  result.settings["lmc"] = std::to_string(lmc);

  const auto rank = [&](PortAddress port) {
    const RecordedPort& own = fabric.at(port);
    return std::tuple(fabric.owner(port).is_aggregation_node(), !own.peer, own.lid == Lid{},
                      own.lid, port);
  };
  result.client = client ? *client : std::ranges::min(end_ports, {}, rank);
  std::vector<PortAddress> others = end_ports_reached_from(fabric, result.client);
  std::erase(others, result.client);
  if (others.empty()) throw UsageError("the topology needs at least two nodes and a cable");
  result.sm = std::ranges::min(others, {}, rank);
  result.fabric = std::move(fabric);
  return result;
}

}  // namespace ibconform::lab
