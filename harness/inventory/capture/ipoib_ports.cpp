#include "harness/fabric/live_trees.h"
#include "harness/fabric/partitions.h"
#include "harness/inventory/capture/extras.h"

namespace ibconform {
namespace {

std::vector<Guid> hosts_beyond(std::span<const PortId> exits, const Inventory& inventory,
                               Assembly& assembly) {
  std::vector<Guid> hosts;
  for (const PortId exit : exits) {
    const RecordedNode* node = assembly.node(exit.lid);
    const RecordedPort* port = node ? node->port(exit.port) : nullptr;
    if (!port || !port->peer || inventory.owner(*port->peer).is_switch()) continue;
    hosts.push_back(inventory.at(*port->peer).guid);
  }
  std::ranges::sort(hosts);
  return hosts;
}

}  // namespace

void record_ipoib_ports(Fabric& fabric, Inventory& inventory, Assembly& assembly) {
  if (!fabric.client().reads_routes()) {
    inventory.not_recorded.emplace_back("Which hosts have IPoIB: --no-routes is given");
    return;
  }
  std::map<uint16_t, Trees> blocks;
  for (const auto& [partition, group] : broadcast_groups(fabric)) {
    const Lid mlid = group[McMemberRecord::mlid];
    if (mlid < first_multicast_lid) continue;
    const uint16_t number = block_of_tree(mlid);
    if (!blocks.contains(number)) {
      std::optional<Trees> trees = trees_in_block(fabric.client(), number);
      if (!trees) {
        inventory.not_recorded.emplace_back("Which hosts have IPoIB: the SA gives no tree");
        return;
      }
      blocks[number] = std::move(*trees);
    }
    inventory.ipoib[partition] = hosts_beyond(blocks[number].exits[mlid], inventory, assembly);
  }
}

}  // namespace ibconform
