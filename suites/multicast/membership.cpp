// Joining and leaving a group, for this port and by proxy.
#include "harness/runner/check.h"
#include "suites/support/groups.h"
#include "suites/support/paths.h"
#include "suites/support/rate_codes.h"

namespace ibconform {
namespace {

using join_state::full, join_state::non_member, join_state::send_only;

Query<Member> member_query(Gid mgid, Gid port) {
  return members_query(mgid).where(Member::port_gid, port);
}

// The reply, and the table if we may see it, give the port this JoinState.
void expect_state(const Reply<Member>& reply, uint8_t state) {
  require_ok(reply);
  const Member request = Member::from(reply.request.payload);
  expect_echo(reply, {&Member::mgid, &Member::port_gid});
  about(reply).expect_field(Member::join_state, state);
  if (!sa().trusted()) return;
  const auto stored =
      accepted(sa().table(member_query(request[Member::mgid], request[Member::port_gid])));
  about(reply).expect_that(stored.record()[Member::join_state], Eq(state),
                           "the table holds another JoinState");
}

CHECK(McastJoin, Least, .id = "mcast.join.least", .level = Level::write, .cites = "o15-0.2.4",
      .statement = "A join that names only MGID, PortGID and JoinState gets the group's values") {
  const Member group = marked_group();
  const auto reply = sa().set(membership(group[Member::mgid]));
  expect_state(reply, full);
  expect_fields(reply, group.bytes, group_fields());
}

CHECK(McastJoin, Matching, .id = "mcast.join.matching", .level = Level::write, .cites = "o15-0.2.4",
      .statement = "A join that names every one of the group's values succeeds") {
  const Member group = marked_group();
  const Query<Member> request = naming(group, group_fields(), membership(group[Member::mgid]));
  expect_fields(sa().set(request), group.bytes, group_fields());
}

SUITE(McastMismatch,
      FieldList{&Member::qkey, &Member::mlid, &Member::tclass, &Member::pkey, &Member::lifetime,
                &Member::sl, &Member::flow_label, &Member::hop_limit, &Member::scope});

CHECK_P(McastMismatch, Refused, .id = "mcast.join.mismatch", .level = Level::write,
        .cites = "o15-0.2.4, o15.0.1.13",
        .statement = "A join that names a value other than the group's is refused") {
  const Member group = marked_group();
  Bytes other = param->value_in(group.bytes);
  other.back() ^= 4;
  Query<Member> request = membership(group[Member::mgid]);
  request.AnyQuery::where(*param, other);
  if (param == &Member::lifetime) request.where(Member::lifetime_selector, Selector::exactly);

  expect_status(sa().set(request), Status::invalid);
  expect_fields(sa().get(group_query(group[Member::mgid])), group.bytes, group_fields());
}

CHECK(McastJoin, NoState, .id = "mcast.join.no_state", .level = Level::write, .cites = "o15-0.2.4",
      .statement = "A join with JoinState 0 is refused") {
  expect_status(sa().set(membership(widest_group()[Member::mgid], 0)), Status::invalid);
}

CHECK(McastJoin, Absent, .id = "mcast.join.absent", .level = Level::write,
      .cites = "o15.0.1.3, o15.0.1.9",
      .statement = "A join of a group that does not exist is refused and creates none") {
  expect_refused(sa().set(membership(fresh_mgid(), full)), Status::insufficient_components);
  // Two rules are broken, and either may be the one that is named.
  const auto reply = sa().set(membership(fresh_mgid(), non_member));
  if (reply.status != Status::insufficient_components) expect_status(reply, Status::invalid);
}

CHECK(McastJoin, Merges, .id = "mcast.join.merge", .level = Level::write,
      .cites = "o15.0.1.11, o15.0.1.12",
      .statement = "Each further join adds its JoinState bits, and one leave removes them all") {
  const Gid mgid = fresh_mgid();
  expect_state(sa().set(creation(mgid)), full);
  expect_state(sa().set(membership(mgid, send_only)), full | send_only);
  expect_state(sa().set(membership(mgid, full)), full | send_only);
  expect_state(sa().set(membership(mgid, non_member)), full | send_only | non_member);

  expect_state(sa().remove(membership(mgid, full | send_only | non_member)), 0);
  expect_no_group(mgid);
}

CHECK(McastLeave, Partial, .id = "mcast.leave.partial", .level = Level::write,
      .cites = "o15-0.1.14", .statement = "A leave removes only the JoinState bits that it names") {
  const Gid mgid = fresh_mgid();
  const Member group = join(creation(mgid, full | non_member | send_only));
  expect_state(sa().remove(membership(mgid, non_member)), full | send_only);
  expect_state(sa().remove(membership(mgid, send_only)), full);
  expect_fields(sa().get(group_query(mgid)), group.bytes, group_fields());
}

CHECK(McastLeave, Last, .id = "mcast.leave.last", .level = Level::write, .cites = "o15.0.1.14",
      .statement = "A group goes with its last full member, whatever else was joined") {
  const Gid mgid = fresh_mgid();
  join(creation(mgid, full | non_member));
  leave(mgid);
  if (!expect_no_group(mgid)) return;
  expect_status(sa().remove(membership(mgid)), Status::invalid);
  expect_refused(sa().set(creation(mgid, non_member)), Status::invalid);
}

SUITE(McastBadLeave,
      std::vector<NamedValue<uint8_t>>{
          {"no_bits", 0}, {"other_bit", non_member}, {"extra_bit", full | send_only}});

CHECK_P(McastBadLeave, Refused, .id = "mcast.leave.not_held", .level = Level::write,
        .cites = "o15-0.1.14",
        .statement = "A leave that names no bit, or a bit that is not held, is refused") {
  expect_refused(sa().remove(membership(widest_group()[Member::mgid], param.value)),
                 Status::invalid);
}

SUITE(McastLeaveComponents, FieldList{&Member::mgid, &Member::port_gid, &Member::join_state});

CHECK_P(McastLeaveComponents, Required, .id = "mcast.leave.components", .level = Level::write,
        .basis = Basis::convention,
        .statement = "A leave without MGID, PortGID or JoinState is refused as insufficient") {
  expect_refused(sa().remove(membership(widest_group()[Member::mgid]).without(*param)),
                 Status::insufficient_components);
}

CHECK(McastLeave, Absent, .id = "mcast.leave.absent", .level = Level::write, .cites = "o15.0.1.15",
      .statement = "A leave of a group that does not exist is refused") {
  expect_status(sa().remove(membership(fresh_mgid())), Status::invalid);
}

CHECK(McastPartition, Own, .id = "mcast.partition.own", .level = Level::write,
      .basis = Basis::convention,
      .statement = "A port creates and sees a group in its partitions, limited or full") {
  std::vector<PKey> keys = own_pkeys();
  std::ranges::stable_sort(keys, {}, is_full_member);
  if (keys.size() > 2) keys = {keys.front(), keys.back()};
  for (const PKey key : keys) {
    const Gid mgid = fresh_mgid();
    const Query<Member> request = creation(mgid).where(Member::pkey, as_full_member(key));
    if (!expect_echo(sa().set(request), {&Member::pkey})) continue;
    expect_fields(sa().get(group_query(mgid)), request.record().bytes, {&Member::pkey});
  }
}

CHECK(McastPartition, Foreign, .id = "mcast.partition.foreign", .level = Level::disruptive,
      .statement = "A port cannot create a group in a partition that it is not in") {
  expect_refused(sa().set(creation(fresh_mgid()).where(Member::pkey, foreign_pkey())),
                 Status::invalid);
}

CHECK(McastPartition, Invalid, .id = "mcast.partition.invalid", .level = Level::disruptive,
      .cites = "C10-116", .statement = "A group cannot have an invalid P_Key") {
  for (const PKey key : {PKey{0}, as_full_member(PKey{0})}) {
    expect_refused(sa().set(creation(fresh_mgid()).where(Member::pkey, key)), Status::invalid);
  }
}

CHECK(McastJoin, Broadcast, .id = "mcast.join.broadcast", .level = Level::disruptive,
      .cites = "o15-0.2.4",
      .statement = "IPoIB's join of the broadcast group succeeds, also with its MTU and rate") {
  const Member group = existing_groups().front();
  const Gid mgid = group[Member::mgid];
  need(sa().table(group_query(mgid).where(Member::port_gid, own_gid())).table.empty(),
       "a port that is not in the broadcast group already");
  const Member widest = widest_group();
  need(group[Member::rate] <= widest[Member::rate] && group[Member::mtu] <= widest[Member::mtu],
       "a port that has the broadcast group's MTU and rate");
  Query<Member> request = membership(mgid).like(Member::pkey, group);
  expect_fields(sa().set(request), group.bytes, group_fields());
  request.like(Member::mtu_selector, group).like(Member::mtu, group);
  request.like(Member::rate_selector, group).like(Member::rate, group);
  expect_fields(sa().set(request), group.bytes, group_fields());
}

CHECK(McastProxy, Create, .id = "mcast.proxy.create", .level = Level::disruptive,
      .cites = "o15-0.1.2, o15-0.2.1",
      .statement = "A port creates and deletes a group for another, without joining it") {
  need_untrusted_answers();
  const Gid other = partners().front()->gid();
  const Gid mgid = fresh_mgid();
  expect_state(sa().set(creation(mgid).where(Member::port_gid, other)), full);
  expect_refused(sa().remove(membership(mgid)), Status::invalid);

  expect_state(sa().remove(membership_of(other, mgid)), 0);
  expect_no_group(mgid);
}

CHECK(McastProxy, Members, .id = "mcast.proxy.members", .level = Level::disruptive,
      .cites = "o15.0.1.14, C15-0.1.30",
      .statement = "Members join and leave one by one, and a group lasts while one is full") {
  need_untrusted_answers();
  need_key();
  const Gid other = partners().front()->gid();
  const Gid mgid = fresh_mgid();
  const Member own = join(marked_creation(mgid));
  const Member proxied = join(membership_of(other, mgid));
  const auto members = members_query(mgid);
  expect_records(sa().table(members), table_of(own, proxied));
  expect_status(sa().get(members), Status::too_many);
  expect_fields(sa().get(group_query(mgid)), own.bytes, group_fields());

  expect_state(sa().remove(membership(mgid)), 0);
  expect_records(sa().table(members), table_of(proxied));
  expect_state(sa().set(membership(mgid, non_member)), non_member);

  require_ok(sa().remove(membership_of(other, mgid)));
  expect_no_group(mgid);
}

// The byte whose highest bit is ProxyJoin.
std::string flag_byte(const Reply<Member>& reply) {
  return "0x" + to_hex(Bytes{accepted(reply).record().bytes[Member::proxy_join.offset / 8]});
}

CHECK(McastProxy, Flag, .id = "mcast.proxy.flag", .level = Level::disruptive, .cites = "o15-0.1.2",
      .statement = "ProxyJoin is set in, and selects, the memberships made for another port") {
  need_key();
  const Gid other = partners().front()->gid();
  const Gid mgid = fresh_mgid();
  join(marked_creation(mgid));
  join(membership_of(other, mgid));

  const auto own = sa().get(member_query(mgid, own_gid()));
  about(own).expect(flag_byte(own) == "0x00", "ProxyJoin is set for the port itself", "0x00",
                    flag_byte(own));
  const auto proxy = sa().get(member_query(mgid, other));
  const char* symptom =
      flag_byte(proxy) == "0x01" ? "ProxyJoin is in the lowest bit" : "ProxyJoin is zero";
  if (!about(proxy).expect(proxy.record()[Member::proxy_join], symptom, "0x80", flag_byte(proxy)))
    return;
  const auto by_flag =
      member_query(mgid, other).without(Member::port_gid).where(Member::proxy_join, true);
  expect_records(sa().table(by_flag), proxy.table);
}

CHECK(McastProxy, Unknown, .id = "mcast.proxy.unknown_port", .level = Level::disruptive,
      .basis = Basis::convention, .statement = "A join for a port that does not exist is refused") {
  expect_refused(sa().set(creation(fresh_mgid()).where(Member::port_gid, unused_gid())),
                 Status::invalid);
}

CHECK(McastProxy, Outsider, .id = "mcast.proxy.partition", .level = Level::disruptive,
      .statement = "A port outside a group's partition cannot be joined to it") {
  need_key();
  for (const PKey key : own_pkeys()) {
    for (const EndPort& port : fabric().end_ports()) {
      if (!is_host(port.node) || is_in_partition(port, key)) continue;
      const Gid mgid = fresh_mgid();
      join(marked_creation(mgid).where(Member::pkey, as_full_member(key)));
      expect_status(sa().set(membership_of(port.gid(), mgid)), Status::invalid);
      return;
    }
  }
  skip("needs a host that is outside one of this port's partitions", Lack::subject);
}

bool may_carry(const EndPort& port, const Member& group) {
  const Rate rate = group[Member::rate];
  return !surely_slower(port.rate().value_or(rate), rate) &&
         port.info[PortInfoRecord::neighbor_mtu] >= group[Member::mtu];
}

CHECK(McastProxy, TooSlow, .id = "mcast.proxy.too_slow", .level = Level::disruptive,
      .statement = "A port whose MTU or rate is below a group's cannot be joined to it") {
  const Member group = widest_group();
  std::vector<const EndPort*> lesser = partners();
  std::erase_if(lesser, [&](const EndPort* port) { return may_carry(*port, group); });
  for (const EndPort* port : need(lesser, "a host with a lower MTU or rate than this port")) {
    expect_status(sa().set(membership_of(port->gid(), group[Member::mgid])), Status::invalid);
  }
}

}  // namespace
}  // namespace ibconform
