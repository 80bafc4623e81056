// Whether a table of the SM or of the hardware is about to run out. These read only what other
// checks read too, and what a limited member cannot see makes them count too few, never too many.
#include "suites/health/capacity.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "harness/runner/check.h"
#include "suites/support/groups.h"
#include "suites/support/partitions.h"
#include "suites/support/record_tables.h"
#include "suites/support/recorded.h"

namespace ibconform {

void expect_room(const About& it, size_t used, size_t capacity, const char* thing,
                 const char* things, std::string_view limit) {
  // A table is never too small for the one entry that it must have.
  const bool has_room = used <= 1 || used * 10 < capacity * 9;
  it.expect(has_room,
            used >= capacity ? fmt::format("every {} is in use", thing)
                             : fmt::format("nearly all {} are in use", things),
            "less than 90% in use", words("{} in use, and {} is {}", used, limit, capacity));
}

namespace {

// Of those that have a table.
const RecordedNode& switch_with_fewest_lids() {
  need_sa_records();
  const auto room = [](const RecordedNode& node) {
    return std::pair(node.switch_settings.values[SwitchInfoRecord::linear_fdb_cap],
                     node.ports[0].lid);
  };
  const RecordedNode* smallest = nullptr;
  for (const RecordedNode& node : topology_with<&GrowingRecord::add_switch_settings>().nodes) {
    if (!node.ports.empty() && room(node).first > 0 && (!smallest || room(node) < room(*smallest)))
      smallest = &node;
  }
  need_recorded(smallest || is_live(), "the switches' settings");
  return *need_visible(smallest, "a switch that this port can see");
}

// The groups of other partitions are hidden, but the switches forward those that have two members.
void add_forwarded_mlids(std::set<Lid>& mlids) try {
  for (const Mft& block : tested_records(Mft::layout).as<Mft>()) {
    for (size_t index = 0; index < Mft::mlids_per_block; ++index) {
      if (block.port_mask(index) != 0)
        mlids.insert(first_multicast_lid + (block[Mft::block_num] * Mft::mlids_per_block + index));
    }
  }
} catch (const RoutesNotRead&) {
  // Then the groups in view are all that there is to count.
} catch (const TableRefused&) {
  // The records are optional, and mft.* say what is wrong with them.
}

CHECK(Capacity, Mlids, .id = "fabric.capacity.mlids", .basis = Basis::advice,
      .scope = Scope::fabric,
      .statement = "A tenth of the MLIDs that the smallest switch holds are free") {
  need_multicast();
  const size_t capacity = *need_visible(mlid_capacity(), "a switch that this port can see");
  std::set<Lid> mlids;
  for (const Member& group : fabric().all<Member>()) mlids.insert(group[Member::mlid]);
  for (const Member& group : broadcast_groups()) mlids.insert(group[Member::mlid]);
  add_forwarded_mlids(mlids);
  expect_room(about("the multicast LIDs"), mlids.size(), capacity, "MLID", "MLIDs",
              "the least MulticastFDBCap");
}
// A table read before the checks that join groups would be stale for mft.*, which come after them.
RUNS_LAST(Capacity, Mlids, nullptr);

CHECK(Capacity, Lids, .id = "fabric.capacity.lids", .basis = Basis::advice, .scope = Scope::fabric,
      .needs = {Need::record},
      .statement = "A tenth of the unicast LIDs that the smallest switch holds are free") {
  const RecordedNode& smallest = switch_with_fewest_lids();
  size_t used = 0;
  unsigned widest = 1;
  for (const RecordedNode& node : topology().nodes) {
    for (const RecordedPort& port : node.ports) {
      if (port.lid != Lid{}) used += 1U << port.lmc;
      widest = std::max(widest, 1U << port.lmc);
    }
  }
  // No port can have the range that starts at LID 0.
  expect_room(about(label_at({smallest.guid, 0})), used + widest,
              std::min<size_t>(smallest.switch_settings.values[SwitchInfoRecord::linear_fdb_cap],
                               raw(first_multicast_lid)),
              "unicast LID", "unicast LIDs", "its LinearFDBCap");
}

CHECK(Capacity, PKeys, .id = "fabric.capacity.pkeys", .basis = Basis::advice,
      .scope = Scope::fabric, .needs = {Need::record},
      .statement = "A tenth of each host's P_Key table is free") {
  need_key();
  for (const RecordedNode& node : topology_with<&GrowingRecord::add_pkeys>().nodes) {
    if (node.is_switch() || node.is_aggregation_node()) continue;
    for (const RecordedPort& port : node.ports) {
      if (!port.pkeys || node.settings.known == 0) continue;
      expect_room(About([&] {
                    return label_at({node.guid, port.number});
                  }),
                  std::ranges::count_if(*port.pkeys, is_valid),
                  node.settings.values[NodeRecord::partition_cap], "P_Key entry", "P_Key entries",
                  "its PartitionCap");
    }
  }
}

CHECK(Capacity, Guids, .id = "fabric.capacity.guids", .basis = Basis::advice,
      .scope = Scope::fabric,
      .statement = "A tenth of the GUID table of each port that has aliases is free") {
  std::map<Lid, size_t> used;
  for (const GuidInfoRecord& block : need_records(GuidInfoRecord::layout).as<GuidInfoRecord>()) {
    used[block[GuidInfoRecord::lid]] += std::ranges::count_if(
        GuidInfoRecord::slots, [&](const auto* slot) { return block[*slot] != Guid{}; });
  }
  for (const auto& [lid, count] : used) {
    if (const EndPort* port = fabric().find(lid)) {
      expect_room(about(port), count, port->info[Port::guid_cap], "GUID entry", "GUID entries",
                  "its GUIDCap");
    }
  }
}

}  // namespace
}  // namespace ibconform
