#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/fabric/live_trees.h"
#include "tools/ibconform/cli/obstacles.h"

namespace ibconform {
namespace {

// Linux waits 3 s for an answer to a join, and up to 16 s before it asks again.
constexpr auto longest_rejoin = std::chrono::seconds(20);

std::optional<std::set<PortId>> exits_of_broadcast_tree(Client& client, uint16_t partition) {
  using Group = McMemberRecord;
  const auto group = client.get(
      Query<Group>().where(Group::mgid, ipoib_broadcast_gid(PKey{partition})).untrusted());
  const Lid mlid = group.record()[Group::mlid];
  if (!group.ok() || mlid < first_multicast_lid) return std::nullopt;
  std::optional<Trees> trees = trees_in_block(client, block_of_tree(mlid));
  if (!trees) return std::nullopt;
  return std::set(trees->exits[mlid].begin(), trees->exits[mlid].end());
}

size_t count_missing(Fabric& fabric, const Inventory& record, const std::vector<Guid>& members,
                     const std::set<PortId>& exits) {
  std::map<Guid, Lid> switches;
  for (const EndPort& port : fabric.end_ports()) {
    if (port.is_switch()) switches[port.node[NodeRecord::node_guid]] = port.lid();
  }
  size_t missing = 0;
  for (const RecordedNode& node : record.nodes) {
    for (const RecordedPort& port : node.ports) {
      if (!port.peer || !std::ranges::binary_search(members, port.guid)) continue;
      missing += fabric.find(port.guid) != nullptr &&
                 !exits.contains({switches[port.peer->node], port.peer->port});
    }
  }
  return missing;
}

}  // namespace

std::optional<std::string> RejoiningHosts::obstacle(Fabric& fabric, const Inventory& record) {
  Client& client = fabric.client();
  const auto shared = std::ranges::find_if(record.ipoib, [&](const auto& group) {
    return !group.second.empty() && holds_partition(client.local().pkeys, group.first);
  });
  if (shared == record.ipoib.end() || !client.reads_routes() || !client.answers_untrusted() ||
      (first_missed_ && fabric.world().now() > *first_missed_ + longest_rejoin))
    return std::nullopt;
  const auto exits = exits_of_broadcast_tree(client, shared->first);
  const size_t missing = exits ? count_missing(fabric, record, shared->second, *exits) : 0;
  if (missing == 0) return std::nullopt;
  if (!first_missed_) first_missed_ = fabric.world().now();
  return fmt::format("{} not joined IPoIB again", count_of(missing, "port has", "ports have"));
}

}  // namespace ibconform
