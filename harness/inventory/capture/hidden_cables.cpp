#include "harness/inventory/capture/hidden_cables.h"

#include "harness/base/text.h"

namespace ibconform {
namespace {

using Block = LinearForwardingRecord;

bool lacks_cable(const RecordedPort& port) {
  return port.number != 0 && port.state == PortState::active && !port.peer;
}

size_t adapter_ports_without_cable(const Inventory& inventory) {
  size_t count = 0;
  for (const RecordedNode& node : inventory.nodes) {
    if (!node.is_switch()) count += std::ranges::count_if(node.ports, lacks_cable);
  }
  return count;
}

struct LidRange {
  size_t first = SIZE_MAX;
  size_t last = 0;
};

// By port number.
std::array<LidRange, UINT8_MAX + 1> routed_lids(std::span<const Block> blocks,
                                                VirtualPorts& virtual_ports) {
  std::array<LidRange, UINT8_MAX + 1> ranges;
  for (const Block& block : blocks) {
    const size_t start = block[Block::block_num] * Block::lids_per_block;
    for (size_t index = start == 0 ? 1 : 0; index < Block::lids_per_block; ++index) {
      if (block.port(index) == Block::no_route ||
          virtual_ports.is_own_lid(static_cast<Lid>(start + index)))
        continue;
      LidRange& range = ranges[block.port(index)];
      range = {std::min(range.first, start + index), std::max(range.last, start + index)};
    }
  }
  return ranges;
}

void cable_switch(RecordedNode& leaf, std::span<const LidRange> ranges, Assembly& assembly) {
  for (RecordedPort& port : leaf.ports) {
    const LidRange& range = ranges[port.number];
    if (!lacks_cable(port) || range.first > UINT16_MAX) continue;
    const auto lid = static_cast<Lid>(range.first);
    RecordedPort* far = assembly.port(lid);
    if (!far || !lacks_cable(*far) || (range.last - range.first) >> far->lmc != 0) continue;
    port.peer = {assembly.node(lid)->guid, far->number};
    far->peer = {leaf.guid, port.number};
  }
}

}  // namespace

void recover_hidden_cables(Fabric& fabric, Inventory& inventory, Assembly& assembly) {
  Client& client = fabric.client();
  if (adapter_ports_without_cable(inventory) == 0) return;
  for (RecordedNode& node : inventory.nodes) {
    if (!node.is_switch() || std::ranges::none_of(node.ports, lacks_cable)) continue;
    try {
      const auto reply = client.exchange_or_silence(
          Query<Block>().where(Block::lid, node.ports.front().lid).request(Method::get_table));
      if (!reply || !reply->ok()) break;
      cable_switch(node, routed_lids(reply->table.as<Block>(), fabric.virtual_ports()), assembly);
    } catch (const Refused&) {
      // Its table is not to be read, and its cables are counted below.
    }
  }
  if (const size_t left = adapter_ports_without_cable(inventory)) {
    inventory.not_recorded.push_back(
        "The cables of " + count_of(left, "adapter port") +
        (client.reads_routes()
             ? ", which neither the links nor the routes show"
             : ", which the links do not show; --no-routes leaves the routes unread"));
  }
}

}  // namespace ibconform
