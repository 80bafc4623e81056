#include "suites/health/join_rate.h"

#include "harness/wire/link.h"
#include "suites/support/paths.h"
#include "suites/support/rate_codes.h"

namespace ibconform {
namespace {

using LinkKind = std::tuple<Width, Speed, Speed>;

Speed legacy_speed_of(const EndPort& port) {
  return fastest(port.info[PortInfoRecord::link_speed_active], 0);
}

LinkKind link_kind_of(const EndPort& port) {
  return {port.info[PortInfoRecord::link_width_active], active_speed(port.info, port.info),
          legacy_speed_of(port)};
}

bool has_a_full_key(const EndPort& port) {
  return std::ranges::any_of(fabric().pkeys(port),
                             [](PKey key) { return is_valid(key) && is_full_member(key); });
}

// Two, as one may be leaving. Only a full member has a path to itself, so those come first.
std::vector<const EndPort*> ports_to_ask_about(const EndPort& like) {
  if (!sa().trusted()) return {&like};
  std::vector<const EndPort*> ports;
  for (const EndPort& port : fabric().end_ports()) {
    if (!port.is_switch() && link_kind_of(port) == link_kind_of(like)) ports.push_back(&port);
  }
  std::ranges::stable_sort(ports, {}, [](const EndPort* port) {
    return std::pair(port->info[PortInfoRecord::port_state] != PortState::active,
                     !has_a_full_key(*port));
  });
  ports.resize(std::min<size_t>(ports.size(), 2));
  return ports;
}

std::optional<Rate> rate_between(const EndPort& from, const EndPort& to) {
  const auto reply = sa().get(between(from, to));
  if (!reply.ok() || reply.table.empty()) return std::nullopt;
  const Rate rate = reply.record()[PathRecord::rate];
  return rate.defined() ? std::optional(rate) : std::nullopt;
}

bool sa_advertises(Speed speed) {
  const uint32_t mask = sa_capabilities2();
  if (speed <= Speed::qdr) return true;
  if (speed <= Speed::edr) return (mask & sa_capability2::extended_speeds) != 0;
  if (speed == Speed::xdr) return (mask & sa_capability2::xdr) != 0;
  return (mask & (speed == Speed::hdr ? sa_capability2::hdr : sa_capability2::ndr)) != 0;
}

// Another link or a QoS policy may have lowered `seen`. So it stands for the port only if the SA
// does not claim to know the port's speed, and reading an older field would give no less.
std::optional<Rate> rate_behind(Rate seen, const EndPort& port) {
  if (sa_advertises(Speed::xdr)) return port.rate();
  const Speed without_xdr = active_speed_without_xdr(port.info, port.info);
  for (const Speed speed :
       {sa_advertises(without_xdr) ? without_xdr : legacy_speed_of(port), without_xdr}) {
    const auto rate = rate_of(port.info[PortInfoRecord::link_width_active], speed);
    if (rate && !carries_less(*rate, seen)) return rate;
  }
  return port.rate();
}

// A path from a port to itself crosses no cable, and so has the rate of the port alone.
JoinRate ask_for_join_rate(const EndPort& like) {
  const EndPort& self = fabric().self();
  for (const EndPort* port : ports_to_ask_about(like)) {
    std::optional<Rate> seen = has_a_full_key(*port) ? rate_between(*port, *port) : std::nullopt;
    if (seen && !qos_is_on()) return {seen, seen};
    const EndPort* peer = port == &self ? fabric().find(sa().local().sm_lid) : &self;
    if (!seen && peer) seen = rate_between(*peer, *port);
    if (seen) return {rate_behind(*seen, *port), seen};
  }
  return {like.rate(), std::nullopt};
}

JoinRate live_join_rate(const EndPort& port) {
  auto& known = per_tables().get([] { return std::map<LinkKind, JoinRate>(); });
  const LinkKind kind = link_kind_of(port);
  if (!known.contains(kind)) known.emplace(kind, ask_for_join_rate(port));
  return known.at(kind);
}

// A record has the paths from one port, which that port's own link may have held down.
JoinRate recorded_join_rate(const RecordedPort& like) {
  auto& proven = per_tables().get([] {
    std::map<std::pair<Width, Speed>, std::optional<Rate>> fastest;
    for (const RecordedNode& node : record().nodes) {
      for (const RecordedPort& port : node.ports) {
        if (node.is_switch() || !port.path || !port.path->rate.defined()) continue;
        std::optional<Rate>& most = fastest[{port.width, port.speed}];
        if (!most || carries_less(*most, port.path->rate)) most = port.path->rate;
      }
    }
    return fastest;
  });
  return {sa_advertises(like.speed) ? rate_of(like.width, like.speed) : std::nullopt,
          proven[{like.width, like.speed}]};
}

}  // namespace

JoinRate join_rate_of(const RecordedPort& port) {
  const EndPort* live = is_live() ? fabric().find(port.guid) : nullptr;
  JoinRate rate = live ? live_join_rate(*live) : is_live() ? JoinRate{} : recorded_join_rate(port);
  // That a path claims more than the link carries is for path.rate to report.
  const std::optional<Rate> link = rate_of(port.width, port.speed);
  for (std::optional<Rate>* each : {&rate.granted, &rate.proven}) {
    if (*each && link && carries_less(*link, **each)) *each = link;
  }
  return rate;
}

std::optional<Rate> common_rate(const std::vector<const RecordedPort*>& ports) {
  std::optional<Rate> common;
  std::vector<Rate> limits;
  for (const RecordedPort* port : ports) {
    const std::optional<Rate> proven = join_rate_of(*port).proven;
    if (!proven) return std::nullopt;
    if (std::ranges::count(limits, *proven) == 0) limits.push_back(*proven);
  }
  for (const Rate rate : all_rates()) {
    const auto allows = [rate](Rate limit) { return rate == limit || surely_slower(rate, limit); };
    if (!limits.empty() && is_advertised(rate) && std::ranges::all_of(limits, allows))
      common = rate;
  }
  return common;
}

bool has_like_link(const RecordedPort& a, const RecordedPort& b) {
  if (a.width != b.width || a.speed != b.speed) return false;
  const EndPort* one = is_live() ? fabric().find(a.guid) : nullptr;
  const EndPort* other = is_live() ? fabric().find(b.guid) : nullptr;
  return !one || !other || legacy_speed_of(*one) == legacy_speed_of(*other);
}

bool carries_less(Rate a, Rate b) { return order_is_disputed(a, b) ? a > b : a < b; }

}  // namespace ibconform
