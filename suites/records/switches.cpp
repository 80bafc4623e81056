// SwitchInfoRecords and the forwarding tables, against the nodes, links and groups.
#include <map>
#include <set>

#include "harness/base/text.h"
#include "harness/runner/check.h"
#include "suites/support/groups.h"
#include "suites/support/record_tables.h"

namespace ibconform {
namespace {

using Info = SwitchInfoRecord;
using Lft = LinearForwardingRecord;
using Mft = MulticastForwardingRecord;

constexpr unsigned ports_per_position = 16;

std::span<const Info> all_switches() {
  const auto switches = fabric().all<Info>();
  if (switches.empty()) skip("needs a switch that this port can see");
  return switches;
}

const EndPort* switch_at(Lid lid) {
  const EndPort* port = fabric().find(lid);
  return port && port->is_switch() && port->lid() == lid ? port : nullptr;
}

void report_switch(const Layout& layout, Lid lid, std::string symptom, std::string expected,
                   std::string actual) {
  report({.symptom = std::move(symptom),
          .request = "GetTable(" + std::string(layout.name) + ')',
          .object = fabric().label(lid),
          .expected = std::move(expected),
          .actual = std::move(actual)});
}

CHECK(Switches, Nodes, .id = "switch.nodes",
      .statement = "The switches among the NodeRecords are those that have a SwitchInfoRecord") {
  std::set<Lid> listed;
  for (const Info& info : fabric().all<Info>()) {
    listed.insert(info[Info::lid]);
    expect_of(Info::layout, info.bytes, switch_at(info[Info::lid]), Info::lid, "a switch's LID");
  }
  for (const EndPort& port : fabric().end_ports()) {
    if (port.is_switch() && !listed.contains(port.lid())) {
      report_switch(Info::layout, port.lid(), "no SwitchInfoRecord", "a record", "none");
    } else {
      held();
    }
  }
}

CHECK(Switches, Fields, .id = "switch.fields",
      .statement = "The top of each forwarding table covers the LIDs in use and fits the switch") {
  const auto switches = all_switches();
  const EndPort& last = fabric().end_ports().back();
  Lid highest = last.lid() + (last.lid_count() - 1);
  for (const auto& [lid, has_path] : fabric().virtual_ports().own_lids()) {
    if (has_path) highest = std::max(highest, lid);
  }
  for (const Info& info : switches) {
    const auto rule = [&](bool holds, const Field& field, std::string_view expected) {
      expect_of(Info::layout, info.bytes, holds, field, expected);
    };
    const Lid top = info[Info::linear_fdb_top];
    const uint64_t multicast_top = raw(info[Info::multicast_fdb_top]);
    const uint64_t first = raw(first_multicast_lid);
    rule(info[Info::linear_fdb_cap] <= first, Info::linear_fdb_cap, "within the unicast LIDs");
    rule(raw(top) < info[Info::linear_fdb_cap], Info::linear_fdb_top, "below LinearFDBCap");
    rule(top >= highest, Info::linear_fdb_top, "at or above every LID in use");
    rule(multicast_top == 0 ||
             (multicast_top + 1 >= first && multicast_top < first + info[Info::multicast_fdb_cap]),
         Info::multicast_fdb_top, "unset or within MulticastFDBCap");
  }
}

CHECK(LinearForwarding, Blocks, .id = "lft.blocks",
      .statement =
          "Each switch has the LFT blocks up to its LinearFDBTop, and nothing else has any") {
  std::map<Lid, size_t> wanted;
  std::map<Lid, size_t> found;
  for (const Info& info : all_switches()) {
    wanted[info[Info::lid]] = raw(info[Info::linear_fdb_top]) / Lft::lids_per_block + 1;
  }
  for (const Lft& block : fabric().all<Lft>()) {
    const auto count = wanted.find(block[Lft::lid]);
    expect_of(Lft::layout, block.bytes, count != wanted.end(), Lft::lid, "a switch's LID");
    if (count != wanted.end() && block[Lft::block_num] < count->second) {
      ++found[count->first];
    } else if (count != wanted.end()) {
      expect_of(Lft::layout, block.bytes, false, Lft::block_num, "within LinearFDBTop");
    }
  }
  warn_of_unread_switches();
  for (const auto& [lid, count] : wanted) {
    if (found[lid] >= count || fabric().unread_switches().contains(lid)) continue;
    report_switch(Lft::layout, lid, "blocks missing", count_of(count, "block"),
                  count_of(found[lid], "block"));
  }
}

void expect_entries(const Lft& block, const EndPort& owner, Lid top) {
  const unsigned ports = owner.node[NodeRecord::num_ports];
  const uint64_t own = raw(owner.lid());
  const uint64_t own_count = owner.lid_count();
  const uint64_t first = uint64_t{block[Lft::block_num]} * Lft::lids_per_block;
  for (uint64_t lid = std::max<uint64_t>(first, 1);
       lid < first + Lft::lids_per_block && lid <= raw(top); ++lid) {
    const uint8_t port = block.port(lid - first);
    const bool is_own = lid - own < own_count;
    if (is_own ? port == 0 : port != 0 && (port <= ports || port == Lft::no_route)) continue;
    report_switch(Lft::layout, owner.lid(),
                  is_own ? "a switch does not take its own LID" : "a LID goes to no real port",
                  "LID " + std::to_string(lid) +
                      (is_own ? " to port 0" : " to a port from 1 to " + std::to_string(ports)),
                  "port " + std::to_string(port));
    return;
  }
  held();
}

CHECK(LinearForwarding, Ports, .id = "lft.ports",
      .statement = "A switch forwards its own LID to port 0, and others to ports that it has") {
  std::map<Lid, Lid> tops;
  for (const Info& info : all_switches()) tops[info[Info::lid]] = info[Info::linear_fdb_top];
  for (const Lft& block : fabric().all<Lft>()) {
    if (const EndPort* owner = switch_at(block[Lft::lid])) {
      expect_entries(block, *owner, tops[owner->lid()]);
    }
  }
}

// The ports out of which each switch sends each MLID.
using Trees = std::map<std::pair<Lid, Lid>, std::set<unsigned>>;

Trees trees_of(const Table& table) {
  Trees trees;
  for (const Mft& block : table.as<Mft>()) {
    for (unsigned i = 0; i < Mft::mlids_per_block; ++i) {
      const Lid mlid = first_multicast_lid + (block[Mft::block_num] * Mft::mlids_per_block + i);
      for (unsigned mask = block.port_mask(i); mask != 0; mask &= mask - 1) {
        trees[{block[Mft::lid], mlid}].insert(block[Mft::position] * ports_per_position +
                                              std::countr_zero(mask));
      }
    }
  }
  return trees;
}

CHECK(MulticastForwarding, Blocks, .id = "mft.blocks", .basis = Basis::convention,
      .statement = "A switch's MFT has every position that its ports need, for each block in use") {
  const Table& tested = tested_records(Mft::layout);
  if (tested.empty()) skip("needs a multicast group with two members");
  std::map<Lid, std::pair<unsigned, unsigned>> blocks_and_records;
  for (const Mft& block : tested.as<Mft>()) {
    const EndPort* owner = switch_at(block[Mft::lid]);
    expect_of(Mft::layout, block.bytes, owner, Mft::lid, "a switch's LID");
    if (!owner) continue;
    expect_of(Mft::layout, block.bytes,
              block[Mft::position] * ports_per_position <= owner->node[NodeRecord::num_ports],
              Mft::position, "one that the switch has");
    auto& [blocks, records] = blocks_and_records[owner->lid()];
    blocks = std::max(blocks, block[Mft::block_num] + 1U);
    ++records;
  }
  for (const auto& [lid, counts] : blocks_and_records) {
    const unsigned positions = switch_at(lid)->node[NodeRecord::num_ports] / ports_per_position + 1;
    if (counts.second >= counts.first * positions) continue;
    report_switch(Mft::layout, lid, "records missing", count_of(counts.first * positions, "record"),
                  count_of(counts.second, "record"));
  }
}

CHECK(MulticastForwarding, Tree, .id = "mft.tree", .basis = Basis::convention,
      .statement = "An MLID leaves by live ports only, and crosses a link in both directions") {
  const Table& tested = tested_records(Mft::layout);
  const Trees trees = trees_of(tested);
  if (trees.empty()) skip("needs a multicast group with two members");
  for (const auto& [where, ports] : trees) {
    const auto [lid, mlid] = where;
    const EndPort* owner = switch_at(lid);
    for (const unsigned number : ports) {
      if (!owner || number == 0) continue;
      const auto wrong = [&, lid = lid, mlid = mlid](const char* symptom, const char* expected) {
        report_switch(Mft::layout, lid, symptom, expected,
                      "MLID " + to_text(mlid) + " to port " + std::to_string(number));
      };
      const PortInfoRecord* port = fabric().port(lid, number);
      if (number > owner->node[NodeRecord::num_ports] ||
          (port && (*port)[PortInfoRecord::port_state] == PortState::down)) {
        wrong("an MLID goes to a port without a link", "ports with a link");
        continue;
      }
      held();
      const LinkRecord* link = fabric().link_from(lid, number);
      if (!link || !switch_at((*link)[LinkRecord::to_lid]) || !is_read_whole(Mft::layout)) continue;
      const auto back = trees.find({(*link)[LinkRecord::to_lid], mlid});
      if (back == trees.end() || !back->second.contains((*link)[LinkRecord::to_port])) {
        wrong("an MLID crosses a link one way only", "the far switch to send it back");
      }
    }
  }
}

bool is_full(const McMemberRecord& member) {
  return member[McMemberRecord::join_state] & join_state::full;
}

// Groups that come and go race with the tables; an IPoIB broadcast group stays.
std::vector<McMemberRecord> members_of_a_broadcast_group() {
  need_key();
  for (const Member& group : existing_groups()) {
    auto members = sa().table(Query<Member>().like(Member::mgid, group)).records();
    if (std::ranges::count_if(members, is_full) > 1) return members;
  }
  skip("needs an IPoIB broadcast group with two members");
}

void expect_only_members_listen(std::span<const McMemberRecord> members) {
  const Lid mlid = members.front()[McMemberRecord::mlid];
  for (const auto& [where, ports] : trees_of(tested_records(Mft::layout))) {
    const EndPort* owner = switch_at(where.first);
    if (where.second != mlid || !ports.contains(0) || !owner) continue;
    const auto is_owner = [&](const McMemberRecord& member) {
      return member[McMemberRecord::port_gid].guid == owner->guid();
    };
    if (std::ranges::any_of(members, is_owner)) continue;
    report_switch(Mft::layout, owner->lid(), "a switch takes in a group that it is not a member of",
                  "MLID " + to_text(mlid) + " not to port 0", "to port 0");
  }
}

CHECK(
    MulticastForwarding, Members, .id = "mft.members", .basis = Basis::convention,
    .statement = "The switch next to a member of a broadcast group sends the group's MLID to it") {
  const size_t most = run_options().exhaustive ? SIZE_MAX : 8;
  size_t checked = 0;
  const auto members = members_of_a_broadcast_group();
  expect_only_members_listen(members);
  for (const McMemberRecord& member : members) {
    const EndPort* port = fabric().find(member[McMemberRecord::port_gid].guid);
    const LinkRecord* link = port ? fabric().link_from(port->lid(), port->number()) : nullptr;
    if (!is_full(member) || !link || !switch_at((*link)[LinkRecord::to_lid])) continue;
    const unsigned index = raw(member[McMemberRecord::mlid]) - raw(first_multicast_lid);
    const unsigned number = (*link)[LinkRecord::to_port];
    const auto reply = sa().get(Query<Mft>()
                                    .where(Mft::lid, (*link)[LinkRecord::to_lid])
                                    .where(Mft::position, number / ports_per_position)
                                    .where(Mft::block_num, index / Mft::mlids_per_block));
    const uint16_t mask = reply.record().port_mask(index % Mft::mlids_per_block);
    expect(mask & bit(number % ports_per_position),
           {.symptom = "a member's port is not in the table",
            .request = reply.request.describe(),
            .object = fabric().label(*port),
            .expected = "MLID " + to_text(member[McMemberRecord::mlid]) + " to port " +
                        std::to_string(number),
            .actual = reply.ok() ? "not to that port" : to_text(reply.status)});
    if (++checked == most) break;
  }
  if (checked == 0) skip("needs a member of a broadcast group whose link this port can see");
}

}  // namespace
}  // namespace ibconform
