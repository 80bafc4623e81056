// What the switches really forward. The SA's records show what the SM meant to send them.
#include "harness/routing/walk.h"
#include "suites/configuration/programmed.h"
#include "suites/support/groups.h"

namespace ibconform {
namespace {

CHECK(Configured, Unicast, .id = "config.forwarding.unicast", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::own_lab},
      .statement = "The switches' own tables are those that the SA lists, and join all hosts") {
  using Block = LinearForwardingRecord;
  const routing::Graph& graph = Programmed::now().routes();
  std::set<Lid> stale;
  for (const Block& block : fabric().all<Block>()) {
    const int at = graph.holder_of(block[Block::lid]);
    if (at == routing::none || at >= graph.switch_count()) continue;
    const Lid top =
        Programmed::now().switch_info(block[Block::lid])[SwitchInfoRecord::linear_fdb_top];
    for (unsigned index = 0; index < Block::lids_per_block; ++index) {
      const auto lid = static_cast<Lid>(block[Block::block_num] * Block::lids_per_block + index);
      if (lid > top || graph.entries(lid)[at] == block.port(index) ||
          !stale.insert(block[Block::lid]).second) {
        continue;
      }
      about(block[Block::lid])
          .in("SMPs to the switch")
          .fail("its table is not the one that the SA lists",
                words("LID {} to port {}", lid, block.port(index)),
                words("to port {}", graph.entries(lid)[at]));
    }
  }
  routing::RoutesTo routes(graph);
  for (const routing::End& host : graph.ends()) {
    for (unsigned offset = 0; host.is_host() && offset < host.lid_count(); ++offset) {
      routes.follow(host.lid + offset);
      const auto cut_off = std::ranges::find_if(routes.order(), [&](int at) {
        return !graph.hosts_on(at).empty() && routes.from(at).end != routing::RouteEnd::arrived;
      });
      about(host.lid)
          .in("SMPs to the switches")
          .expect(cut_off == routes.order().end(), "the switches have no route to it", "",
                  [&] { return "none from " + fabric().label(graph.ends()[*cut_off].lid).text(); });
    }
  }
}

// By MLID, from the first blocks of each switch's table.
std::map<Lid, std::set<PortId>> multicast_exits(unsigned blocks) {
  using Block = MulticastForwardingRecord;
  std::map<Lid, std::set<PortId>> exits;
  for (const WiredPort* port : Programmed::now().end_ports()) {
    const unsigned positions = port->on_switch() ? port->node[NodeRecord::num_ports] / 16 + 1 : 0;
    for (unsigned each = 0; each < positions * blocks; ++each) {
      const unsigned position = each / blocks;
      const unsigned number = each % blocks;
      const Block block =
          Block().set(Block::port_masks,
                      Programmed::now().read(port->id.lid, SmpAttribute::multicast_forwarding_table,
                                             position << 28U | number));
      for (unsigned entry = 0; entry < Block::mlids_per_block * 16; ++entry) {
        if ((block.port_mask(entry / 16) & bit(entry % 16)) == 0) continue;
        exits[first_multicast_lid + (number * Block::mlids_per_block + entry / 16)].insert(
            {port->id.lid, static_cast<uint8_t>(position * 16 + entry % 16)});
      }
    }
  }
  return exits;
}

// The end ports that get a packet from `sender`, once for each copy, and the sender itself.
std::multiset<Lid> receivers_from(const WiredPort& sender, const std::set<PortId>& exits) {
  std::multiset<Lid> receivers{sender.id.lid};
  std::set<PortId> entered;
  for (std::vector<const WiredPort*> open{sender.on_switch() ? &sender : sender.peer};
       !open.empty();) {
    const WiredPort* entry = open.back();
    open.pop_back();
    if (!entry || !entered.insert(entry->id).second) continue;
    if (!entry->on_switch()) receivers.insert(entry->id.lid);
    for (auto at = exits.lower_bound({entry->id.lid, 0});
         at != exits.end() && at->lid == entry->id.lid; ++at) {
      const WiredPort* exit = Programmed::now().find(*at);
      if (!exit || exit == entry) continue;
      if (exit->peer && exit->peer->on_switch()) {
        open.push_back(exit->peer);
      } else {
        receivers.insert(exit->peer ? exit->peer->id.lid : at->lid);
      }
    }
  }
  return receivers;
}

void expect_no_multicast() {
  about_the_sm("SMPs to the switches")
      .expect(multicast_exits(1).empty(), "it routes multicast, which is turned off");
  const auto reply = accepted(sa().get(Query<ClassPortInfo>()));
  about(reply).expect(
      (reply.record()[ClassPortInfo::capability_mask] & sa_capability::multicast) == 0,
      "it advertises multicast, which is turned off");
}

// A switch that has a MulticastFDBTop drops what is above it, unless that is zero.
void expect_tops_above(const std::map<Lid, std::set<PortId>>& exits) {
  constexpr uint32_t has_top = bit(30);
  for (const auto& [mlid, ports] : exits) {
    for (const PortId port : ports) {
      const PortInfoRecord& port0 = Programmed::now().find({port.lid, 0})->info;
      const bool is_used =
          given().is_on("use_mfttop") && (port0[PortInfoRecord::capability_mask] & has_top) != 0;
      About it = about(Programmed::now().switch_info(port.lid)).in("SMPs to the switch");
      if (is_used)
        it.expect_field(SwitchInfoRecord::multicast_fdb_top, Ge(mlid), "up to the highest MLID");
      if (!is_used) it.expect_field(SwitchInfoRecord::multicast_fdb_top, Lid{});
    }
  }
}

CHECK(Configured, Multicast, .id = "config.forwarding.multicast", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::own_lab},
      .statement =
          "The switches' own tables take a group's packets to each member once, and to "
          "no other port") {
  if (given().is_on("disable_multicast")) return expect_no_multicast();
  need_key();
  std::map<Lid, std::vector<const WiredPort*>> senders;
  std::map<Lid, Members<Lid>> members;
  for (const Member& member : sa().table(Query<Member>()).records()) {
    const WiredPort* port = Programmed::now().find(member[Member::port_gid].guid);
    if (!port) continue;
    const bool receives = member[Member::join_state] & (join_state::full | join_state::non_member);
    Members<Lid>& group = members[member[Member::mlid]];
    (receives ? group.must : group.may).insert(port->id.lid);
    senders[member[Member::mlid]].push_back(port);
  }
  const Lid highest = need(senders, "a group with members").rbegin()->first;
  auto exits = multicast_exits(
      (raw(highest) - raw(first_multicast_lid)) / MulticastForwardingRecord::mlids_per_block + 1);
  expect_tops_above(exits);
  for (const auto& [mlid, ports] : senders) {
    for (const WiredPort* sender : {ports.front(), ports.back()}) {
      about()
          .in(fmt::format("SMPs to the switches, for MLID {}", to_text(mlid)))
          .expect_set(receivers_from(*sender, exits[mlid]), members[mlid],
                      {.missing = "a member does not get its group's packets",
                       .extra = "a port gets the packets of a group that it is not in",
                       .repeated = "a member gets its group's packets twice"});
    }
  }
}

}  // namespace
}  // namespace ibconform
