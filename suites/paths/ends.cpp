// How the two ends of a unicast path are named, and how many paths join them.
#include "harness/runner/check.h"
#include "suites/support/findings.h"
#include "suites/support/paths.h"

namespace ibconform {
namespace {

using P = PathRecord;

void expect_ends(const AnyReply& reply, const P& path, const EndPort& source,
                 const EndPort& destination) {
  const About it = about(reply, path);
  it.expect_field(P::sgid, source.gid());
  it.expect_field(P::dgid, destination.gid());
  // Any LID of a port's range will do.
  if (fabric().find(path[P::slid]) != &source) it.expect_field(P::slid, source.lid());
  if (fabric().find(path[P::dlid]) != &destination) it.expect_field(P::dlid, destination.lid());
}

SUITE(PathEnds,
      std::vector<NamedValue<FieldList>>{{"gids", {&P::sgid, &P::dgid}},
                                         {"lids", {&P::slid, &P::dlid}},
                                         {"both", {&P::sgid, &P::dgid, &P::slid, &P::dlid}},
                                         {"sgid-dlid", {&P::sgid, &P::dlid}},
                                         {"slid-dgid", {&P::slid, &P::dgid}}});

// A port that is named by LID alone also has paths from or to its alias GUIDs.
AnyReply without_aliases(const AnyReply& reply, const P& path) {
  const auto alias = [&](const P& other, const FieldOf<P, Gid>& end) {
    return !reply.request.names(end) && other[end] != path[end] && !fabric().find(other[end].guid);
  };
  const AnyReply kept = only(reply, [&](ByteView other) {
    return !alias(P::from(other), P::sgid) && !alias(P::from(other), P::dgid);
  });
  return kept.table.empty() ? reply : kept;
}

CHECK_P(PathEnds, NameThePath, .id = "path.ends.named",
        .statement = "A path has the ends that were asked for, and is the same by GID or by LID") {
  for (const EndPort* peer : peers(3)) {
    const auto by_gid = accepted(sa().get(between(fabric().self(), *peer)));
    const P path = by_gid.record();
    expect_ends(by_gid, path, fabric().self(), *peer);

    PathQuery query = naming(path, param.value);
    const auto table = sa().table(query.where(P::numb_path, 1));
    expect_path(without_aliases(table, path), path);
    if (table.table.size() == 1) expect_path(sa().get(query.without(P::numb_path)), path);
  }
}

CHECK(PathEnds, LinkLocal, .id = "path.ends.link_local", .basis = Basis::convention,
      .statement = "A GID with a link-local prefix names the port with that GUID") {
  const P path = path_to(*peers(1)[0]);
  for (const uint64_t prefix : {link_local_prefix, link_local_prefix | 0xff}) {
    expect_path(sa().get(PathQuery()
                             .where(P::sgid, {prefix, path[P::sgid].guid})
                             .where(P::dgid, {prefix, path[P::dgid].guid})),
                path, {&P::sgid, &P::dgid});
  }
}

CHECK(PathEnds, Disagree, .id = "path.ends.disagree",
      .statement = "A GID and a LID of different ports name no path") {
  const P path = path_to(*peers(1)[0]);
  expect_no_path(sa().get(same_ends_as(path).where(P::slid, path[P::dlid])), Status::invalid);
  expect_no_path(sa().get(same_ends_as(path).where(P::dlid, path[P::slid])), Status::invalid);
}

struct EndFields {
  const char* name;
  const FieldOf<P, Gid>* gid;
  const FieldOf<P, Lid>* lid;
};
SUITE(PathEnd,
      std::vector<EndFields>{{"source", &P::sgid, &P::slid}, {"destination", &P::dgid, &P::dlid}});

CHECK_P(PathEnd, UnknownLid, .id = "path.unknown.lid",
        .statement = "LID 0, the permissive LID and a LID that no port holds have no path") {
  PathQuery query = between(fabric().self(), *peers(1)[0]).without(*param.gid);
  for (const Lid lid : {Lid{}, unused_lid(), permissive_lid}) {
    expect_no_path(sa().get(query.where(*param.lid, lid)), Status::no_records);
    expect_no_path(sa().table(query), Status::ok);
  }
}

CHECK_P(PathEnd, UnknownGid, .id = "path.unknown.gid",
        .statement = "GID 0, an unknown GUID and another subnet's prefix have no path") {
  PathQuery query = between(fabric().self(), *peers(1)[0]);
  const Gid real = query.record()[*param.gid];
  std::vector<Gid> gids = {unused_gid(), {real.prefix, Guid{}}};
  if (param.gid == &P::sgid || !has_router()) {
    gids.insert(gids.end(), {Gid{}, {real.prefix ^ 0x0400'0000'0000'0000, real.guid}});
  }
  for (const Gid gid : gids) {
    query.where(*param.gid, gid);
    for (const auto& [method, usual] :
         {std::pair{Method::get, Status::no_records}, {Method::get_table, Status::ok}}) {
      const AnyReply reply = sa().exchange(query.request(method));
      expect_no_path(reply, reply.status == Status::invalid_gid ? reply.status : usual);
    }
  }
}

CHECK_P(PathEnd, UnknownGidStatus, .id = "path.unknown.gid_status", .basis = Basis::convention,
        .statement = "An unknown GID is refused as an invalid GID, as it is in a MultiPathRecord") {
  expect_status(sa().get(between(fabric().self(), *peers(1)[0]).where(*param.gid, unused_gid())),
                Status::invalid_gid);
}

struct OneEnd {
  const char* name;
  bool from;  // The end that is named is the source.
  bool by_lid;
  bool peer;  // It is another port than this one, where the key lets us tell what to expect.

  PathQuery naming(const EndPort& port) const {
    PathQuery query = PathQuery().where(P::numb_path, 1);
    return by_lid ? query.where(from ? P::slid : P::dlid, port.lid())
                  : query.where(from ? P::sgid : P::dgid, port.gid());
  }
};
SUITE(OneEnded, std::vector<OneEnd>{{"sgid", true, false, true},
                                    {"slid", true, true, false},
                                    {"dgid", false, false, false},
                                    {"dlid", false, true, true}});

bool has_alias_end(const P& path) {
  return !fabric().find(path[P::sgid].guid) || !fabric().find(path[P::dgid].guid);
}

// The ports at the open end of the paths. Each path must have the ends of its two ports.
std::multiset<const EndPort*> far_ends(const Reply<P>& reply, const EndPort& fixed, bool from) {
  std::multiset<const EndPort*> found;
  for (const P& path : reply.records()) {
    const EndPort* far = fabric().find(path[from ? P::dlid : P::slid]);
    if (!far) {
      about(ends_of(path))
          .in(reply)
          .fail("a path to or from a port that has no NodeRecord",
                "only ports that share a partition with this one",
                words("GID {}", path[from ? P::dgid : P::sgid]));
    } else if (!has_alias_end(path)) {
      expect_ends(reply, path, from ? fixed : *far, from ? *far : fixed);
      found.insert(far);
    }
  }
  return found;
}

// Hosts are taken to have a route where we cannot see it. An engine may leave out a switch's.
bool is_routed(const EndPort& source, const EndPort& destination) {
  const Route route = walk(known_routes(), source.lid(), destination.lid());
  return route.arrived() || (!route.broken() && is_host(source.node) && is_host(destination.node));
}

Members<const EndPort*> partners_of(const EndPort& fixed, bool from) {
  // Whether a limited member has a path to itself is the SA's choice.
  Members<const EndPort*> partners{.may = {&fixed}};
  for (const EndPort& far : fabric().end_ports()) {
    if (!may_talk(fixed, far).value()) continue;
    const bool routed = from ? is_routed(fixed, far) : is_routed(far, fixed);
    (routed ? partners.must : partners.may).insert(&far);
  }
  return partners;
}

CHECK_P(OneEnded, ReachesEveryPort, .id = "path.one_ended",
        .statement = "Naming one end gives a path for each port that may talk to it, and no more") {
  const EndPort& fixed = param.peer && sa().trusted() ? *peers(1)[0] : fabric().self();
  const Reply<P> reply(without_virtual_ports(sa().table(param.naming(fixed))));
  require_ok(reply);
  about(reply).expect_set(far_ends(reply, fixed, param.from), partners_of(fixed, param.from),
                          {.missing = "a port has no path",
                           .extra = "a path between ports that share no partition",
                           .repeated = "more paths than NumbPath"});
}

// Not by LID, which OpenSM takes for each of the port's GUIDs, with a path for each.
CHECK_P(PathEnd, GetWithOneEnd, .id = "path.get.one_ended", .basis = Basis::convention,
        .statement = "A Get that names one end gives one of the paths that have it") {
  peers(1);
  const PathQuery query = PathQuery().where(*param.gid, fabric().self().gid());
  expect_echo(sa().get(query), {param.gid});
}

const EndPort& peer_with_most_lids() {
  return *std::ranges::max(peers(SIZE_MAX), {}, &EndPort::lid_count);
}

size_t lid_pairs_to(const EndPort& peer) {
  return size_t{fabric().self().lid_count()} * peer.lid_count();
}

const EndPort& peer_with_lid_range() {
  need(lid_pairs_to(peer_with_most_lids()) > 1, "a port with LMC above 0");
  return peer_with_most_lids();
}

CHECK(PathLmc, EachLid, .id = "path.lmc.each_lid",
      .statement = "Every LID of a port's range is an end of a path, and is given back as asked") {
  const EndPort& self = fabric().self();
  const EndPort& peer = peer_with_lid_range();
  const unsigned count = std::max(self.lid_count(), peer.lid_count());
  for (const unsigned offset : std::set{0U, 1U, count - 1}) {
    const Lid source = self.lid() + offset % self.lid_count();
    const Lid destination = peer.lid() + (count - 1 - offset) % peer.lid_count();
    const auto reply = accepted(
        sa().table(between(self, peer).where(P::slid, source).where(P::dlid, destination)));
    about(peer).in(reply).expect_that(reply.table.size(), Eq(1U),
                                      "a pair of LIDs does not have exactly one path");
    for (const P& path : reply.records()) {
      expect_ends(reply, path, self, peer);
      about(reply, path).expect_field(P::slid, source);
      about(reply, path).expect_field(P::dlid, destination);
    }
  }
}

CHECK(PathLmc, Preference, .id = "path.lmc.preference", .basis = Basis::convention,
      .statement = "Paths between LIDs at the same offset have Preference 0, and the rest 2") {
  const EndPort& self = fabric().self();
  const EndPort& peer = peer_with_lid_range();
  const auto reply = accepted(sa().table(between(self, peer).where(P::numb_path, 127)));
  for (const P& path : reply.records()) {
    const bool level = raw(path[P::slid]) - raw(self.lid()) == raw(path[P::dlid]) - raw(peer.lid());
    about(reply, path).expect_field(P::preference, level ? 0 : 2);
  }
}

// Without NumbPath too, if the answer is small. Each with the number of paths that it allows.
std::vector<std::pair<PathQuery, size_t>> queries_by_count(const EndPort& peer) {
  const PathQuery all = between(fabric().self(), peer);
  const size_t lid_pairs = lid_pairs_to(peer);
  std::vector<std::pair<PathQuery, size_t>> queries;
  for (const size_t limit : {0, 1, 2, 3, 127})
    queries.emplace_back(PathQuery(all).where(P::numb_path, limit), std::min(limit, lid_pairs));
  if (lid_pairs <= 1024) queries.emplace_back(all, lid_pairs);
  return queries;
}

CHECK(PathCount, NumbPath, .id = "path.numb_path",
      .statement = "A table holds different paths, up to NumbPath or the number of LID pairs") {
  const EndPort& peer = peer_with_most_lids();
  for (const auto& [query, most] : queries_by_count(peer)) {
    const auto reply = sa().table(query);
    if (!expect_status(reply, Status::ok)) continue;
    std::set<std::pair<Lid, Lid>> different;
    for (const P& path : reply.records()) {
      expect_ends(reply, path, fabric().self(), peer);
      different.insert({path[P::slid], path[P::dlid]});
    }
    const size_t count = reply.table.size();
    About paths = about(peer).in(reply);
    if (!paths.expect_that(count, Eq(different.size()), "path repeated")) continue;
    paths.expect_that(count, Le(most), "more paths than NumbPath");
    // An SA need not offer every pair of LIDs.
    paths.advisory(count > 0).expect_that(count, Ge(most), "fewer paths than pairs of LIDs");
  }
}

CHECK(PathCount, Get, .id = "path.get",
      .statement = "Get gives one path however many there are, whatever NumbPath says") {
  const EndPort& peer = *peers(1)[0];
  const P path = path_to(peer);
  for (const uint8_t limit : {1, 127}) {
    expect_path(sa().get(between(fabric().self(), peer).where(P::numb_path, limit)), path);
  }
}

std::vector<Request> unsupported_requests() {
  const PathQuery query = between(fabric().self(), *peers(1)[0]);
  return {query.request(Method::set), query.request(Method::remove),
          query.request(Method::get_multi)};
}

CHECK(PathMethods, Unsupported, .id = "path.methods", .level = Level::disruptive,
      .statement = "Set, Delete and GetMulti of a PathRecord are refused as unsupported") {
  for (const Request& request : unsupported_requests()) {
    if (const auto reply = sa().exchange_or_silence(request)) {
      expect_status(*reply, Status::unsupported);
    } else {
      about().in(request).fail(request.is_query() ? "no answer to a query" : "no answer to a write",
                               Status::unsupported, "silence, while other requests are answered");
    }
  }
}
RUNS_LAST(PathMethods, Unsupported, [] {
  for (const Request& request : unsupported_requests()) sa().announce(request);
});

}  // namespace
}  // namespace ibconform
