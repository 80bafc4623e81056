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

// The switch with the least of this, of those that have any.
const SwitchInfoRecord* smallest_switch(const FieldOf<SwitchInfoRecord, uint16_t>& capacity) {
  const SwitchInfoRecord* smallest = nullptr;
  for (const SwitchInfoRecord& info : fabric().all<SwitchInfoRecord>()) {
    if (info[capacity] > 0 && (!smallest || info[capacity] < (*smallest)[capacity]))
      smallest = &info;
  }
  return need_visible(smallest, "a switch that this port can see");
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
      .statement = "A tenth of the unicast LIDs that the smallest switch holds are free") {
  const SwitchInfoRecord& smallest = *smallest_switch(SwitchInfoRecord::linear_fdb_cap);
  size_t used = 0;
  unsigned widest = 1;
  for (const EndPort& port : fabric().end_ports()) {
    used += port.lid_count();
    widest = std::max(widest, port.lid_count());
  }
  // No port can have the range that starts at LID 0.
  expect_room(
      about(smallest[SwitchInfoRecord::lid]), used + widest,
      std::min<size_t>(smallest[SwitchInfoRecord::linear_fdb_cap], raw(first_multicast_lid)),
      "unicast LID", "unicast LIDs", "its LinearFDBCap");
}

size_t keys_held_by(const EndPort& host) {
  return std::ranges::count_if(fabric().pkeys(host), [](PKey key) { return is_valid(key); });
}

CHECK(Capacity, PKeys, .id = "fabric.capacity.pkeys", .basis = Basis::advice,
      .scope = Scope::fabric, .statement = "A tenth of each host's P_Key table is free") {
  need_key();
  for (const EndPort& host : fabric().end_ports()) {
    if (!is_host(host.node)) continue;
    expect_room(about(host), keys_held_by(host), host.node[NodeRecord::partition_cap],
                "P_Key entry", "P_Key entries", "its PartitionCap");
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
