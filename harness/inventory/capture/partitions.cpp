#include "harness/inventory/capture/partitions.h"

#include "harness/fabric/partitions.h"
#include "harness/inventory/capture/configured_groups.h"

namespace ibconform {
namespace {

RecordedPartition recorded_like(const LivePartition& live) {
  RecordedPartition partition{.number = live.number,
                              .lacks_group = !live.group && live.group_unseen.empty(),
                              .group_unseen = live.group_unseen,
                              .paths_unseen = live.paths_unseen};
  if (live.group && live.group_is_from_path) partition.hidden_group = group_of(*live.group);
  for (const auto& [from, to, record] : live.paths) {
    partition.paths.push_back({from->guid(), to->guid()});
    if (record) partition.paths.back().parameters = parameters_of(*record);
  }
  return partition;
}

}  // namespace

PathParameters parameters_of(const PathRecord& path) {
  return {path[PathRecord::pkey], path[PathRecord::sl], path[PathRecord::mtu],
          path[PathRecord::rate], path[PathRecord::lifetime]};
}

void record_partitions(Fabric& fabric, Inventory& inventory) {
  std::vector<RecordedPartition> partitions;
  UnseenInPartitions unseen;
  for (const LivePartition& live : fabric.partitions()) {
    partitions.push_back(recorded_like(live));
    if (!live.paths_unseen.empty())
      unseen.by_what["paths, as " + live.paths_unseen].insert(live.number);
    if (inventory.groups && inventory.recorded_by->holds(PKey{live.number})) continue;
    if (live.group_unseen.empty()) {
      unseen.add_hidden_groups(live.number, live.group.has_value());
    } else {
      unseen.by_what["all groups, as " + live.group_unseen].insert(live.number);
    }
  }
  inventory.partitions = std::move(partitions);
  for (std::string& sentence : unseen.sentences())
    inventory.not_recorded.push_back(std::move(sentence));
}

void add_own_broadcast_groups(Fabric& fabric,
                              std::map<uint16_t, std::optional<RecordedGroup>>& groups) {
  const auto listed = fabric.all<McMemberRecord>();
  for (const PKey key : fabric.client().local().pkeys) {
    if (is_valid(key)) groups.try_emplace(partition_of(key));
  }
  for (const McMemberRecord& record : listed) {
    const RecordedGroup group = group_of(record);
    if (group.mgid == ipoib_broadcast_gid(group.parameters.pkey)) {
      groups[partition_of(group.parameters.pkey)] = group;
    }
  }
}

}  // namespace ibconform
