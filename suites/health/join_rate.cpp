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
    if (!port.is_switch() && has_like_link(port, like)) ports.push_back(&port);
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
  const uint32_t mask = sa().class_port_info()[ClassPortInfo::capability_mask2];
  if (speed <= Speed::qdr) return true;
  if (speed <= Speed::edr) return (mask & sa_capability2::extended_speeds) != 0;
  return (mask & (speed == Speed::hdr ? sa_capability2::hdr : sa_capability2::ndr)) != 0;
}

// Another link or a QoS policy may have lowered `seen`. So it stands for the port only if the SA
// does not claim to know the port's speed, and reading an older field would give no less.
std::optional<Rate> rate_behind(Rate seen, const EndPort& port) {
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

}  // namespace

JoinRate join_rate_of(const EndPort& port) {
  auto& known = per_tables().get([] { return std::map<LinkKind, JoinRate>(); });
  const LinkKind kind = link_kind_of(port);
  if (!known.contains(kind)) known.emplace(kind, ask_for_join_rate(port));
  JoinRate rate = known.at(kind);
  // That a path claims more than the link carries is for path.rate to report.
  for (std::optional<Rate>* each : {&rate.granted, &rate.proven}) {
    if (*each && port.rate() && carries_less(*port.rate(), **each)) *each = port.rate();
  }
  return rate;
}

std::optional<Rate> common_rate(const std::vector<const EndPort*>& ports) {
  std::optional<Rate> common;
  std::vector<Rate> limits;
  for (const EndPort* port : ports) {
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

bool has_like_link(const EndPort& a, const EndPort& b) {
  return link_kind_of(a) == link_kind_of(b);
}

bool carries_less(Rate a, Rate b) { return order_is_disputed(a, b) ? a > b : a < b; }

}  // namespace ibconform
