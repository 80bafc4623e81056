#include "harness/inventory/lookup/live_lookup.h"

#include <algorithm>
#include <set>
#include <utility>

#include "harness/inventory/capture/capture.h"
#include "harness/inventory/capture/hidden_cables.h"
#include "harness/inventory/capture/partitions.h"
#include "harness/inventory/formats/routes_files.h"

namespace ibconform {

LiveLookup::LiveLookup(Fabric& fabric, NameMap names)
    : GrowingRecord(fabric), names_(std::move(names)) {
  if (const RecordedPort* sm = assembly_.port(fabric.client().local().sm_lid))
    inventory_.sms = {{{sm->guid}}};
}

void LiveLookup::look_closer(Guid node) {
  for (const RecordedPort& port : inventory_.node(node)->ports) {
    if (port.lid != Lid{} && !port.pkeys) read_pkeys(inventory_.at({node, port.number}));
    const bool is_loose = port.number != 0 && port.state == PortState::active && !port.peer;
    if (is_loose && !std::exchange(sought_hidden_cables_, true))
      recover_hidden_cables(fabric_, inventory_, assembly_);
  }
}

void LiveLookup::read_pkeys(RecordedPort& port) try {
  Client& client = fabric_.client();
  if (!client.trusted()) {
    if (port.guid == client.local().gid.guid) port.pkeys = client.local().pkeys;
    return;
  }
  Query<PKeyTableRecord> query = Query<PKeyTableRecord>().where(PKeyTableRecord::lid, port.lid);
  if (port.number == 0) query.where(PKeyTableRecord::port_num, 0);
  const auto reply = client.table(query);
  if (reply.table.empty()) return;
  std::vector<PKey>& keys = port.pkeys.emplace();
  for (const PKeyTableRecord& block : reply.records()) {
    for (size_t index = 0; index < PKeyTableRecord::keys_per_block; ++index)
      keys.push_back(block.key(index));
  }
} catch (const NotInBundle&) {
  add_pkeys();
}

Journey LiveLookup::journey(Terminus from, Terminus to) {
  Journey journey{from, to};
  trace(journey);
  ask_for_path(journey);
  return journey;
}

void LiveLookup::ask_for_path(Journey& journey) try {
  const auto reply = fabric_.client().get(Query<PathRecord>()
                                              .where(PathRecord::slid, journey.from.lid)
                                              .where(PathRecord::dlid, journey.to.lid));
  if (reply.ok()) {
    journey.path = parameters_of(reply.record());
    return;
  }
  const RecordedPort& from = inventory_.at(journey.from.port);
  const RecordedPort& to = inventory_.at(journey.to.port);
  journey.refused = true;
  journey.path_note = why_kept_apart(from, to);
  if (!journey.path_note.empty()) return;
  journey.path_note = "the SA answers " + to_text(reply.status);
  if (is_broken(journey.end)) {
    journey.path_note += ", and the route is broken";
  } else if (!shared_partitions(from, to)) {
    journey.path_note += "; the ports may share no partition, which the SA key would show";
  } else {
    journey.path_note += ", though the ports share a partition; the SM's log may say why";
  }
} catch (const NotInBundle&) {
  // It has the paths that a record has.
  const Inventory record = inventory_of(fabric_, {.routing = false, .probes = true});
  look_up_path(record, journey);
}

// Each turn adds only the switch that the route has come to, with one block of its table.
void LiveLookup::trace(Journey& journey) {
  routing::Parts parts;
  std::set<Guid> added;
  const auto add = [&](const RecordedNode& node) {
    if (!added.insert(node.guid).second) return;
    const size_t first = parts.ends.size();
    add_cabling_of(inventory_, node, parts);
    for (routing::End& end : std::span(parts.ends).subspan(first))
      end.name = shown_name(node, names_);
  };
  const auto add_with_neighbours = [&](const RecordedNode& node) {
    add(node);
    for (const RecordedPort& port : node.ports) {
      if (port.peer) add(*inventory_.node(port.peer->node));
    }
  };
  for (const Terminus* end : {&journey.from, &journey.to})
    add_with_neighbours(*inventory_.node(end->port.node));
  for (;;) {
    follow_route(inventory_, routing::Graph(parts), journey);
    const Lid last = journey.hops.empty() ? inventory_.at(journey.from.port).lid
                                          : *journey.hops.back().entry.lid;
    if (journey.end != routing::RouteEnd::unseen || !assembly_.node(last)->is_switch() ||
        parts.tables.contains(last)) {
      return;
    }
    add_with_neighbours(*assembly_.node(last));
    try {
      parts.tables[last] = forwarding_block(last, journey.to.lid);
    } catch (const RoutesNotRead&) {
      journey.route_note = "--no-routes leaves the forwarding tables unread";
      return;
    } catch (const SwitchNotRouted& refusal) {
      journey.route_note = refusal.what();
      return;
    } catch (const TableRefused& refusal) {
      journey.route_note = refusal.what();
      return;
    }
  }
}

// A table that has only the destination's block.
Bytes LiveLookup::forwarding_block(Lid switch_lid, Lid destination) {
  using Block = LinearForwardingRecord;
  const uint16_t number = raw(destination) / Block::lids_per_block;
  const auto reply = [&] {
    const auto whole = Query<Block>().where(Block::lid, switch_lid);
    try {
      return fabric_.client().table(Query(whole).where(Block::block_num, number));
    } catch (const NotInBundle&) {
      return fabric_.client().table(whole);
    }
  }();
  if (!reply.ok() && reply.status != Status::no_records) throw TableRefused(reply);
  Bytes table(raw(destination) + 1, routing::no_route);
  for (const Block& block : reply.records()) {
    if (block[Block::lid] == switch_lid && block[Block::block_num] == number)
      table.back() = block.port(raw(destination) % Block::lids_per_block);
  }
  return table;
}

}  // namespace ibconform
