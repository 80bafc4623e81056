#include "harness/inventory/diff/diff.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <ostream>
#include <string>
#include <vector>

#include "harness/inventory/diff/planned_changes.h"
#include "harness/inventory/formats/inventory_file.h"
#include "random_inventory.h"
#include "reports/console/diff_report.h"
#include "reports/json/diff_json.h"

namespace ibconform::diff_test {

using Kind = ChangeKind;
using Names = std::vector<std::string>;

constexpr unsigned seeds = 12;

Names kinds_in(const Diff& diff) {
  Names kinds;
  for (const Change& change : diff.changes) kinds.push_back(to_text(change.kind));
  return kinds;
}

Names kinds_between(const Inventory& before, const Inventory& after) {
  return kinds_in(diff_inventories(before, after, {}));
}

Inventory written_and_read(const Inventory& inventory) {
  return parse_inventory_json({inventory.origin, inventory_json(inventory)});
}

Inventory read_in_another_order(RandomFabric fabric) {
  fabric.shuffle(fabric.inventory.nodes);
  fabric.shuffle(*fabric.inventory.sms);
  fabric.shuffle(*fabric.inventory.groups);
  for (RecordedNode& node : fabric.inventory.nodes) fabric.shuffle(node.ports);
  return written_and_read(fabric.inventory);
}

DiffOptions planning(const std::string& lines) {
  return {.planned = parse_planned_changes({"plan", lines})};
}

RecordedPort& a_host_port(RandomFabric& fabric) { return fabric.port({fabric.other_host(), 1}); }

void replace(RandomFabric& fabric, Guid old) {
  RecordedNode& node = fabric.node(old);
  const Guid guid = fabric.new_guid();
  for (RecordedPort& port : node.ports) {
    if (port.peer) fabric.port(*port.peer).peer->node = guid;
    if (port.guid != Guid{}) port.guid = fabric.new_guid();
  }
  node.guid = node.system_guid = guid;
  fabric.inventory.sort();
}

void move_a_host(RandomFabric& fabric) {
  const PortAddress host{fabric.other_host(), 1};
  const PortAddress to = fabric.free_port(fabric.other_leaf());
  RecordedPort& old_socket = fabric.port(*fabric.port(host).peer);
  RecordedPort& socket = fabric.port(to);
  std::swap(old_socket, socket);
  std::swap(old_socket.number, socket.number);
  fabric.port(host).peer = to;
}

void swap_two_uplinks(RandomFabric& fabric) {
  const Guid leaf = fabric.other_leaf();
  RecordedPort& one = fabric.port({leaf, 1});
  RecordedPort& other = fabric.port({leaf, 2});
  std::swap(fabric.port(*one.peer).peer, fabric.port(*other.peer).peer);
  std::swap(one.peer, other.peer);
}

// The path to the host slows down with its link.
void slow_a_host(RandomFabric& fabric) {
  RecordedPort& port = a_host_port(fabric);
  port.speed = fabric.port(*port.peer).speed = Speed::ddr;
  port.path->rate = *rate_of_gbps(20);
}

void narrow_an_uplink(RandomFabric& fabric) {
  RecordedPort& port = fabric.port({fabric.other_leaf(), 1});
  port.width = fabric.port(*port.peer).width = Width::x1;
}

void reassign_lids(RandomFabric& fabric) {
  for (const Guid host : fabric.hosts)
    fabric.port({host, 1}).lid = fabric.port({host, 1}).lid + 500;
}

struct Edit {
  const char* name;
  Kind kind;
  Kind undoing;  // What the same edit is from the other side.
  void (*make)(RandomFabric&);
};

void PrintTo(const Edit& edit, std::ostream* out) { *out << edit.name; }

const std::vector<Edit> edits = {
    {"HostOff", Kind::node_missing, Kind::node_added, [](auto& f) { f.remove(f.other_host()); }},
    {"LeafOff", Kind::node_missing, Kind::node_added, [](auto& f) { f.remove(f.other_leaf()); }},
    {"HostReplaced", Kind::node_replaced, Kind::node_replaced,
     [](auto& f) { replace(f, f.other_host()); }},
    {"LeafReplaced", Kind::node_replaced, Kind::node_replaced,
     [](auto& f) { replace(f, f.other_leaf()); }},
    {"UplinkPulled", Kind::cable_missing, Kind::cable_added,
     [](auto& f) {
       f.unplug({f.other_leaf(), 1});
     }},
    {"HostMoved", Kind::cable_moved, Kind::cable_moved, move_a_host},
    {"UplinksSwapped", Kind::cable_moved, Kind::cable_moved, swap_two_uplinks},
    {"HostSlower", Kind::link_degraded, Kind::link_improved, slow_a_host},
    {"UplinkNarrower", Kind::link_degraded, Kind::link_improved, narrow_an_uplink},
    {"PortInInit", Kind::port_state, Kind::port_state,
     [](auto& f) { a_host_port(f).state = PortState::init; }},
    {"NewLids", Kind::lids_reassigned, Kind::lids_reassigned, reassign_lids},
    {"NewLmc", Kind::lids_reassigned, Kind::lids_reassigned,
     [](auto& f) { a_host_port(f).lmc = 1; }},
    {"NewPrefix", Kind::subnet_prefix, Kind::subnet_prefix,
     [](auto& f) { ++*f.inventory.subnet_prefix; }},
    {"Renamed", Kind::node_renamed, Kind::node_renamed,
     [](auto& f) { *f.node(f.other_host()).description += "\\x41"; }},
    {"PartitionLeft", Kind::pkey_membership, Kind::pkey_membership,
     [](auto& f) { a_host_port(f).pkeys->pop_back(); }},
    {"MemberLimited", Kind::pkey_membership, Kind::pkey_membership,
     [](auto& f) { a_host_port(f).pkeys->front() = PKey{0x7fff}; }},
    {"PKeysReordered", Kind::pkey_index, Kind::pkey_index,
     [](auto& f) { std::ranges::reverse(*a_host_port(f).pkeys); }},
    {"GroupGone", Kind::group_missing, Kind::group_added,
     [](auto& f) { f.inventory.groups->pop_back(); }},
    {"GroupQKey", Kind::group_changed, Kind::group_changed,
     [](auto& f) { ++f.inventory.groups->front().qkey; }},
    {"PathGone", Kind::path_missing, Kind::path_added,
     [](auto& f) { a_host_port(f).path.reset(); }},
    {"PathSl", Kind::path_changed, Kind::path_changed, [](auto& f) { ++a_host_port(f).path->sl; }},
    {"PathSlowerThanItsLinks", Kind::path_changed, Kind::path_changed,
     [](auto& f) { a_host_port(f).path->rate = *rate_of_gbps(10); }},
    {"SlToVl", Kind::qos_changed, Kind::qos_changed,
     [](auto& f) { a_host_port(f).qos->sl_to_vl = "0,0,0,0"; }},
    {"Failover", Kind::sm_changed, Kind::sm_changed,
     [](auto& f) { std::swap(f.inventory.sms->front().state, f.inventory.sms->back().state); }},
    {"SaCapability", Kind::sa_capabilities, Kind::sa_capabilities,
     [](auto& f) { f.inventory.sa->mask ^= bit(f.below(16)); }},
    {"PortSetting", Kind::setting_changed, Kind::setting_changed,
     [](auto& f) { a_host_port(f).settings.set(PortInfoRecord::hoq_life, 31); }},
    {"SwitchSetting", Kind::setting_changed, Kind::setting_changed,
     [](auto& f) {
       f.node(f.other_leaf()).switch_settings.set(SwitchInfoRecord::life_time_value, 31);
     }},
};

class DiffOfOneEdit : public testing::TestWithParam<Edit> {};

TEST_P(DiffOfOneEdit, IsOneChangeThatCanBeMirroredIgnoredAndPlanned) {
  const Edit& edit = GetParam();
  for (unsigned seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    RandomFabric fabric(seed);
    const Inventory before = fabric.inventory;
    edit.make(fabric);
    const Inventory& after = fabric.inventory;

    const Diff diff = diff_inventories(before, after, {});
    ASSERT_EQ(kinds_in(diff), Names{to_text(edit.kind)});
    ASSERT_EQ(exit_status(diff, true), ExitStatus::findings);
    for (const ChangeItem& item : diff.changes[0].items) ASSERT_NE(item.before, item.after);
    ASSERT_EQ(kinds_between(after, before), Names{to_text(edit.undoing)});

    const Diff ignored = diff_inventories(before, after, {.ignored = {class_of(edit.kind)}});
    ASSERT_EQ(kinds_in(ignored), Names{});
    ASSERT_TRUE(ignored.not_compared.contains(class_of(edit.kind)));

    const Diff planned = diff_inventories(before, after, planning(to_text(edit.kind) + " *"));
    ASSERT_EQ(planned.count(Standing::accepted), 1U);
    ASSERT_EQ(exit_status(planned, true), ExitStatus::clean);
  }
}

TEST_P(DiffOfOneEdit, IsTheSameFromFilesInAnyOrder) {
  for (unsigned seed = 0; seed < 3; ++seed) {
    const RandomFabric before(seed);
    RandomFabric after = before;
    GetParam().make(after);

    const Diff of_files =
        diff_inventories(read_in_another_order(before), read_in_another_order(after), {});
    ASSERT_EQ(diff_json(of_files, false),
              diff_json(diff_inventories(before.inventory, after.inventory, {}), false))
        << seed;
  }
}

INSTANTIATE_TEST_SUITE_P(Each, DiffOfOneEdit, testing::ValuesIn(edits),
                         testing::PrintToStringParamName());

TEST(Diff, OfAFabricWithItselfIsEmpty) {
  for (unsigned seed = 0; seed < edits.size(); ++seed) {
    RandomFabric fabric(seed);
    edits[seed].make(fabric);
    const Diff diff = diff_inventories(fabric.inventory, fabric.inventory, {});
    ASSERT_EQ(kinds_in(diff), Names{}) << seed;
    ASSERT_EQ(exit_status(diff, true), ExitStatus::clean) << seed;
  }
}

TEST(Diff, AnInventorySurvivesWritingAndReadingInAnyOrder) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    const RandomFabric fabric(seed);
    const Inventory read = read_in_another_order(fabric);
    ASSERT_EQ(inventory_json(read), inventory_json(fabric.inventory)) << seed;
    ASSERT_EQ(kinds_between(fabric.inventory, read), Names{}) << seed;
  }
}

TEST(Diff, WhatOneSideDidNotRecordIsNotComparedAndIsSaid) {
  const Inventory whole = RandomFabric(1).inventory;
  Inventory bare{.origin = "bare", .nodes = whole.nodes};
  for (RecordedNode& node : bare.nodes) {
    node = {.guid = node.guid, .type = node.type, .ports = node.ports};
    for (RecordedPort& port : node.ports) port = {.number = port.number, .peer = port.peer};
  }

  for (const Diff& diff : {diff_inventories(whole, bare, {}), diff_inventories(bare, whole, {})}) {
    EXPECT_EQ(kinds_in(diff), Names{});
    using enum ChangeClass;
    for (const ChangeClass unknown : {addresses, names, partitions, groups, paths, qos, sm, sa}) {
      EXPECT_TRUE(diff.not_compared.contains(unknown)) << to_text(unknown);
    }
  }
}

TEST(Diff, ThatComparesNothingCouldNotTest) {
  const Inventory inventory = RandomFabric(1).inventory;
  const std::vector<ChangeClass> all = all_change_classes();
  const Diff diff = diff_inventories(inventory, inventory, {.ignored = {all.begin(), all.end()}});
  EXPECT_EQ(exit_status(diff, false), ExitStatus::could_not_test);
}

TEST(Diff, ARenameIsAFindingOnlyWhenStrict) {
  RandomFabric fabric(1);
  const Inventory before = fabric.inventory;
  fabric.node(fabric.other_host()).description = "renamed";
  const Diff diff = diff_inventories(before, fabric.inventory, {});
  EXPECT_EQ(exit_status(diff, false), ExitStatus::clean);
  EXPECT_EQ(exit_status(diff, true), ExitStatus::findings);
}

TEST(Diff, APlanAcceptsOnlyItsObjectAndSaysWhenItIsUnused) {
  RandomFabric fabric(1);
  const Inventory before = fabric.inventory;
  fabric.remove(fabric.hosts[1]);
  fabric.remove(fabric.hosts[2]);

  const std::string lines = "nodes " + to_text(fabric.hosts[1]) + "\ncabling *";
  const Diff diff = diff_inventories(before, fabric.inventory, planning(lines));

  ASSERT_EQ(diff.changes.size(), 2U);
  for (const Change& change : diff.changes) {
    EXPECT_EQ(change.standing == Standing::accepted, change.items[0].at.node == fabric.hosts[1]);
  }
  EXPECT_EQ(diff.notes, std::vector<Note>{"plan:2: the planned change did not happen: cabling *"});
}

TEST(Diff, HostsMayBeOffButTheirSwitchMayNot) {
  RandomFabric fabric(1);
  const Inventory before = fabric.inventory;
  const auto status = [&] {
    return exit_status(diff_inventories(before, fabric.inventory, {.allow_hosts_off = true}), true);
  };
  fabric.remove(fabric.hosts[1]);
  EXPECT_EQ(status(), ExitStatus::clean);
  fabric.remove(fabric.other_leaf());
  EXPECT_EQ(status(), ExitStatus::findings);
}

TEST(Diff, AHostThatALimitedMemberCannotSeeIsNotMissing) {
  for (const bool shares_a_partition : {false, true}) {
    RandomFabric fabric(1);
    const Guid host = fabric.hosts[1];
    fabric.port({host, 1}).pkeys = {shares_a_partition ? default_pkey : PKey{0x7fff}};
    const Inventory before = fabric.inventory;
    fabric.remove(host);
    fabric.inventory.recorded_by->pkeys = {PKey{0x7fff}};

    EXPECT_EQ(kinds_between(before, fabric.inventory),
              shares_a_partition ? Names{"node_missing"} : Names{});
  }
}

TEST(Diff, AJobsGroupMayComeAndGo) {
  RandomFabric fabric(1);
  fabric.inventory.groups->back().configured = false;
  const Inventory with_job = fabric.inventory;
  fabric.inventory.groups->pop_back();
  EXPECT_EQ(kinds_between(with_job, fabric.inventory), Names{});
  EXPECT_EQ(kinds_between(fabric.inventory, with_job), Names{});
}

}  // namespace ibconform::diff_test
