// GetMulti(MultiPathRecord), against the PathRecords of the same ports.
#include <iterator>

#include "harness/base/text.h"
#include "harness/results/circumstance.h"
#include "harness/runner/check.h"
#include "suites/support/filter_oracle.h"
#include "suites/support/findings.h"
#include "suites/support/own_port.h"
#include "suites/support/paths.h"

namespace ibconform {
namespace {

using P = PathRecord;
using M = MultiPathRecord;
using Gids = std::vector<Gid>;

constexpr uint8_t most_paths = 127;

const EndPort& first_peer() {
  need_capability(sa_capability::multipath, "MultiPathRecord");
  return *peers(1)[0];
}

Request request_for(const EndPort& peer, const Query<M>& query = {}) {
  return multipath_request(query, Gids{fabric().self().gid()}, Gids{peer.gid()});
}

AnyReply get_multi(const Gids& sources, const Gids& destinations, const Query<M>& query = {}) {
  return sa().exchange(multipath_request(query, sources, destinations));
}

// The first path, if it has an SL that a PathRecord query refuses.
std::optional<P> path_with_refused_sl(const AnyReply& reply) {
  if (reply.table.empty()) return std::nullopt;
  const P path = P::from(reply.table[0]);
  const PathQuery with_any_sl = same_ends_as(path).like(P::pkey, path);
  const auto is_granted = [&] { return sa().get(PathQuery(with_any_sl).like(P::sl, path)).ok(); };
  if (is_granted()) return std::nullopt;
  const auto usual = sa().get(with_any_sl);
  if (!usual.ok()) return std::nullopt;
  // An engine that draws SLs grants one that is asked for only when it draws it.
  for (int draws = sl_varies(usual.record()) ? 200 : 0; draws > 0; --draws) {
    if (is_granted()) return std::nullopt;
  }
  return path;
}

// Each gives variations of `query`, whose path is `path`.
using Conditions =
    NamedValue<std::function<std::vector<PathQuery>(const PathQuery& query, const P& path)>>;

template <class Value>
std::vector<PathQuery> each_selector(const PathQuery& query, const std::vector<Value>& values) {
  std::vector<PathQuery> queries = {with_selector(query, Selector::best, values.back())};
  for (const Selector how : {Selector::greater, Selector::less, Selector::exactly}) {
    for (const Value value : values) queries.push_back(with_selector(query, how, value));
  }
  return queries;
}

template <class T>
std::vector<PathQuery> each_value(const PathQuery& query, const FieldOf<P, T>& field,
                                  const std::vector<typename FieldOf<P, T>::Value>& values) {
  std::vector<PathQuery> queries;
  for (const auto value : values) queries.push_back(PathQuery(query).where(field, value));
  return queries;
}

template <class T>
auto each_of(const FieldOf<P, T>& field, const std::vector<typename FieldOf<P, T>::Value>& values) {
  return [&field, values](auto& query, const P&) { return each_value(query, field, values); };
}

// The path's own and its neighbours, an undefined code, and two whose codes are out of order.
std::vector<Rate> rates_around(Rate own) {
  const auto rates = all_rates();
  const auto place = std::ranges::find(rates, own);
  std::vector<Rate> chosen = {Rate{0}, Rate{11}, Rate{10}};
  if (place == rates.end()) return chosen;
  chosen.insert(chosen.end(), std::max(place, rates.begin() + 1) - 1,
                std::min(place, rates.end() - 2) + 2);
  return chosen;
}

// OpenSM logs an error for each pair of LIDs that a P_Key is refused for, and GetMulti cannot name
// LIDs. So keys that should be refused go to the ends that have the fewest.
PathQuery with_few_lids() {
  const EndPort& least = *std::ranges::min(peers(SIZE_MAX), {}, &EndPort::lid_count);
  const bool loopback =
      least.lid_count() < fabric().self().lid_count() && sa().get(between(least, least)).ok();
  return between(loopback ? least : fabric().self(), least).where(P::numb_path, 1);
}

std::vector<PathQuery> each_kind_of_key(const PathQuery& query, const P& path) {
  constexpr size_t most_own_keys = 3;
  std::vector<PKey> granted = {path[P::pkey]};
  std::vector<PKey> refused = {PKey{}, PKey{0x8000}, foreign_pkey()};
  size_t tried = 0;
  for (const PKey key : own_pkeys()) {
    if (key == path[P::pkey] || ++tried >= most_own_keys) continue;
    (sa().get(same_ends_as(path).where(P::pkey, key)).ok() ? granted : refused).push_back(key);
  }
  std::vector<PathQuery> queries = each_value(query, P::pkey, granted);
  std::ranges::copy(each_value(with_few_lids(), P::pkey, refused), std::back_inserter(queries));
  return queries;
}

std::vector<Conditions> all_conditions() {
  using Q = const PathQuery&;
  return {
      {"none", [](Q query, const P&) { return std::vector{query}; }},
      {"mtu",
       [](Q query, const P&) {
         std::vector<Mtu> mtus = {Mtu{0}, Mtu{6}};
         mtus.insert(mtus.end(), all_mtus.begin(), all_mtus.end());
         return each_selector(query, mtus);
       }},
      {"rate",
       [](Q query, const P& path) { return each_selector(query, rates_around(path[P::rate])); }},
      {"lifetime",
       [](Q query, const P& path) {
         const uint8_t own = path[P::lifetime];
         return each_selector<uint8_t>(
             query, {0, static_cast<uint8_t>(own - 1), own, static_cast<uint8_t>(own + 1)});
       }},
      {"pkey", each_kind_of_key},
      {"reversible", each_of(P::reversible, {false, true})},
      {"raw_traffic", each_of(P::raw_traffic, {false, true})},
      {"service_id", each_of(P::service_id, {0x0106'1234})},
      {"qos_class", each_of(P::qos_class, {0, 1})},
      {"numb_path", each_of(P::numb_path, {0, 1, 2, 3})},
  };
}

// A path without a way back tells more than the others, so its far end is taken if there is one.
const EndPort& most_telling_peer() {
  const EndPort& first = first_peer();
  for (const P& path : fabric().paths_from_here()) {
    const EndPort* peer = path[P::reversible] ? nullptr : fabric().find(path[P::dgid].guid);
    if (peer != nullptr && peer != &fabric().self()) return *peer;
  }
  return first;
}

SUITE(MultiPathConditions, all_conditions());

CHECK_P(MultiPathConditions, Agrees, .id = "multipath.agrees",
        .statement = "For one pair, GetMulti gives what GetTable(PathRecord) gives, SL aside") {
  const bool is_about_way_back = std::string_view(param.name) == "reversible";
  const EndPort& peer = is_about_way_back ? most_telling_peer() : first_peer();
  // A few pairs of LIDs show as much as all of them.
  const PathQuery base = between(fabric().self(), peer).where(P::numb_path, 8);
  for (const PathQuery& query : param.value(base, path_to(peer))) {
    const auto expected = sa().table(query);
    const P ends = query.record();
    const AnyReply reply = get_multi({ends[P::sgid]}, {ends[P::dgid]}, as_multipath(query));
    if (expected.ok()) {
      expect_records(reply, expected.table, {&P::sl});
    } else {
      expect_status(reply, expected.status);
    }
  }
}

CHECK(MultiPath, Unmasked, .id = "multipath.unmasked", .basis = Basis::convention,
      .statement = "A selector alone, a value alone and a field that is not masked are ignored") {
  const EndPort& peer = first_peer();
  const auto plain = Query<M>().where(M::numb_path, 1);
  const AnyReply expected = accepted(sa().exchange(request_for(peer, plain)));
  const auto impossible = Query(plain)
                              .unmasked(M::raw_traffic, true)
                              .unmasked(M::mtu_selector, Selector::greater)
                              .unmasked(M::mtu, all_mtus.back())
                              .unmasked(M::rate_selector, Selector::less)
                              .unmasked(M::rate, all_rates().front())
                              .unmasked(M::lifetime_selector, Selector::greater)
                              .unmasked(M::lifetime, 63);
  for (const uint64_t mask :
       {M::mtu_selector.mask | M::rate_selector.mask | M::lifetime_selector.mask,
        M::mtu.mask | M::rate.mask | M::lifetime.mask}) {
    Request request = request_for(peer, impossible);
    request.mask |= mask;
    expect_records(sa().exchange(request), expected.table, {&P::sl});
  }
}

// With a few SLs, with none, and with neither an SL nor the path's P_Key.
std::vector<PathQuery> queries_for_sl(const EndPort& peer, const P& path) {
  const PathQuery base = between(fabric().self(), peer).where(P::numb_path, 1).like(P::pkey, path);
  std::vector<PathQuery> queries = each_value(base, P::sl, {0, 1, 7});
  queries.insert(queries.end(), {base, PathQuery(base).without(P::pkey)});
  return queries;
}

// A QoS policy binds GetMulti too, so an SL that it grants on request is refused by the engine.
bool is_refused_by_engine(const EndPort& peer, const P& given) {
  const Query<M> query =
      Query<M>().where(M::numb_path, 1).where(M::pkey, given[P::pkey]).where(M::sl, given[P::sl]);
  const AnyReply reply = sa().exchange(request_for(peer, query));
  return engine_may_choose_levels() && !reply.table.empty() &&
         P::sl.equal_in(reply.table[0], given.bytes);
}

// Where SLs are drawn, the draw also decides which pair of LIDs is the first to suit a query.
bool have_same_lids_and_sl(const Table& one, const Table& other) {
  if (one.empty() || other.empty()) return one.empty() == other.empty();
  return P::slid.equal_in(one[0], other[0]) && P::dlid.equal_in(one[0], other[0]) &&
         P::sl.equal_in(one[0], other[0]);
}

CHECK(MultiPath, Sl, .id = "multipath.sl",
      .statement = "GetMulti gives the SL that GetTable(PathRecord) gives, asked for or not") {
  first_peer();
  const P path = path_with_an_sl();
  const EndPort* peer =
      need(fabric().find(path[P::dgid].guid), "a PathRecord that names its destination");
  for (const PathQuery& query : queries_for_sl(*peer, path)) {
    const AnyReply reply = sa().exchange(request_for(*peer, as_multipath(query)));
    if (const auto given = path_with_refused_sl(reply)) {
      about(ends_of(*given))
          .in(reply)
          .where(Circumstance::engine_chooses_sl, is_refused_by_engine(*peer, *given))
          .fail("an SL that PathRecord refuses for the pair",
                "an SL that the routing engine allows", words("SL {}", (*given)[P::sl]));
      continue;
    }
    const auto single = accepted(sa().table(query));
    if (have_same_lids_and_sl(reply.table, single.table) || !sl_varies(path)) {
      expect_records(reply, single.table, {&P::reversible});
    } else if (!query.request(Method::get).names(P::sl) && expect_status(reply, Status::ok)) {
      about(peer).in(reply).expect(!reply.table.empty(), "no records", "a path", "none");
    }
  }
}

// Never two of each, which asks for path migration, nor more pairs of LIDs than a reply may hold.
std::pair<Gids, Gids> several_ends() {
  first_peer();
  Gids sources = {fabric().self().gid()};
  Gids destinations;
  size_t source_lids = fabric().self().lid_count();
  size_t destination_lids = 0;
  for (const EndPort* peer : peers(5)) {
    const bool source = sources.size() < destinations.size() - (destinations.empty() ? 0 : 1);
    (source ? source_lids : destination_lids) += peer->lid_count();
    if (source_lids * destination_lids > most_paths) break;
    (source ? sources : destinations).push_back(peer->gid());
  }
  need(destinations.size() >= 2, "two other ports, and an LMC of 2 at most");
  return {sources, destinations};
}

Table paths_between(const Gids& sources, const Gids& destinations) {
  Table paths(P::layout);
  for (const Gid source : sources) {
    for (const Gid destination : destinations) {
      PathQuery pair = PathQuery().where(P::sgid, source).where(P::dgid, destination);
      paths.append(accepted(sa().table(pair.where(P::numb_path, most_paths))).table);
    }
  }
  return paths;
}

CHECK(MultiPath, Several, .id = "multipath.several",
      .statement = "GetMulti joins each source to each destination, up to NumbPath in all") {
  const auto [sources, destinations] = several_ends();
  const Table all = paths_between(sources, destinations);
  for (const size_t limit : {size_t{most_paths}, size_t{3}, size_t{1}}) {
    const auto query = Query<M>().where(M::numb_path, limit);
    const AnyReply reply = get_multi(sources, destinations, query);
    const std::multiset<Bytes> given = identities(reply.table);
    const auto is_given = [&](ByteView path) {
      return given.contains(P::layout.identity_of(path));
    };
    // Their SL is left to multipath.sl.
    expect_records(reply, only(all, is_given), {&P::sl});
    const size_t count = std::min(limit, all.size());
    about().in(reply).expect_that(reply.table.size(), Le(count), "more paths than NumbPath");
    about().in(reply).expect_that(reply.table.size(), Ge(count), "too few paths");
  }
}

CHECK(MultiPath, Partition, .id = "multipath.partition.ends",
      .statement = "GetMulti gives no path between ports that share no partition") {
  first_peer();
  for (const auto& [a, b] : pairs_that_cannot_talk()) {
    expect_no_path(get_multi({a->gid()}, {b->gid()}), Status::ok);
  }
}

// GetMulti takes only GIDs. An adapter's ports mostly have GUIDs in a row, so the GUID next to that
// of a visible port may be a hidden one.
Gids gids_of_unseen_siblings() {
  Gids gids;
  for (const EndPort& port : fabric().end_ports()) {
    if (port.is_switch() || port.node[NodeRecord::num_ports] != 2 || gids.size() == 8) continue;
    const Guid sibling{port.number() == 1 ? raw(port.guid()) + 1 : raw(port.guid()) - 1};
    if (!fabric().find(sibling)) gids.push_back({port.gid().prefix, sibling});
  }
  return gids;
}

CHECK(MultiPath, Hidden, .id = "multipath.partition.hidden",
      .statement = "GetMulti gives no path of a port that shares no partition with this one") {
  first_peer();
  const EndPort* sm = fabric().find(sa().local().sm_lid);
  size_t exist = 0;
  for (const Gid gid : gids_of_unseen_siblings()) {
    for (const EndPort* other : {&fabric().self(), sm ? sm : &fabric().self()}) {
      for (const auto& [from, to] : {std::pair{gid, other->gid()}, {other->gid(), gid}}) {
        const AnyReply reply = get_multi({from}, {to});
        // A path to the LID of a visible port shows that the GUID is an alias of that port.
        const bool alias = !reply.table.empty() &&
                           fabric().find(P::from(reply.table[0])[from == gid ? P::slid : P::dlid]);
        if (reply.status == Status::invalid_gid || alias) continue;
        ++exist;
        expect_no_path(reply, Status::ok);
      }
    }
  }
  need(exist > 0, "an adapter of which one port shares no partition with this one");
}

Gids two_ports_reached_from(const EndPort& other) {
  Gids gids;
  for (const EndPort* peer : peers(12)) {
    if (gids.size() < 2 && peer->gid() != other.gid() && sa().get(between(other, *peer)).ok())
      gids.push_back(peer->gid());
  }
  need(gids.size() == 2, "four ports with paths between them");
  return gids;
}

// Older releases of OpenSM crash on this request if one of the four pairs has no path.
CHECK(MultiPath, Migration, .id = "multipath.migration", .level = Level::disruptive,
      .basis = Basis::convention,
      .statement =
          "Two sources, two destinations and NumbPath 2 give two paths with no end in common") {
  const EndPort& peer = first_peer();
  const Gids sources = {fabric().self().gid(), peer.gid()};
  const Gids destinations = two_ports_reached_from(peer);
  const AnyReply reply =
      accepted(get_multi(sources, destinations, Query<M>().where(M::numb_path, 2)));
  std::set<Gid> ends;
  for (const P& path : reply.table.as<P>()) ends.insert({path[P::sgid], path[P::dgid]});
  const std::set<Gid> all = {sources[0], sources[1], destinations[0], destinations[1]};
  about().in(reply).expect(
      reply.table.size() == 2 && ends == all, "not two paths with different ends",
      "2 paths between the 4 ports",
      words("{} between {}", count_of(reply.table.size(), "path"), count_of(ends.size(), "port")));
}

CHECK(MultiPath, NoMigration, .id = "multipath.migration.no_path", .level = Level::disruptive,
      .needs = {Need::lab},
      .statement = "Two sources and two destinations give no path if none suits the selector") {
  const EndPort& peer = first_peer();
  const auto impossible = Query<M>()
                              .where(M::numb_path, 2)
                              .where(M::mtu_selector, Selector::greater)
                              .where(M::mtu, all_mtus.back());
  expect_no_path(
      get_multi({fabric().self().gid(), peer.gid()}, two_ports_reached_from(peer), impossible),
      Status::ok);
}

// OpenSM before 3.3.7 follows a forwarding loop for ever.
CHECK(
    MultiPath, Unrouted, .id = "multipath.routed", .level = Level::disruptive, .needs = {Need::lab},
    .statement = "GetMulti gives a path where the forwarding tables have a route, and only there") {
  first_peer();
  const EndPort& self = fabric().self();
  for (const EndPort* port : sampled_ports()) {
    if (!is_host(port->node) || port == &self) continue;
    const AnyReply reply = accepted(sa().exchange(request_for(*port)));
    const Route route = walk(current_routes(), self.lid(), port->lid());
    if (route.broken() && port->lid_count() == 1) expect_no_path(reply, Status::ok);
    if (route.arrived()) about(port).in(reply).expect(!reply.table.empty(), "a port has no path");
  }
}

CHECK(MultiPath, Attribute, .id = "multipath.answered_with_paths", .cites = "o15-0.2.7",
      .statement = "GetMulti is answered with PathRecords, over RMPP") {
  const AnyReply reply = accepted(sa().exchange(request_for(first_peer())));
  const SaHeader& header = reply.header;
  about().in(reply).expect(
      header[SaHeader::attribute] == P::layout.attribute && header.uses_rmpp() &&
          !reply.table.empty(),
      "not a table of PathRecords", "PathRecords, over RMPP",
      words("{} of attribute {}, {} RMPP", count_of(reply.table.size(), "record"),
            SaHeader::attribute.text_in(header.bytes), header.uses_rmpp() ? "over" : "without"));
}

CHECK(MultiPath, Counts, .id = "multipath.counts",
      .statement = "Both counts of GIDs must be given, and neither may be zero") {
  const Request whole = request_for(first_peer());
  for (const uint64_t left_out :
       {M::sgid_count.mask, M::dgid_count.mask, M::sgid_count.mask | M::dgid_count.mask}) {
    Request request = whole;
    request.mask &= ~left_out;
    expect_no_path(sa().exchange(request), Status::insufficient_components);
  }
  const Gids one = {fabric().self().gid()};
  expect_no_path(get_multi({}, one), Status::invalid);
  expect_no_path(get_multi(one, {}), Status::invalid);
}

CHECK(MultiPath, BadGid, .id = "multipath.invalid_gid",
      .statement = "An unknown, a multicast or another subnet's GID is refused") {
  const Gid real = first_peer().gid();
  const Gids good = {fabric().self().gid()};
  for (const Gid bad : {unused_gid(), Gid{real.prefix, Guid{}}, ipoib_broadcast_gid(default_pkey),
                        Gid{real.prefix ^ 0x0400'0000'0000'0000, real.guid}}) {
    expect_no_path(get_multi({bad}, good), Status::invalid_gid);
    if (bad.guid == real.guid && has_router()) continue;
    expect_no_path(get_multi(good, {bad}), Status::invalid_gid);
  }
}

CHECK(MultiPath, LongRequest, .id = "multipath.every_gid_read", .basis = Basis::convention,
      .statement = "Every GID of a request is read, be it in the first RMPP segment or not") {
  const Gid real = first_peer().gid();
  // One segment holds 11 GIDs. An SA that reads the last must refuse it.
  for (const size_t gids : {11, 12}) {
    Gids destinations(gids - 2, real);
    destinations.push_back(unused_gid());
    const AnyReply reply =
        get_multi({fabric().self().gid()}, destinations, Query<M>().where(M::numb_path, 1));
    if (reply.ok()) {
      about().in(reply).fail(words("GID {} is not read", gids), Status::invalid_gid, reply.status);
    } else {
      expect_status(reply, Status::invalid_gid);
    }
  }
}

CHECK(
    MultiPath, Form, .id = "multipath.malformed", .basis = Basis::convention,
    .statement = "A request without RMPP, with half a ServiceID or by another method is refused") {
  const EndPort& peer = first_peer();
  Request request = request_for(peer);
  request.rmpp = false;
  expect_status(sa().exchange(request), Status::invalid);

  request.rmpp = true;
  for (const Method method : {Method::get, Method::get_table}) {
    request.method = method;
    expect_status(sa().exchange(request), Status::unsupported);
  }
  for (const uint8_t id : {0, 1}) {
    for (const auto& half :
         {Query<M>().where(M::service_id_high, id), Query<M>().where(M::service_id_low, id)}) {
      expect_status(sa().exchange(request_for(peer, half)), Status::insufficient_components);
    }
  }
}

}  // namespace
}  // namespace ibconform
