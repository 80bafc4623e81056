// Whether the SA lets each host join its broadcast groups, as validate_port_caps() in OpenSM's
// osm_sa_mcmember_record.c decides it.
#include "harness/wire/link.h"
#include "suites/health/broadcast_groups.h"
#include "suites/health/join_rate.h"
#include "suites/health/partition_entry.h"
#include "suites/support/partitions.h"
#include "suites/support/rate_codes.h"

namespace ibconform {
namespace {

using Group = McMemberRecord;

// Hosts are taken to use IPoIB unless it can be seen that none does.
bool is_in_use(const Group& group, const std::vector<Group>& all) {
  return !has_key() || !shows_members_of(group) ||
         std::ranges::any_of(all, [](const Group& each) { return !members_of(each).empty(); });
}

// The most that a port's hardware can do. `end_port` holds its capabilities.
Rate supported_rate(const PortInfoRecord& port, const PortInfoRecord& end_port) {
  using Info = PortInfoRecord;
  const bool extended = (end_port[Info::capability_mask] & port_capability::extended_speeds) != 0;
  const Speed speed = supports_xdr(port, end_port)
                          ? Speed::xdr
                          : fastest(port[Info::link_speed_supported],
                                    extended ? port[Info::link_speed_ext_supported] : 0);
  const Width width = widest(port[Info::link_width_supported]).value_or(Width::x1);
  return rate_of(width, speed).value_or(Rate{});
}

// What the host's link would run at with a sound cable.
Rate best_rate_of(const PartitionMember& host) {
  const RecordedPort& port = *host.port;
  Rate best = supported_rate(port.settings.values, port.settings.values);
  if (port.peer)
    best = std::min(best, supported_rate(topology().at(*port.peer).settings.values,
                                         capabilities_at(*port.peer)));
  return std::max(best, rate_of(port.width, port.speed).value_or(Rate{}));
}

// Lowering a group shuts nobody out, so it does not matter that some hosts may be hidden.
std::string how_to_let_in(const std::vector<const RecordedPort*>& hosts, const Group& group) {
  Rate rate = group[Group::rate];
  Mtu mtu = group[Group::mtu];
  std::vector<const RecordedPort*> slow;
  for (const RecordedPort* host : hosts) {
    if (mtu_bytes(mtu_of_link(*host)) > 0) mtu = std::min(mtu, mtu_of_link(*host));
    if (carries_less(join_rate_of(*host).granted.value_or(rate), rate)) slow.push_back(host);
  }
  if (!slow.empty()) rate = common_rate(slow).value_or(all_rates().front());
  const bool differs = rate != group[Group::rate] || mtu != group[Group::mtu];
  return differs ? how_to_regroup(group, rate, mtu) : "";
}

// Why the SA refuses one host's join.
struct Refusal {
  enum class Cause { mtu, rate, misread_rate, bad_link };

  PartitionMember host;
  Cause cause;
  std::string needs;
  std::string has;
  bool is_too_old;  // For the usual group too, so it is no sign of a change.
};

bool is_like_a_member(const RecordedPort& port, const Group& group) {
  using Links = std::vector<const RecordedPort*>;
  const auto has_like = [](const Links& links, const RecordedPort& own) {
    return std::ranges::any_of(links,
                               [&](const RecordedPort* link) { return has_like_link(*link, own); });
  };
  auto& kinds_by_group = per_tables().get([] { return std::map<Gid, Links>(); });
  Links& kinds = kinds_by_group[group[Group::mgid]];
  if (kinds.empty()) {
    for (const RecordedPort* member : members_of(group)) {
      if (!has_like(kinds, *member)) kinds.push_back(member);
    }
  }
  return has_like(kinds, port);
}

std::optional<Refusal> refusal_for_rate(const PartitionMember& host, const Group& group) {
  using enum Refusal::Cause;
  const Rate needed = group[Group::rate];
  const std::optional<Rate> link = rate_of(host.port->width, host.port->speed);
  std::optional<Rate> granted = join_rate_of(*host.port).granted;
  if (!is_live() && !granted) granted = link;
  if (!granted || !carries_less(*granted, needed)) return std::nullopt;
  const Rate real = link.value_or(*granted);
  // Where the link itself would do, a member shows best what this SA takes.
  if (!surely_slower(real, needed) && is_like_a_member(*host.port, group)) return std::nullopt;
  if (!carries_less(real, needed)) {
    return Refusal{
        host, misread_rate, to_text(needed),
        fmt::format("{} by the SM's reckoning, on a link of {}", to_text(*granted), to_text(real))};
  }
  const Rate best = best_rate_of(host);
  return Refusal{host, carries_less(best, needed) ? rate : bad_link, to_text(needed), to_text(real),
                 best < usual_group_rate};
}

std::vector<Refusal> refusals_of(const PartitionMembers& hosts, const Group& group) {
  std::vector<Refusal> refusals;
  for (const PartitionMember& host : hosts) {
    if (const Mtu mtu = mtu_of_link(*host.port);
        mtu < group[Group::mtu] && (is_live() || mtu != Mtu{})) {
      refusals.push_back({host, Refusal::Cause::mtu, to_text(group[Group::mtu]), to_text(mtu),
                          mtu < usual_group_mtu});
    }
    if (const auto refusal = refusal_for_rate(host, group)) refusals.push_back(*refusal);
  }
  return refusals;
}

// The SA learns a link's MTU and rate as it brings the port up; fabric.ports.active has the rest.
PartitionMembers active_hosts_in(PKey key) {
  PartitionMembers hosts = host_members_of(key);
  std::erase_if(hosts,
                [](const PartitionMember& host) { return host.port->state != PortState::active; });
  return hosts;
}

// An SA may take a speed that it does not advertise for a much lower one.
bool record_leaves_a_join_open(const Group& group) {
  return std::ranges::any_of(active_hosts_in(group[Group::pkey]), [&](const PartitionMember& host) {
    const auto [granted, proven] = join_rate_of(*host.port);
    return host.port->mtu == Mtu{} ||
           (!granted && (!proven || carries_less(*proven, group[Group::rate])) &&
            !is_like_a_member(*host.port, group));
  });
}

void report_closed_group(const Group& group, const PartitionMembers& hosts, const Refusal& first,
                         const std::string& remedy) {
  Finding finding{.symptom = "no host can join",
                  .object = group_named(group),
                  .expected = first.needs,
                  .actual = first.has,
                  .remedy = remedy};
  finding.affected = labels_of(hosts);
  report(std::move(finding));
}

void judge_joins(const Group& group, const std::vector<Group>& all) {
  using enum Refusal::Cause;
  const PartitionMembers hosts = active_hosts_in(group[Group::pkey]);
  const std::vector<Refusal> refusals = refusals_of(hosts, group);
  if (refusals.empty()) return;
  std::set<const RecordedPort*> refused;
  std::vector<const RecordedPort*> with_sound_links;
  for (const Refusal& refusal : refusals) {
    refused.insert(refusal.host.port);
    if (refusal.cause != bad_link) with_sound_links.push_back(refusal.host.port);
  }
  const std::string remedy = how_to_let_in(with_sound_links, group);
  if (refused.size() == hosts.size() && has_key() && sees_all_of(group[Group::pkey]))
    return report_closed_group(group, hosts, refusals.front(), remedy);

  const bool in_use = is_in_use(group, all);
  for (const auto& [host, cause, needs, has, is_too_old] : refusals) {
    report({.symptom = cause == mtu ? "MTU is below the group's" : "rate is below the group's",
            .object = label_at(host.address()),
            .expected = needs + " for " + group_named(group).text(),
            .actual = has,
            .advisory = cause != misread_rate && (is_too_old || !in_use),
            .remedy = cause == bad_link ? "" : remedy});
  }
}

bool has_in_table(const RecordedPort& port, PKey key) {
  return port.pkeys && std::ranges::count(*port.pkeys, key) > 0;
}

// Only `allow_both_pkeys` lets a port hold both keys. A member without the limited key would show
// that this SA does not refuse such ports.
void judge_keys(const Group& group) {
  if (!has_key()) return;
  const PKey key = as_full_member(group[Group::pkey]);
  const auto is_limited = [key](const RecordedPort* port) {
    return has_in_table(*port, PKey{partition_of(key)});
  };
  const auto holds_both = [&](const PartitionMember& host) {
    return host.full && is_limited(host.port);
  };
  const PartitionMembers hosts = active_hosts_in(key);
  if (std::ranges::none_of(hosts, holds_both) || members_of(group).empty() ||
      !std::ranges::all_of(members_of(group), is_limited))
    return;
  for (const PartitionMember& host : hosts) {
    about(label_at(host.address()))
        .expect(is_limited(host.port), "holds only the full key",
                words("both keys for {}", group_named(group)), "only the full key");
  }
}

CHECK(
    Ipoib, Joinable, .id = "fabric.ipoib.joinable", .scope = Scope::fabric, .needs = {Need::record},
    .statement = "Each host of a partition has the MTU and the rate to join its broadcast group") {
  const std::vector<Group> groups = needed_broadcast_groups();
  held();
  for (const Group& group : groups) {
    judge_joins(group, groups);
    judge_keys(group);
  }
  need(is_live() || std::ranges::none_of(groups, record_leaves_a_join_open),
       "the live fabric, to tell what rate the SA grants to links that are too new for it",
       Lack::sight);
}

}  // namespace
}  // namespace ibconform
