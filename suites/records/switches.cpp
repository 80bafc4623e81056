// SwitchInfoRecords and the forwarding tables, against the nodes, links and groups.
#include "harness/runner/check.h"
#include "suites/support/groups.h"

namespace ibconform {
namespace {

using Switch = SwitchInfoRecord;

constexpr unsigned ports_per_position = 16;

std::span<const Switch> all_switches() {
  return need_visible(fabric().all<Switch>(), "a switch that this port can see");
}

const EndPort* switch_at(Lid lid) {
  const EndPort* port = fabric().find(lid);
  return port && port->is_switch() && port->lid() == lid ? port : nullptr;
}

CHECK(Switches, Nodes, .id = "switch.nodes",
      .statement = "The switches among the NodeRecords are those that have a SwitchInfoRecord") {
  std::set<Lid> listed;
  for (const Switch& info : fabric().all<Switch>()) {
    listed.insert(info[Switch::lid]);
    about(info).expect_field(Switch::lid, switch_at(info[Switch::lid]) != nullptr,
                             "a switch's LID");
  }
  for (const EndPort& port : fabric().end_ports()) {
    about(port.lid())
        .in(Switch::layout)
        .expect(!port.is_switch() || listed.contains(port.lid()), "no SwitchInfoRecord", "a record",
                "none");
  }
}

Lid highest_lid_in_use() {
  const EndPort& last = fabric().end_ports().back();
  Lid highest = last.lid() + (last.lid_count() - 1);
  for (const auto& [lid, has_path] : fabric().virtual_ports().own_lids()) {
    if (has_path) highest = std::max(highest, lid);
  }
  return highest;
}

CHECK(Switches, Fields, .id = "switch.fields",
      .statement = "The top of each forwarding table covers the LIDs in use and fits the switch") {
  const auto switches = all_switches();
  const Lid highest = highest_lid_in_use();
  const uint64_t first = raw(first_multicast_lid);
  for (const Switch& info : switches) {
    const About it = about(info);
    const uint64_t top = raw(info[Switch::multicast_fdb_top]);
    it.expect_field(Switch::linear_fdb_cap, Le(first), "within the unicast LIDs");
    it.expect_field(Switch::linear_fdb_top, Lt(Lid{info[Switch::linear_fdb_cap]}),
                    "below LinearFDBCap");
    it.expect_field(Switch::linear_fdb_top, Ge(highest), "at or above every LID in use");
    it.expect_field(Switch::multicast_fdb_top,
                    top == 0 || (top + 1 >= first && top < first + info[Switch::multicast_fdb_cap]),
                    "unset or within MulticastFDBCap");
  }
}

CHECK(LinearForwarding, Blocks, .id = "lft.blocks",
      .statement =
          "Each switch has the LFT blocks up to its LinearFDBTop, and nothing else has any") {
  std::map<Lid, size_t> wanted;
  std::map<Lid, size_t> found;
  for (const Switch& info : all_switches()) {
    wanted[info[Switch::lid]] = raw(info[Switch::linear_fdb_top]) / Lft::lids_per_block + 1;
  }
  for (const Lft& block : fabric().all<Lft>()) {
    const auto count = wanted.find(block[Lft::lid]);
    const About it = about(block);
    if (it.expect_field(Lft::lid, count != wanted.end(), "a switch's LID") &&
        it.expect_field(Lft::block_num, Lt(count->second), "within LinearFDBTop")) {
      ++found[count->first];
    }
  }
  warn_of_unread_switches();
  for (const auto& [lid, count] : wanted) {
    if (fabric().unread_switches().contains(lid)) continue;
    about(lid).in(Lft::layout).expect_that(found[lid], Ge(count), "blocks missing");
  }
}

// Only the first wrong entry of a block is reported.
bool expect_real_ports(const Lft& block, const EndPort& owner, Lid top) {
  const unsigned ports = owner.node[NodeRecord::num_ports];
  const uint64_t own = raw(owner.lid());
  const uint64_t own_count = owner.lid_count();
  const uint64_t first = uint64_t{block[Lft::block_num]} * Lft::lids_per_block;
  const About it = about(owner).in(Lft::layout);
  for (uint64_t lid = std::max<uint64_t>(first, 1);
       lid < first + Lft::lids_per_block && lid <= raw(top); ++lid) {
    const uint8_t port = block.port(lid - first);
    const bool is_own = lid - own < own_count;
    if (is_own ? port == 0 : port != 0 && (port <= ports || port == Lft::no_route)) continue;
    return it.fail(is_own ? "a switch does not take its own LID" : "a LID goes to no real port",
                   words(is_own ? "LID {} to port 0" : "LID {} to a port from 1 to {}", lid, ports),
                   words("port {}", port));
  }
  return true;
}

CHECK(LinearForwarding, Ports, .id = "lft.ports",
      .statement = "A switch forwards its own LID to port 0, and others to ports that it has") {
  std::map<Lid, Lid> tops;
  for (const Switch& info : all_switches()) tops[info[Switch::lid]] = info[Switch::linear_fdb_top];
  for (const Lft& block : fabric().all<Lft>()) {
    const EndPort* owner = switch_at(block[Lft::lid]);
    if (owner && expect_real_ports(block, *owner, tops[owner->lid()])) held();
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

unsigned positions_of(const EndPort& owner) {
  return owner.node[NodeRecord::num_ports] / ports_per_position + 1;
}

CHECK(MulticastForwarding, Owner, .id = "mft.owner",
      .statement = "Each MFTRecord carries the LID of a switch") {
  const Table& tested = need(tested_records(Mft::layout), "a multicast group with two members");
  for (const Mft& block : tested.as<Mft>()) {
    const EndPort* owner = fabric().find(block[Mft::lid]);
    // A partition may hide the switch.
    about(block).expect_field(Mft::lid, owner ? owner->is_switch() : !sees_every_port(),
                              "a switch's LID");
  }
}

CHECK(MulticastForwarding, Blocks, .id = "mft.blocks", .basis = Basis::convention,
      .statement = "A switch's MFT has every position that its ports need, for each block in use") {
  const Table& tested = need(tested_records(Mft::layout), "a multicast group with two members");
  std::map<Lid, std::pair<unsigned, unsigned>> blocks_and_records;
  for (const Mft& block : tested.as<Mft>()) {
    const EndPort* owner = switch_at(block[Mft::lid]);
    about(block).expect_field(Mft::lid, owner != nullptr, "a switch's LID");
    if (!owner) continue;
    about(block).expect_field(Mft::position, Lt(positions_of(*owner)), "one that the switch has");
    auto& [blocks, records] = blocks_and_records[owner->lid()];
    blocks = std::max(blocks, block[Mft::block_num] + 1U);
    ++records;
  }
  for (const auto& [lid, counts] : blocks_and_records) {
    about(lid)
        .in(Mft::layout)
        .expect_that(counts.second, Ge(counts.first * positions_of(*switch_at(lid))),
                     "records missing");
  }
}

bool may_have_link(const EndPort& owner, unsigned number) {
  const PortInfoRecord* port = fabric().port(owner.lid(), number);
  return number <= owner.node[NodeRecord::num_ports] &&
         (!port || (*port)[PortInfoRecord::port_state] != PortState::down);
}

// Known only where the link leads to a switch whose table was read.
bool is_one_way(const Trees& trees, const LinkRecord* link, Lid mlid) {
  if (!link || !switch_at((*link)[LinkRecord::to_lid]) || !is_read_whole(Mft::layout)) return false;
  const auto back = trees.find({(*link)[LinkRecord::to_lid], mlid});
  return back == trees.end() || !back->second.contains((*link)[LinkRecord::to_port]);
}

CHECK(MulticastForwarding, Tree, .id = "mft.tree", .basis = Basis::convention,
      .statement = "An MLID leaves by live ports only, and crosses a link in both directions") {
  const Trees trees =
      need(trees_of(tested_records(Mft::layout)), "a multicast group with two members");
  for (const auto& [where, ports] : trees) {
    const auto [lid, mlid] = where;
    const EndPort* owner = switch_at(lid);
    const About it = about(lid).in(Mft::layout);
    for (const unsigned number : ports) {
      if (!owner || number == 0) continue;
      const auto entry = words("MLID {} to port {}", mlid, number);
      if (it.expect(may_have_link(*owner, number), "an MLID goes to a port without a link",
                    "ports with a link", entry)) {
        it.expect(!is_one_way(trees, fabric().link_from(lid, number), mlid),
                  "an MLID crosses a link one way only", "the far switch to send it back", entry);
      }
    }
  }
}

bool is_full(const Member& member) { return member[Member::join_state] & join_state::full; }

// Groups that come and go race with the tables; an IPoIB broadcast group stays.
std::vector<Member> members_of_a_broadcast_group() {
  need_key();
  // The default partition's group, which has the widest tree, usually has the first MLID.
  std::vector<Member> groups = existing_groups();
  std::ranges::sort(groups, {}, [](const Member& group) { return group[Member::mlid]; });
  for (const Member& group : groups) {
    auto members = sa().table(Query<Member>().like(Member::mgid, group)).records();
    if (std::ranges::count_if(members, is_full) > 1) return members;
  }
  skip("needs an IPoIB broadcast group with two members", Lack::subject);
}

// No switch sends the members' MLID to its own port 0, unless it is among them.
void expect_no_eavesdropper(std::span<const Member> members) {
  const Lid mlid = members.front()[Member::mlid];
  for (const auto& [where, ports] : trees_of(tested_records(Mft::layout))) {
    const EndPort* owner = switch_at(where.first);
    if (where.second != mlid || !ports.contains(0) || !owner) continue;
    const auto is_owner = [&](const Member& member) {
      return member[Member::port_gid].guid == owner->guid();
    };
    if (std::ranges::any_of(members, is_owner)) continue;
    about(owner)
        .in(Mft::layout)
        .fail("a switch takes in a group that it is not a member of",
              words("MLID {} not to port 0", mlid), "to port 0");
  }
}

struct Attachment {
  const EndPort* port;
  Lid mlid;
  PortId switch_port;
};

// A few of the full members that are cabled to a switch.
std::vector<Attachment> attachments_of(std::span<const Member> members) {
  std::vector<Attachment> found;
  for (const Member& member : members) {
    const EndPort* port = fabric().find(member[Member::port_gid].guid);
    const LinkRecord* link = port ? link_of(*port) : nullptr;
    if (!is_full(member) || !link || !switch_at(far_end(*link).lid)) continue;
    found.push_back({port, member[Member::mlid], far_end(*link)});
    if (found.size() == 8 && !run_options().exhaustive) break;
  }
  return found;
}

CHECK(
    MulticastForwarding, Members, .id = "mft.members", .basis = Basis::convention,
    .statement = "The switch next to a member of a broadcast group sends the group's MLID to it") {
  const auto members = members_of_a_broadcast_group();
  expect_no_eavesdropper(members);
  for (const auto& [port, mlid, cable] : need_visible(
           attachments_of(members), "a member of a broadcast group whose link this port can see")) {
    const unsigned index = raw(mlid) - raw(first_multicast_lid);
    const auto reply = sa().get(Query<Mft>()
                                    .where(Mft::lid, cable.lid)
                                    .where(Mft::position, cable.port / ports_per_position)
                                    .where(Mft::block_num, index / Mft::mlids_per_block));
    const uint16_t mask = reply.record().port_mask(index % Mft::mlids_per_block);
    about(port).in(reply).expect(mask & bit(cable.port % ports_per_position),
                                 "a member's port is not in the table",
                                 words("MLID {} to port {}", mlid, cable.port),
                                 reply.ok() ? "not to that port" : to_text(reply.status));
  }
}

}  // namespace
}  // namespace ibconform
