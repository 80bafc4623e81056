// What a unicast path says, against the routes and the ports along them.
#include "harness/runner/check.h"
#include "harness/wire/link.h"
#include "suites/support/findings.h"
#include "suites/support/paths.h"
#include "suites/support/rate_codes.h"
#include "suites/support/rate_readings.h"

namespace ibconform {
namespace {

using P = PathRecord;

struct RoutedPath {
  P path;
  Route route;
  Capacity there;
  Capacity back;
};

std::vector<RoutedPath> routed_paths() {
  const routing::Graph& routes = current_routes();
  std::vector<RoutedPath> all;
  for (const P& path : known_paths()) {
    Route route = walk(routes, path[P::slid], path[P::dlid]);
    const auto there = capacity_of(route);
    if (!there) continue;
    const auto back = capacity_of(walk(routes, path[P::dlid], path[P::slid]));
    all.push_back({path, std::move(route), *there, back.value_or(*there)});
  }
  return all;
}

// Calls `judge` with each path whose route can be seen.
void for_each_routed_path(const std::function<void(const RoutedPath&)>& judge) {
  const std::vector<RoutedPath>& all = per_tables().get([] { return routed_paths(); });
  std::ranges::for_each(all, judge);
  need_visible(!all.empty(), "a route whose cables this port may see: run from a full member");
}

// Less than the route carries may be a QoS policy or a cap. More loses packets.
CHECK(PathParameters, MtuOfRoute, .id = "path.mtu",
      .statement = "A path's MTU is the smallest of the ports along its route") {
  for_each_routed_path([](const RoutedPath& routed) {
    const auto& [path, route, there, back] = routed;
    const Mtu given = path[P::mtu];
    if (given == Mtu{} && has_an_end_without_mtu(path)) return;
    // Port 0 of a switch has limits too, and a reversible path may allow for the way back.
    const Mtu of_ends = std::min(source_of(path).mtu(), destination_of(path).mtu());
    const Mtu least = std::min({there.mtu, back.mtu, of_ends});
    held();
    if (mtu_bytes(given) == 0) {
      AboutPath(path).fail("MTU is undefined", there.mtu, given);
    } else if (given > there.mtu) {
      const bool own_port = source_of(path).is_switch() && given <= there.mtu_past_first_port;
      AboutPath(path)
          .where(Circumstance::mtu_of_the_other_ports, own_port && given <= of_ends)
          .fail(own_port ? "MTU is above that of the source switch's own output port"
                         : "MTU is above the route's",
                there.mtu, given);
    } else if (given < least) {
      AboutPath(path).advisory().fail("MTU is below the route's", least, given);
    }
  });
}

// The rates that the slowest part of the path has, in one order of rates or another. Port 0 of a
// switch is a part too.
std::vector<Rate> true_rates(const RoutedPath& routed) {
  std::vector<Rate> rates;
  for (const Capacity* way : {&routed.there, &routed.back}) {
    std::ranges::copy_if(way->rates, std::back_inserter(rates), [&](Rate rate) {
      return std::ranges::none_of(way->rates,
                                  [&](Rate other) { return surely_slower(other, rate); });
    });
  }
  for (const auto rate : {source_of(routed.path).rate(), destination_of(routed.path).rate(),
                          rate_as_read(routed.path, routed.route, Speed::xdr)}) {
    if (rate) rates.push_back(*rate);
  }
  return rates;
}

// A base port 0 may report no width or speed, and nothing says what an SA should make of that.
bool has_an_end_without_rate(const P& path) {
  return std::ranges::any_of(
      std::array{&source_of(path), &destination_of(path)}, [](const EndPort* end) {
        return end->is_switch() && (lanes(end->info[PortInfoRecord::link_width_active]) == 0 ||
                                    active_speed(end->info, end->info) == Speed::unknown);
      });
}

bool has_a_true_rate(const RoutedPath& routed) {
  const P& path = routed.path;
  const Rate given = path[P::rate];
  // An SA may spare a destination a new code whether or not the path is reversible.
  const P both_ways = P(path).set(P::reversible, true);
  return std::ranges::any_of(true_rates(routed), [&](Rate rate) {
    return spared(both_ways, rate) <= given && given <= rate;
  });
}

// Without QoS, only a cap lowers a path. A cap that lets a rate through to some port does so to
// all.
bool may_be_lowered(const RoutedPath& routed) {
  const Rate rate = routed.there.rates[0];
  const auto has_it = [rate](const P& path) {
    return path[P::rate] >= rate && path[P::rate].code >= rate.code;
  };
  return qos_is_on() || (may_be_capped(rate, routed.path[P::rate], routed.there.ndr) &&
                         std::ranges::none_of(fabric().paths_from_here(), has_it));
}

void blame_low_rate(const RoutedPath& routed) {
  const Rate given = routed.path[P::rate];
  const auto ignorance = ignorance_behind(given, [&](Speed known) {
    const auto rate = rate_as_read(routed.path, routed.route, known);
    return rate ? std::optional(spared(routed.path, *rate)) : std::nullopt;
  });
  const char* symptom = "rate is below the route's";
  if (ignorance == Circumstance::rate_without_ndr) symptom = "a route over NDR has a legacy rate";
  if (ignorance == Circumstance::rate_without_xdr) symptom = "a route over XDR has a legacy rate";
  AboutPath it(routed.path);
  if (ignorance) it.where(*ignorance);
  it.advisory(ignorance ? ignorance == Circumstance::rate_without_hdr : may_be_lowered(routed))
      .fail(symptom, routed.there.rates[0], given);
}

CHECK(PathParameters, RateOfRoute, .id = "path.rate",
      .statement = "A path's rate is that of the slowest cable along its route") {
  for_each_routed_path([](const RoutedPath& routed) {
    const std::vector<Rate>& rates = routed.there.rates;
    if (rates.empty()) return;
    held();
    const Rate given = routed.path[P::rate];
    const auto slower =
        std::ranges::find_if(rates, [&](Rate rate) { return surely_slower(rate, given); });
    if (slower != rates.end()) {
      AboutPath(routed.path).fail("rate is above the route's", *slower, given);
    } else if (!given.defined()) {
      AboutPath(routed.path).fail("rate is undefined", rates[0], given);
    } else if (!has_a_true_rate(routed) && !has_an_end_without_rate(routed.path)) {
      blame_low_rate(routed);
    }
  });
}

CHECK(PathParameters, KnownCode, .id = "path.rate.known_code", .basis = Basis::convention,
      .statement = "No path has the code of a 2x rate if one of its ends predates those") {
  std::vector<P> paths = known_paths();
  const P fastest = std::ranges::max(need(paths, "a path"), {}, [](const P& path) {
    return &source_of(path) == &fabric().self() ? path[P::rate].gbps() : 0;
  });
  // The rates next below these, 28 and 50 Gb/s, came with 2x links.
  for (const Rate limit : {Rate{4}, Rate{12}}) {
    const auto reply = sa().get(with_selector(same_ends_as(fastest), Selector::less, limit));
    if (reply.ok()) paths.push_back(P(fastest).set(P::rate, reply.record()[P::rate]));
  }
  for (const P& path : paths) {
    const Rate rate = path[P::rate];
    const bool is_unknown = too_new_for(source_of(path), rate) ||
                            (path[P::reversible] && too_new_for(destination_of(path), rate));
    if (is_unknown && rate.code <= 20)
      AboutPath(path).fail("a rate code that an end does not know", "a code below 19", rate);
  }
  held();
}

// The route to a virtual port ends at a physical port, which does not hold its LID.
const EndPort* physical_end_of(const Route& route) {
  const bool at_a_port = route.end == RouteEnd::wrong_port && !route.ports.empty();
  return at_a_port ? fabric().find(route.ports.back().lid) : nullptr;
}

CHECK(PathParameters, FollowsRoute, .id = "path.routed",
      .statement = "A path is given only where the forwarding tables have a route") {
  const routing::Graph& routes = current_routes();
  for (const P& path : known_paths()) {
    held();
    if (walk(routes, path[P::slid], path[P::dlid]).broken())
      AboutPath(path).fail("a path without a route", "no path", "a path");
  }
  for (const auto& [lid, has_path] : fabric().virtual_ports().own_lids()) {
    const Route route = walk(routes, fabric().self().lid(), lid);
    const EndPort* host = physical_end_of(route);
    about(Subject("the virtual port at ") + NamedPort{.lid = lid})
        .advisory(!has_path)
        .expect(!route.broken() || (host && supports_virtualization(host->info)),
                has_path ? "a path without a route" : "a virtual port without a route",
                "a route to a port that supports virtualization",
                [host] { return host ? "one to " + fabric().label(*host) : "none"; });
  }
}

CHECK(PathParameters, Reversible, .id = "path.reversible.flag",
      .statement = "A path is marked reversible if there is a route back, and only then") {
  const routing::Graph& routes = current_routes();
  for (const P& path : known_paths()) {
    const Route back = walk(routes, path[P::dlid], path[P::slid]);
    if (path[P::reversible] && back.broken()) {
      AboutPath(path).fail("reversible without a route back", "not reversible", "reversible");
    } else if (!path[P::reversible] && back.arrived()) {
      AboutPath(path).advisory().fail("not reversible despite a route back", "reversible",
                                      "not reversible");
    } else if (back.end != RouteEnd::unseen) {
      held();
    }
  }
}

CHECK(PathParameters, ReversibleFilter, .id = "path.reversible.filter",
      .statement = "Reversible=1 asks for a reversible path, and Reversible=0 for either kind") {
  std::vector<P> paths = {path_to(*peers(1)[0])};
  for (const P& path : fabric().paths_from_here()) {
    if (path[P::reversible] != paths[0][P::reversible] && paths.size() == 1) paths.push_back(path);
  }
  for (const P& path : paths) {
    expect_path(sa().get(same_ends_as(path).where(P::reversible, false)), path);
    const auto reply = sa().get(same_ends_as(path).where(P::reversible, true));
    if (path[P::reversible]) {
      expect_path(reply, path);
    } else {
      expect_no_path(reply, Status::no_records);
    }
  }
}

CHECK(PathParameters, Loopback, .id = "path.loopback",
      .statement = "A port's path to itself has its own MTU at most, and a lifetime of zero") {
  size_t found = 0;
  auto ports = peers(4);
  ports.push_back(&fabric().self());
  for (const EndPort* port : ports) {
    const auto reply = sa().get(between(*port, *port));
    if (may_talk(*port, *port) == true) expect_status(reply, Status::ok);
    for (const P& path : reply.records()) {
      ++found;
      about(reply, path).expect_field(P::lifetime, 0);
      if (path[P::mtu] > port->mtu() && !has_no_mtu(*port))
        about(reply, path).expect_field(P::mtu, port->mtu());
    }
  }
  need(found > 0, "a port that is a full member of a partition");
}

CHECK(PathParameters, Lifetime, .id = "path.lifetime", .basis = Basis::convention,
      .statement = "A path between two ports has the subnet's timeout as its lifetime") {
  const uint8_t timeout = fabric().self().info[PortInfoRecord::subnet_timeout];
  for (const P& path : known_paths()) {
    if (&source_of(path) != &destination_of(path) && path[P::lifetime] != timeout) {
      AboutPath(path).fail("Lifetime is not SubnetTimeout", timeout, path[P::lifetime]);
    }
  }
  held();
}

bool leads_to_an_alias(const P& path) {
  const EndPort* port = fabric().find(path[P::dlid]);
  return port != nullptr && port->guid() != path[P::dgid].guid;
}

void expect_in_every_path(const Field& field, const P& expected) {
  for (const P& path : fabric().paths_from_here()) {
    held();
    if (field.equal_in(path.bytes, expected.bytes)) continue;
    if (&field == &P::hop_limit && path[P::hop_limit] == alias_hop_limit && leads_to_an_alias(path))
      continue;
    AboutPath(path).fail(words("{} is wrong", field.name), field.text_in(expected.bytes),
                         field.text_in(path.bytes));
  }
}

SUITE(PathSelectorField, FieldList{&P::mtu_selector, &P::rate_selector, &P::lifetime_selector});

CHECK_P(PathSelectorField, IsExactly, .id = "path.reply.selector",
        .statement = "In a reply, each selector says \"exactly\"") {
  P expected;
  param->store(expected.bytes, Bytes{raw(Selector::exactly)});
  expect_in_every_path(*param, expected);
}

SUITE(PathUnusedField, FieldList{&P::service_id, &P::raw_traffic, &P::flow_label, &P::hop_limit,
                                 &P::tclass, &P::numb_path, &P::qos_class, &P::preference});

CHECK_P(PathUnusedField, IsZero, .id = "path.reply.unused", .basis = Basis::convention,
        .statement = "In the best path inside the subnet, what was not asked for is zero") {
  expect_in_every_path(*param, P{});
}

struct Component {
  const char* name;
  const Field* field;
  Bytes value;
};
SUITE(PathComponent,
      std::vector<Component>{{"ServiceID", &P::service_id, {0, 0, 0, 0, 0x01, 0x06, 0x12, 0x34}},
                             {"RawTraffic", &P::raw_traffic, {1}},
                             {"FlowLabel", &P::flow_label, {0x01, 0x23, 0x45}},
                             {"TClass", &P::tclass, {0x20}},
                             {"QoSClass", &P::qos_class, {0x01, 0x23}}});

CHECK_P(PathComponent, IsHonoured, .id = "path.component.honoured",
        .statement = "A path has the value that was asked for, or is not given") {
  PathQuery query = same_ends_as(path_to(*peers(1)[0]));
  query.AnyQuery::where(*param.field, param.value);
  const auto reply = accepted(sa().table(query));
  for (const P& path : reply.records())
    about(reply, path).expect_like(*param.field, query.record().bytes);
}

CHECK_P(PathComponent, StillFindsPath, .id = "path.component.accepted", .basis = Basis::convention,
        .statement = "Without a QoS policy on it, a service, a label or a class changes no path") {
  P path = path_to(*peers(1)[0]);
  PathQuery query = same_ends_as(path);
  query.AnyQuery::where(*param.field, param.value);
  // Raw packets carry no P_Key.
  if (param.field == &P::raw_traffic) path.set(P::pkey, PKey{});
  expect_path(sa().get(query), path, {param.field});
}

CHECK(PathComponents, HalfServiceId, .id = "path.component.half_service_id",
      .basis = Basis::convention,
      .statement = "A request with only one of ServiceID's two mask bits is refused") {
  for (const unsigned half : {0, 1}) {
    Request request = between(fabric().self(), *peers(1)[0]).request(Method::get);
    request.mask |= bit(half);
    expect_status(sa().exchange(request), Status::insufficient_components);
  }
}

CHECK(PathComponents, Unmasked, .id = "path.component.unmasked",
      .statement = "A field whose mask bit is clear has no effect") {
  const EndPort& peer = *peers(1)[0];
  const P path = path_to(peer);
  const PathQuery query = between(fabric().self(), peer)
                              .unmasked(P::slid, unused_lid())
                              .unmasked(P::dlid, unused_lid())
                              .unmasked(P::raw_traffic, true)
                              .unmasked(P::pkey, PKey{0x8000})
                              .unmasked(P::sl, path[P::sl] ^ 1)
                              .unmasked(P::mtu_selector, Selector::greater)
                              .unmasked(P::mtu, Mtu::bytes_4096)
                              .unmasked(P::rate_selector, Selector::less)
                              .unmasked(P::rate, all_rates().front())
                              .unmasked(P::lifetime_selector, Selector::greater)
                              .unmasked(P::lifetime, 63);
  expect_path(sa().get(query), path);
}

CHECK(PathSl, Requested, .id = "path.sl",
      .statement = "A path has the SL that was asked for, and its own SL can be asked for") {
  const P path = path_with_an_sl();
  for (uint8_t sl = 0; sl < 16; ++sl) {
    const auto reply = sa().get(same_ends_as(path).like(P::pkey, path).where(P::sl, sl));
    if (reply.ok() || (sl == path[P::sl] && !sl_varies(path))) {
      // The way back may need another SL.
      expect_path(reply, P(path).set(P::sl, sl), {&P::reversible});
    } else {
      // A QoS policy or the routing engine may forbid it.
      expect_no_path(reply, Status::no_records);
    }
  }
}

}  // namespace
}  // namespace ibconform
