// The switches' multicast tables really carry a group's packets between its members.
#include <utility>

#include "harness/fabric/live_routes.h"
#include "harness/findings/tree_findings.h"
#include "harness/runner/check.h"
#include "harness/runner/patience.h"
#include "suites/support/groups.h"

namespace ibconform {
namespace {

// The SM routes a group some time after it has answered the join.
constexpr Milliseconds routing_time{5000};

// The ports by which the switches send on a packet for one MLID.
std::set<PortId> exits_for(Lid mlid) {
  const size_t index = raw(mlid) - raw(first_multicast_lid);
  const auto reply = sa().table(Query<Mft>().where(Mft::block_num, index / Mft::mlids_per_block));
  need(reply.status != Status::unsupported, "an SA that serves multicast tables");
  require_ok(reply);
  std::set<PortId> exits;
  for (const Mft& record : reply.records()) {
    const unsigned mask = record.port_mask(index % Mft::mlids_per_block);
    for (unsigned place = 0; place < 16; ++place) {
      const auto port = static_cast<uint8_t>(record[Mft::position] * 16 + place);
      if (mask >> place & 1) exits.insert({record[Mft::lid], port});
    }
  }
  return exits;
}

struct Roster {
  std::map<Lid, uint8_t> states;  // Of those that are visible hosts on a visible switch.
  bool all_placed = true;         // A member known by an alias GUID could be behind any port.
};

Roster members_of(Gid mgid) {
  const auto reply = accepted(sa().table(members_query(mgid)));
  Roster members;
  for (const Member& member : reply.records()) {
    const EndPort* port = fabric().find(member[Member::port_gid].guid);
    const LinkRecord* link = port && !port->is_switch() ? link_of(*port) : nullptr;
    const EndPort* leaf = link ? fabric().find((*link)[LinkRecord::to_lid]) : nullptr;
    if (leaf && leaf->is_switch()) members.states[port->lid()] |= member[Member::join_state];
    members.all_placed &= port != nullptr;
  }
  return members;
}

bool receives(uint8_t state) { return (state & (join_state::full | join_state::non_member)) != 0; }

bool shares_its_mlid(const Member& group) {
  return sa().table(any_group().like(Member::mlid, group)).table.size() > 1;
}

// Nothing if fewer than two members receive. Ports that join or leave meanwhile are not judged.
std::optional<std::vector<Finding>> flaws_in_tree(const Member& group) {
  const Roster before = members_of(group[Member::mgid]);
  GroupTree tree{group[Member::mgid], group[Member::mlid], exits_for(group[Member::mlid])};
  Roster ever = members_of(group[Member::mgid]);
  for (const auto& [lid, state] : before.states) {
    if (!ever.states.emplace(lid, state).second && receives(state)) tree.receivers.push_back(lid);
  }
  if (tree.receivers.size() < 2) return std::nullopt;
  if (before.all_placed && ever.all_placed && !shares_its_mlid(group)) {
    tree.members.emplace();
    for (const auto& [lid, state] : ever.states) tree.members->insert(lid);
  }
  return tree_findings(fabric(),
                       per_tables().get([] { return routing::Graph(cabling_of(fabric())); }), tree);
}

// False if there was no tree to judge.
bool expect_tree(const Member& group) {
  Patience& routing = per_run().get([] { return Patience(routing_time); });
  auto flaws = flaws_in_tree(group);
  if (!flaws) return false;
  bool fresh = true;
  routing.poll(world(), [&] {
    if (!std::exchange(fresh, false)) flaws = flaws_in_tree(group);
    return !flaws || flaws->empty();
  });
  if (!flaws) return false;
  held();
  std::ranges::for_each(*flaws, report);
  return true;
}

CHECK(McastForwarding, Broadcast, .id = "mcast.forwarding.broadcast",
      .statement =
          "The switches' tables join a broadcast group's members, and only them, in a tree") {
  need_key();
  bool judged = false;
  for (const Member& group : existing_groups()) judged |= expect_tree(group);
  need_visible(judged, "a broadcast group with two members that this port can see");
}

CHECK(McastForwarding, SecondBlock, .id = "mcast.forwarding.second_block",
      .level = Level::disruptive,
      .statement = "A group past the first 32 MLIDs is routed, and listed in its own block") {
  need_key();
  const Lid wanted = first_multicast_lid + (Mft::mlids_per_block + 1);
  const Member group = join(marked_creation(fresh_mgid()).where(Member::mlid, wanted));
  need(group[Member::mlid] == wanted, "an SA that grants a requested MLID");
  join(membership_of(partners().front()->gid(), group[Member::mgid]));
  need_visible(expect_tree(group), "two hosts on switches that this port can see");

  for (const uint16_t block : {uint16_t{0}, uint16_t{1}}) {
    const auto reply = sa().table(Query<Mft>().where(Mft::block_num, block));
    for (const Mft& record : reply.records())
      about(reply, record).expect_field(Mft::block_num, block);
  }
}

CHECK(McastForwarding, Follows, .id = "mcast.forwarding.follows", .level = Level::disruptive,
      .statement = "The switches' tables follow a group's members as they join and leave") {
  constexpr size_t most_others = 6;
  need_key();
  std::vector<const EndPort*> others = partners();
  others.resize(std::min(others.size(), most_others));
  const Member group = join(marked_creation(fresh_mgid()));
  const Gid mgid = group[Member::mgid];

  for (const EndPort* port : others) join(membership_of(port->gid(), mgid));
  need_visible(expect_tree(group), "two hosts on switches that this port can see");
  require_ok(sa().remove(membership_of(others.back()->gid(), mgid)));
  expect_tree(group);
}

}  // namespace
}  // namespace ibconform
