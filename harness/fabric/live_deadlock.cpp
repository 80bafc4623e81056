#include "harness/fabric/live_deadlock.h"

#include <fmt/core.h>

#include <set>

#include "harness/fabric/live_routes.h"
#include "harness/fabric/live_trees.h"
#include "harness/fabric/partitions.h"

namespace ibconform {
namespace {

using routing::Lanes;
using routing::Parts;
using routing::PathQuestion;
using TreeBlock = MulticastForwardingRecord;

constexpr uint16_t most_tree_blocks = 32;
constexpr uint8_t every_path = 127;
// 8 MB. The SM holds its lock while it builds a reply.
constexpr size_t most_paths_in_a_reply = 125'000;

// A block at a time, since nothing tells how large the whole table is. Returns what it left out.
std::string add_trees(Client& client, Parts& parts) {
  for (uint16_t number = 0;; ++number) {
    const std::optional<Trees> trees = trees_in_block(client, number);
    if (!trees) return "multicast groups, whose tables the SA does not give";
    if (!trees->block_exists) return {};
    if (number == most_tree_blocks) {
      return fmt::format("any groups past the first {} MLIDs", number * TreeBlock::mlids_per_block);
    }
    for (const auto& [mlid, exits] : trees->exits) parts.trees[mlid].exits = exits;
  }
}

void add_group_levels(Fabric& fabric, Parts& parts) {
  std::map<Lid, std::set<uint8_t>> levels;
  try {
    for (const McMemberRecord& group : fabric.all<McMemberRecord>()) {
      levels[group[McMemberRecord::mlid]].insert(group[McMemberRecord::sl]);
    }
  } catch (const GroupsWithheld&) {
    return;
  }
  // The groups of other partitions are not listed, but a path to a broadcast group has its SL.
  const auto is_unlisted = [&](const auto& tree) { return !levels.contains(tree.first); };
  if (fabric.client().trusted() && std::ranges::any_of(parts.trees, is_unlisted)) {
    for (const auto& [partition, group] : broadcast_groups(fabric)) {
      levels[group[McMemberRecord::mlid]].insert(group[McMemberRecord::sl]);
    }
  }
  // Groups may share an MLID.
  for (auto& [mlid, tree] : parts.trees) {
    if (levels[mlid].size() == 1) tree.sl = *levels[mlid].begin();
  }
}

size_t lids_in(Fabric& fabric) {
  size_t count = 0;
  for (const EndPort& port : fabric.end_ports()) count += port.lid_count();
  return count;
}

void ask_levels(Fabric& fabric, const PathQuestion& question, Lanes& lanes) {
  const EndPort* source = fabric.find(question.source);
  const EndPort* destination = fabric.find(question.destinations.front());
  if (!source || !destination) return;
  const uint64_t prefix = fabric.client().local().gid.prefix;
  auto query = Query<PathRecord>()
                   .where(PathRecord::sgid, {prefix, source->guid()})
                   .where(PathRecord::numb_path, every_path);
  if (question.destinations.size() == 1) {
    query.where(PathRecord::dgid, {prefix, destination->guid()})
        .where(PathRecord::dlid, question.destinations.front());
  } else if (source->lid_count() * lids_in(fabric) > most_paths_in_a_reply) {
    return;
  }
  const Reply<PathRecord> reply = fabric.client().table(query);
  if (!reply.ok() && reply.status != Status::no_records) return;

  std::map<Lid, routing::Levels> found;
  for (const Lid lid : question.destinations) found[lid] = 0;
  for (const PathRecord& path : reply.records()) {
    const auto asked = found.find(path[PathRecord::dlid]);
    if (asked != found.end()) asked->second |= 1U << path[PathRecord::sl];
  }
  lanes.levels[question.source].merge(found);
}

void ask_maps(Client& client, std::span<const PortId> exits, Lanes& lanes) {
  using Map = SlToVlRecord;
  for (const PortId exit : exits) {
    const Reply<Map> reply =
        client.table(Query<Map>().where(Map::lid, exit.lid).where(Map::output_port, exit.port));
    for (const Map& record : reply.records()) {
      if (record[Map::lid] != exit.lid || record[Map::output_port] != exit.port) continue;
      routing::LaneMap& map = lanes.maps[exit][record[Map::input_port]];
      for (size_t sl = 0; sl < map.size(); ++sl) map[sl] = record.vl(sl);
    }
  }
}

}  // namespace

routing::Oracle lane_oracle(Fabric& fabric) {
  routing::Oracle oracle;
  oracle.ask_levels = [&fabric](std::span<const PathQuestion> questions, Lanes& lanes) {
    for (const PathQuestion& question : questions) ask_levels(fabric, question, lanes);
  };
  // Without QoS, OpenSM neither sets nor reads the maps, and answers with zeros.
  Client& client = fabric.client();
  if (client.class_port_info()[ClassPortInfo::capability_mask2] & sa_capability2::qos) {
    oracle.ask_maps = [&client](std::span<const PortId> exits, Lanes& lanes) {
      ask_maps(client, exits, lanes);
    };
  }
  return oracle;
}

Parts traffic_and_trees_of(Fabric& fabric) {
  Parts parts = traffic_of(fabric);
  add_trees(fabric.client(), parts);
  return parts;
}

LiveDeadlock search_for_deadlock(Fabric& fabric) {
  Parts parts = traffic_of(fabric);
  const std::string left_out = add_trees(fabric.client(), parts);
  if (!parts.trees.empty()) add_group_levels(fabric, parts);
  LiveDeadlock live{routing::Graph(std::move(parts))};
  live.deadlock = find_deadlock(live.graph, live.lanes, lane_oracle(fabric));
  if (!left_out.empty()) {
    live.notes.push_back(limit_note("The search for credit loops left out " + left_out + '.'));
  }
  return live;
}

}  // namespace ibconform
