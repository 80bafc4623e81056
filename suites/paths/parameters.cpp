// What a unicast path says, against the routes and the ports along them.
#include "harness/runner/check.h"
#include "harness/wire/link.h"
#include "suites/support/findings.h"
#include "suites/support/paths.h"
#include "suites/support/rate_codes.h"

namespace ibconform {
namespace {

using P = PathRecord;

// Calls `judge` with each path whose route can be seen, and what the way there and back carry.
void for_each_routed_path(
    const std::function<void(const P&, const Capacity& there, const Capacity& back)>& judge) {
  const routing::Graph& routes = current_routes();
  size_t judged = 0;
  for (const P& path : known_paths()) {
    const auto there = capacity_of(walk(routes, path[P::slid], path[P::dlid]));
    if (!there) continue;
    const auto back = capacity_of(walk(routes, path[P::dlid], path[P::slid]));
    judge(path, *there, back.value_or(*there));
    ++judged;
  }
  need(judged > 0, "a route whose cables this port may see: run from a full member");
  held();
}

// Less than the route carries may be a QoS policy or a cap. More loses packets.
CHECK(PathParameters, MtuOfRoute, .id = "path.mtu",
      .statement = "A path's MTU is the smallest of the ports along its route") {
  for_each_routed_path([](const P& path, const Capacity& there, const Capacity& back) {
    const Mtu given = path[P::mtu];
    // Port 0 of a switch has limits too, and a reversible path may allow for the way back.
    const Mtu least =
        std::min({there.mtu, back.mtu, source_of(path).mtu(), destination_of(path).mtu()});
    if (mtu_bytes(given) == 0) {
      AboutPath(path).fail("MTU is undefined", there.mtu, given);
    } else if (given > there.mtu) {
      const bool own_port = source_of(path).is_switch() && given <= there.mtu_past_first_port;
      AboutPath(path).fail(own_port ? "MTU is above that of the source switch's own output port"
                                    : "MTU is above the route's",
                           there.mtu, given);
    } else if (given < least) {
      AboutPath(path).advisory().fail("MTU is below the route's", least, given);
    }
  });
}

// Codes from 19 on came with 2x links and HDR, and an SA spares them a port that predates them.
bool too_new_for(const EndPort& port, Rate rate) {
  using namespace port_capability2;
  const uint16_t mask2 = capabilities2(port.info);
  switch (rate.code) {
    case 19: return !(mask2 & width_2x);
    case 20: return !(mask2 & (width_2x | hdr));
    case 21:
    case 22: return !(mask2 & (hdr | ndr));
    case 23:
    case 24: return !(mask2 & (ndr | xdr));
    default: return rate.code > 24 && !(mask2 & xdr);
  }
}

bool none_is_slower(const std::vector<Rate>& rates, Rate rate) {
  return std::ranges::none_of(rates, [&](Rate other) { return surely_slower(other, rate); });
}

bool explains_rate(const P& path, const Capacity& capacity) {
  return std::ranges::any_of(capacity.rates, [&](Rate rate) {
    // XDR is too new for most ports, which must not excuse every rate over such a trunk.
    if (!capacity.rates_without_xdr.empty() && !none_is_slower(capacity.rates, rate)) return false;
    return rate == path[P::rate] || too_new_for(source_of(path), rate) ||
           too_new_for(destination_of(path), rate);
  });
}

// Port 0 of a switch limits a path too, and a base port 0 may report no rate at all.
bool is_limit_of(const EndPort& end, Rate rate) {
  return end.rate() ? rate == end.rate() : end.is_switch();
}

bool ends_at_port0_of(const P& path, Speed speed) {
  return std::ranges::any_of(
      std::array{&source_of(path), &destination_of(path)}, [&](const EndPort* end) {
        return end->is_switch() && active_speed(end->info, end->info) == speed;
      });
}

// An SA that predates NDR reads the legacy speed field of such a port, which says QDR at most.
bool is_legacy_rate_for_ndr(const P& path, const Capacity& there) {
  return (there.ndr || ends_at_port0_of(path, Speed::ndr)) && path[P::rate].code <= 10 &&
         !(sa().class_port_info()[ClassPortInfo::capability_mask2] & sa_capability2::ndr);
}

bool is_legacy_rate_for_xdr(const P& path, const Capacity& there) {
  if (ends_at_port0_of(path, Speed::xdr) && path[P::rate].code <= 10) return true;
  return std::ranges::count(there.rates_without_xdr, path[P::rate]) > 0 &&
         none_is_slower(there.rates_without_xdr, path[P::rate]);
}

// No capability bit that we know of says so, but one path that is faster than it could be without.
bool sa_knows_xdr() {
  const routing::Graph& routes = current_routes();
  return std::ranges::any_of(fabric().paths_from_here(), [&](const P& path) {
    const auto there = capacity_of(walk(routes, fabric().self().lid(), path[P::dlid]));
    return there && !none_is_slower(there->rates_without_xdr, path[P::rate]);
  });
}

std::string symptom_of_low_rate(const P& path, const Capacity& there, bool knows_xdr) {
  if (!knows_xdr && is_legacy_rate_for_xdr(path, there))
    return "a route over XDR has a legacy rate";
  if (!knows_xdr && is_legacy_rate_for_ndr(path, there))
    return "a route over NDR has a legacy rate";
  return "rate is below the route's";
}

// Without QoS, only a link that is too new for the SA or a cap lowers a path. A cap that lets
// `rate` through to some port does so to all.
bool may_be_lowered(const Capacity& there) {
  const Rate rate = there.rates[0];
  const uint32_t known = sa().class_port_info()[ClassPortInfo::capability_mask2];
  const bool predates_hdr = (known & sa_capability2::hdr) == 0;
  return qos_is_on() || predates_hdr || there.ndr || !there.rates_without_xdr.empty() ||
         std::ranges::none_of(fabric().paths_from_here(), [rate](const P& path) {
           return path[P::rate] >= rate && path[P::rate].code >= rate.code;
         });
}

CHECK(PathParameters, RateOfRoute, .id = "path.rate",
      .statement = "A path's rate is that of the slowest cable along its route") {
  const bool knows_xdr = sa_knows_xdr();
  for_each_routed_path([&](const P& path, const Capacity& there, const Capacity& back) {
    if (there.rates.empty()) return;
    const Rate given = path[P::rate];
    const auto slower =
        std::ranges::find_if(there.rates, [&](Rate rate) { return surely_slower(rate, given); });
    if (slower != there.rates.end()) {
      AboutPath(path).fail("rate is above the route's", *slower, given);
    } else if (!given.defined()) {
      AboutPath(path).fail("rate is undefined", there.rates[0], given);
    } else if (!explains_rate(path, there) && !explains_rate(path, back) &&
               !is_limit_of(source_of(path), given) && !is_limit_of(destination_of(path), given)) {
      AboutPath(path)
          .advisory(may_be_lowered(there))
          .fail(symptom_of_low_rate(path, there, knows_xdr), there.rates[0], given);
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
      if (path[P::mtu] > port->mtu()) about(reply, path).expect_field(P::mtu, port->mtu());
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

void expect_in_every_path(const Field& field, const P& expected) {
  for (const P& path : fabric().paths_from_here()) {
    held();
    if (field.equal_in(path.bytes, expected.bytes)) continue;
    AboutPath(path).fail(words("{} is wrong", field.name), field.text_in(expected.bytes),
                         field.text_in(path.bytes));
  }
}

SUITE(PathSelectorField,
      std::vector<const Field*>{&P::mtu_selector, &P::rate_selector, &P::lifetime_selector});

CHECK_P(PathSelectorField, IsExactly, .id = "path.reply.selector",
        .statement = "In a reply, each selector says \"exactly\"") {
  P expected;
  param->store(expected.bytes, Bytes{raw(Selector::exactly)});
  expect_in_every_path(*param, expected);
}

SUITE(PathUnusedField,
      std::vector<const Field*>{&P::service_id, &P::raw_traffic, &P::flow_label, &P::hop_limit,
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
