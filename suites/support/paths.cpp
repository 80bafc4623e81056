#include "suites/support/paths.h"

#include <set>

#include "harness/base/text.h"
#include "harness/fabric/live_routes.h"
#include "harness/wire/link.h"
#include "suites/support/lab.h"

namespace ibconform {

PathQuery between(const EndPort& source, const EndPort& destination) {
  return PathQuery()
      .where(PathRecord::sgid, source.gid())
      .where(PathRecord::dgid, destination.gid());
}

PathQuery between_base_lids(const EndPort& source, const EndPort& destination) {
  return between(source, destination)
      .where(PathRecord::slid, source.lid())
      .where(PathRecord::dlid, destination.lid());
}

PathQuery same_ends_as(const PathRecord& path) {
  return naming(path, {&PathRecord::sgid, &PathRecord::dgid, &PathRecord::slid, &PathRecord::dlid});
}

PathQuery with_selector(PathQuery query, Selector selector, Mtu mtu) {
  return query.where(PathRecord::mtu_selector, selector).where(PathRecord::mtu, mtu);
}

PathQuery with_selector(PathQuery query, Selector selector, Rate rate) {
  return query.where(PathRecord::rate_selector, selector).where(PathRecord::rate, rate);
}

PathQuery with_selector(PathQuery query, Selector selector, uint8_t lifetime) {
  return query.where(PathRecord::lifetime_selector, selector).where(PathRecord::lifetime, lifetime);
}

Query<MultiPathRecord> as_multipath(const PathQuery& conditions) {
  using M = MultiPathRecord;
  const Request request = conditions.request(Method::get_table);
  Query<M> query;
  for (const Field* field : PathRecord::layout.fields) {
    const Field* twin = M::layout.find(field->name);
    if (twin && request.names(*field))
      query.AnyQuery::where(*twin, field->value_in(request.payload));
  }
  if (request.names(PathRecord::service_id)) {
    const uint64_t id = conditions.record()[PathRecord::service_id];
    query.where(M::service_id_high, id >> 56).where(M::service_id_low, id & (bit(56) - 1));
  }
  return query;
}

AnyReply first_of_multipath(Gid source, Gid destination, const PathQuery& conditions) {
  return sa().exchange(
      multipath_request(as_multipath(conditions).where(MultiPathRecord::numb_path, 1), {&source, 1},
                        {&destination, 1}));
}

std::vector<const EndPort*> peers(size_t most) {
  const std::set<Lid>& reached = per_tables().get([] {
    std::set<Lid> lids;
    for (const PathRecord& path : fabric().paths_from_here()) lids.insert(path[PathRecord::dlid]);
    return lids;
  });

  std::vector<const EndPort*> found;
  for (const bool hosts : {true, false}) {
    for (const EndPort* port : sampled_ports()) {
      const auto lid = reached.lower_bound(port->lid());
      if (found.size() < most && port != &fabric().self() && is_host(port->node) == hosts &&
          lid != reached.end() && *lid < port->lid() + port->lid_count()) {
        found.push_back(port);
      }
    }
  }
  return need(std::move(found), "another port that this one has a path to");
}

PathRecord path_to(const EndPort& peer) {
  return accepted(sa().get(between(fabric().self(), peer))).record();
}

PathRecord path_with_an_sl() {
  const EndPort& self = fabric().self();
  size_t tried = 0;
  for (const EndPort* peer : peers(16)) {
    for (const PKey key : fabric().pkeys(self)) {
      // The SM logs an error for each key that the ends do not share.
      if (!sa().trusted() || !any_can_talk(std::array{key}, fabric().pkeys(*peer)) ||
          ++tried > 32) {
        continue;
      }
      const auto reply = sa().get(between(self, *peer).where(PathRecord::pkey, key));
      if (reply.record()[PathRecord::sl] != 0) return reply.record();
    }
  }
  return path_to(*peers(1)[0]);
}

std::vector<PathRecord> known_paths() {
  const auto from_here = fabric().paths_from_here();
  std::vector<PathRecord> paths(from_here.begin(), from_here.end());

  const auto ports = peers(12);
  std::vector<Request> requests;
  for (size_t i = 0; i < ports.size(); ++i) {
    for (const EndPort* destination : {&fabric().self(), ports[(i + 1) % ports.size()]}) {
      requests.push_back(between(*ports[i], *destination).request(Method::get));
    }
  }
  for (const AnyReply& reply : sa().exchange_all(requests)) {
    if (!reply.table.empty()) paths.push_back(PathRecord::from(reply.table[0]));
  }
  std::erase_if(paths, [](const PathRecord& path) {
    return !fabric().find(path[PathRecord::slid]) || !fabric().find(path[PathRecord::dlid]);
  });
  return paths;
}

const EndPort& source_of(const PathRecord& known_path) {
  return *fabric().find(known_path[PathRecord::slid]);
}

const EndPort& destination_of(const PathRecord& known_path) {
  return *fabric().find(known_path[PathRecord::dlid]);
}

bool has_no_mtu(const EndPort& port) { return port.is_switch() && port.mtu() == Mtu{}; }

bool has_an_end_without_mtu(const PathRecord& known_path) {
  return has_no_mtu(source_of(known_path)) || has_no_mtu(destination_of(known_path));
}

// Locally administered, so that no maker has given it to a port.
Gid unused_gid() { return {fabric().self().gid().prefix, Guid{0x02ff'ffff'ffff'fffe}}; }

Lid unused_lid() {
  Lid lid = static_cast<Lid>(raw(first_multicast_lid) - 1);
  while (fabric().find(lid) || fabric().virtual_ports().own_lids().contains(lid))
    lid = static_cast<Lid>(raw(lid) - 1);
  return lid;
}

bool has_router() {
  return std::ranges::any_of(fabric().end_ports(), [](const EndPort& port) {
    return port.node[NodeRecord::node_type] == NodeType::router;
  });
}

const routing::Graph& known_routes() {
  try {
    return per_tables().get([] {
      return routing::Graph(sa().reads_routes() ? forwarding_of(fabric()) : cabling_of(fabric()));
    });
  } catch (const TableRefused& refusal) {
    if (refusal.status != Status::unsupported) throw;
    skip("needs an SA that serves " + refusal.request.text, Lack::subject);
  }
}

const routing::Graph& current_routes() {
  if (!sa().reads_routes()) throw RoutesNotRead();
  return known_routes();
}

std::optional<Capacity> capacity_of(const Route& route) {
  if (!route.arrived() || route.ports.empty()) return std::nullopt;
  Capacity capacity{Mtu::bytes_4096, Mtu::bytes_4096};
  // A plane carries only its part of a path's rate.
  bool coded = known_routes().plane_count() == 1;
  for (const PortId& hop : route.ports) {
    const PortInfoRecord* port = fabric().port(hop.lid, hop.port);
    const EndPort* owner = fabric().find(hop.lid);
    if (!port || !owner) return std::nullopt;

    capacity.mtu = std::min(capacity.mtu, (*port)[PortInfoRecord::mtu_cap]);
    if (&hop != &route.ports.front()) {
      capacity.mtu_past_first_port =
          std::min(capacity.mtu_past_first_port, (*port)[PortInfoRecord::mtu_cap]);
    }
    const Speed speed = active_speed(*port, owner->info);
    capacity.ndr |= speed >= Speed::ndr;
    const auto rate = rate_of((*port)[PortInfoRecord::link_width_active], speed);
    coded &= rate.has_value();
    if (rate) capacity.rates.push_back(*rate);
  }
  if (!coded) capacity.rates.clear();
  std::sort(capacity.rates.begin(), capacity.rates.end());
  return capacity;
}

std::optional<bool> may_talk(const EndPort& a, const EndPort& b) {
  const EndPort* self = &fabric().self();
  // The SA shows only ports that share a partition with this one.
  if (&a != &b && (&a == self || &b == self)) return true;
  if (&a != self && !sa().trusted()) return std::nullopt;
  if (&a != &b) return fabric().share(a, b);
  return std::ranges::any_of(fabric().pkeys(a), [](PKey key) { return can_talk(key, key); });
}

std::vector<std::pair<const EndPort*, const EndPort*>> pairs_that_cannot_talk() {
  need_key();
  // Two ports for each P_Key table, because limited members with the same table cannot talk.
  std::map<std::vector<PKey>, int> tables;
  std::vector<const EndPort*> ports;
  for (const EndPort& port : fabric().end_ports()) {
    if (ports.size() < 64 && ++tables[fabric().pkeys(port)] <= 2) ports.push_back(&port);
  }
  std::vector<std::pair<const EndPort*, const EndPort*>> pairs;
  for (const EndPort* a : ports) {
    for (const EndPort* b : ports) {
      if (a != b && pairs.size() < 6 && !may_talk(*a, *b).value()) pairs.emplace_back(a, b);
    }
  }
  return need_visible(std::move(pairs),
                      "two visible ports that share no partition with each other");
}

bool qos_is_on() { return (sa_capabilities2() & sa_capability2::qos) != 0; }

bool chooses_levels(const std::string& engine) {
  static const std::set<std::string> engines{"dfsssp", "lash", "nue", "torus-2QoS"};
  return engines.contains(engine);
}

bool engine_may_choose_levels() {
  const auto engine = engine_by_lab();
  return !engine || chooses_levels(*engine);
}

bool sl_varies(const PathRecord& path) {
  if (!engine_may_choose_levels()) return false;
  PathQuery again = same_ends_as(path);
  // A path for raw packets has P_Key 0, by which none can be asked for.
  if (is_valid(path[PathRecord::pkey])) again.like(PathRecord::pkey, path);
  // A draw from two SLs gives the same one this often once in ten million times.
  for (int draw = 0; draw < 24; ++draw) {
    const auto reply = sa().get(again);
    if (reply.ok() && reply.record()[PathRecord::sl] != path[PathRecord::sl]) return true;
  }
  return false;
}

Subject ends_of(const PathRecord& path) {
  return "from " + fabric().label(path[PathRecord::slid]) + " to " +
         fabric().label(path[PathRecord::dlid]);
}

AboutPath::AboutPath(const PathRecord& path)
    : About(about(ends_of(path))), alone_(same_ends_as(path).request(Method::get)) {
  in(alone_);
}

void expect_no_path(const AnyReply& reply, Status usual) {
  if (reply.table.empty()) {
    about().in(reply).advisory().expect(
        reply.status == usual, words("{} instead of {}", reply.status, usual), usual, reply.status);
  } else {
    about(ends_of(PathRecord::from(reply.table[0])))
        .in(reply)
        .fail("a path that should not exist", "no path", count_of(reply.table.size(), "path"));
  }
}

void expect_path(const AnyReply& reply, const PathRecord& path, FieldList ignored) {
  ignored.push_back(&PathRecord::preference);
  if (!reply.table.empty() && !reply.request.names(PathRecord::sl) &&
      !PathRecord::sl.equal_in(reply.table[0], path.bytes) && sl_varies(path)) {
    ignored.push_back(&PathRecord::sl);
  }
  expect_records(reply, table_of(path), ignored);
}

}  // namespace ibconform
