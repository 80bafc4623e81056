#include "harness/inventory/formats/import_ibnetdiscover.h"

#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/inventory/formats/ibnetdiscover.h"
#include "harness/wire/link.h"

namespace ibconform {
namespace {

// As an SA shows it: FDR10 as QDR.
Speed speed_of(topology::Speed speed) {
  constexpr std::array speeds = {Speed::sdr, Speed::ddr, Speed::qdr, Speed::qdr, Speed::fdr,
                                 Speed::edr, Speed::hdr, Speed::ndr, Speed::xdr};
  return speeds.at(raw(speed));
}

Width width_of(unsigned count) {
  for (const Width width : {Width::x1, Width::x2, Width::x4, Width::x8, Width::x12}) {
    if (lanes(width) == count) return width;
  }
  return {};
}

RecordedPort port_of(const topology::Topology& fabric, topology::PortRef ref) {
  const topology::Port& source = fabric.at(ref);
  RecordedPort port{.number = ref.port};
  if (source.peer) port.peer = {Guid{fabric.nodes[source.peer->node].guid}, source.peer->port};
  if (source.link) {
    port.width = width_of(source.link->lanes);
    port.speed = speed_of(source.link->speed);
  }
  if (fabric.is_end_port(ref)) {
    port.guid = Guid{source.guid};
    port.lid = Lid{source.lid};
    port.lmc = source.lmc;
  }
  return port;
}

RecordedNode node_of(const topology::Topology& fabric, uint32_t index) {
  const topology::Node& source = fabric.nodes[index];
  RecordedNode node{.guid = Guid{source.guid},
                    .type = static_cast<NodeType>(source.kind),
                    .description = source.description,
                    .system_guid = Guid{source.system_guid},
                    .port_count = static_cast<uint8_t>(source.port_count())};
  if (source.vendor_id != 0) node.settings.set(NodeRecord::vendor_id, source.vendor_id);
  if (source.device_id != 0) node.settings.set(NodeRecord::device_id, source.device_id);
  if (source.enhanced_port0) node.switch_settings.set(SwitchInfoRecord::enhanced_port0, 1);
  for (unsigned number = 0; number <= source.port_count(); ++number) {
    if (source.ports[number].peer || (number == 0 && source.is_switch())) {
      node.ports.push_back(port_of(fabric, {index, static_cast<uint8_t>(number)}));
    }
  }
  return node;
}

}  // namespace

Inventory inventory_of_ibnetdiscover(const TextFile& file) {
  const topology::Topology fabric = parse_ibnetdiscover(file);
  Inventory inventory{.origin = file.path, .source = InventorySource::ibnetdiscover};
  for (uint32_t index = 0; index < fabric.nodes.size(); ++index) {
    if (fabric.nodes[index].guid == 0) {
      throw UsageError(fmt::format("{}: node \"{}\" has no GUID, by which nodes are compared",
                                   file.path, printable(fabric.nodes[index].description)));
    }
    inventory.nodes.push_back(node_of(fabric, index));
  }
  inventory.sort();
  const auto twice = std::ranges::adjacent_find(inventory.nodes, {}, &RecordedNode::guid);
  if (twice != inventory.nodes.end()) {
    throw UsageError(fmt::format("{}: two nodes have GUID {}", file.path, to_text(twice->guid)));
  }
  return inventory;
}

}  // namespace ibconform
