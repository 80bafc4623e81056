// Finding groups and their members, and what an untrusted requester must not learn of them.
#include "harness/base/text.h"
#include "harness/runner/check.h"
#include "suites/support/filter_oracle.h"
#include "suites/support/groups.h"

namespace ibconform {
namespace {

const FieldList private_fields = {&Member::port_gid, &Member::join_state, &Member::proxy_join};

// Names the group alone, whatever the record shows of a member.
About about_group(const AnyReply& reply, const Member& group) {
  const auto mgid = [&group] { return Subject(to_text(group[Member::mgid])); };
  return About(mgid, &Member::layout, group.bytes).in(reply);
}

// This port's record in the marked group.
Member own_membership() {
  return marked_group().set(Member::port_gid, own_gid()).set(Member::join_state, join_state::full);
}

// A limited key finds a group of its partition as well as a full one does.
std::optional<bool> pkey_matches(const Request& request, const Field& field, ByteView record) {
  if (&field != &Member::pkey) return std::nullopt;
  return can_talk(Member::pkey.read(request.payload), Member::pkey.read(record));
}

// Other groups come and go, so every query also names something that only `group` has.
const Field* name_for(const Field* tested) {
  return tested == &Member::mgid ? static_cast<const Field*>(&Member::mlid) : &Member::mgid;
}

FilterOracle oracle_for(const Table& groups, const Field* narrowing) {
  return {.whole = groups, .base = any_group(), .narrowing = {narrowing}, .matches = pkey_matches};
}

SUITE(McastFilter,
      FieldList{&Member::mgid, &Member::qkey, &Member::mlid, &Member::tclass, &Member::pkey,
                &Member::sl, &Member::flow_label, &Member::hop_limit, &Member::scope});

CHECK_P(McastFilter, Existing, .id = "mcast.query.filter",
        .statement = "A component selects a broadcast group by its value, and zero is a value") {
  const Member group = existing_groups().front();
  oracle_for(table_of(group), name_for(param)).expect_filter(*param, group.bytes);
}

CHECK_P(McastFilter, Own, .id = "mcast.query.filter_own", .level = Level::write,
        .statement = "A component tells two new groups apart, and zero is a value") {
  const Member widest = widest_group();
  const Member marked = marked_group();
  // Both have this run's Q_Key, and no other group has.
  const Field* narrowing = param == &Member::qkey ? name_for(param) : &Member::qkey;
  oracle_for(table_of(widest, marked), narrowing).expect_filter(*param, marked.bytes);
}

CHECK(McastQuery, Lifetime, .id = "mcast.query.lifetime",
      .statement = "A query finds a group exactly when its packet lifetime obeys the selector") {
  const Member group = existing_groups().front();
  const auto with = [&](Selector selector) {
    return sa().table(group_query(group[Member::mgid])
                          .where(Member::lifetime_selector, selector)
                          .like(Member::lifetime, group));
  };
  expect_records(with(Selector::exactly), table_of(group));
  for (const Selector selector : {Selector::greater, Selector::less}) {
    const auto reply = with(selector);
    if (!expect_status(reply, Status::ok)) continue;
    about(reply).expect(reply.table.empty(), "the component is ignored", "no records",
                        count_of(reply.table.size(), "record"));
  }
}

// A port answers to more than one prefix.
std::optional<bool> same_port(const Request& request, const Field& field, ByteView record) {
  if (&field != &Member::port_gid) return std::nullopt;
  return Member::port_gid.read(request.payload).guid == Member::port_gid.read(record).guid;
}

bool has_plain_prefix(const Request& request) {
  const Gid asked = Member::port_gid.read(request.payload);
  return asked == Gid{} || asked.prefix == own_gid().prefix;
}

SUITE(McastMemberFilter, FieldList{&Member::port_gid, &Member::join_state});

CHECK_P(McastMemberFilter, Own, .id = "mcast.query.filter_member", .level = Level::write,
        .statement = "PortGID and JoinState select members, and zero is a value") {
  need_key();
  const Member member = own_membership();
  const Table whole = table_of(member);
  const FilterOracle oracle{.whole = whole,
                            .narrowing = {&Member::mgid},
                            .matches = same_port,
                            .may_send = has_plain_prefix};
  oracle.expect_filter(*param, member.bytes);
}

CHECK(McastQuery, Table, .id = "mcast.query.table", .cites = "o15.0.1.16",
      .statement = "The table lists each group once, with a multicast MGID, MLID, MTU and rate") {
  need_multicast();
  const auto reply = accepted(sa().table(any_group()));
  std::set<Gid> seen;
  for (const Member& group : reply.records()) {
    const About listed = about_group(reply, group);
    const Gid mgid = group[Member::mgid];
    const Mtu mtu = group[Member::mtu];
    const Rate rate = group[Member::rate];
    listed.expect(seen.insert(mgid).second, "MGID is repeated", "one record", "another");
    listed.expect_field(Member::mgid, mgid.multicast(), "multicast");
    listed.expect_field(Member::mlid, among_mlids(all_mlids), "multicast");
    listed.expect(mtu_bytes(mtu) > 0, "MTU is undefined", "a valid MTU", mtu);
    listed.expect(rate.code >= all_rates().front().code, "Rate is undefined", "a valid Rate", rate);
  }
}

CHECK(McastQuery, Listed, .id = "mcast.query.listed", .level = Level::write, .cites = "o15.0.1.16",
      .statement = "The table of all groups holds the new ones, once each") {
  const Member widest = widest_group();
  const Table ours = table_of(widest, marked_group());
  const auto is_ours = [](ByteView group) { return Member::qkey.read(group) == sa().run_tag(); };
  expect_records(only(sa().table(any_group()), is_ours), ours);
}

CHECK(McastQuery, GetNone, .id = "mcast.query.get.none", .basis = Basis::convention,
      .statement = "With no matching group, Get gives NO_RECORDS and GetTable an empty table") {
  need_multicast();
  for (const Query<Member>& query :
       {group_query(fresh_mgid()), group_query({}), any_group().where(Member::mlid, Lid{0}),
        Query<Member>().where(Member::port_gid, Gid{})}) {
    expect_finds_nothing(query);
  }
}

CHECK(McastQuery, GetOne, .id = "mcast.query.get.one",
      .statement = "Get by MGID gives the record that the table holds") {
  for (const Member& group : existing_groups()) {
    expect_fields(sa().get(group_query(group[Member::mgid])), group.bytes, Member::layout.fields);
  }
}

CHECK(McastQuery, GetMany, .id = "mcast.query.get.many", .level = Level::write,
      .cites = "C15-0.1.30", .statement = "Get that matches two groups gives TOO_MANY") {
  widest_group();
  marked_group();
  expect_status(sa().get(any_group().where(Member::qkey, sa().run_tag())), Status::too_many);
}

void expect_anonymous(const Reply<Member>& reply) {
  require_ok(reply);
  for (const Member& record : reply.records()) {
    held();
    for (const Field* field : private_fields) {
      if (field->zero_in(record.bytes)) continue;
      about_group(reply, record)
          .fail(words("{} is shown", field->name), "zero", field->text_in(record.bytes));
      return;
    }
  }
}

CHECK(McastTrust, Existing, .id = "mcast.trust.groups",
      .statement = "An untrusted requester sees no PortGID, JoinState or ProxyJoin of any group") {
  need_untrusted_answers();
  need_multicast();
  const auto reply = sa().table(any_group());
  expect_anonymous(reply);
  need(reply.table, "a multicast group in a partition of this port");
}

CHECK(McastTrust, Own, .id = "mcast.trust.hidden", .level = Level::write,
      .statement = "An untrusted requester does not see who is in a group, even by PortGID") {
  need_untrusted_answers();
  const Member group = marked_group();
  const Query<Member> by_group = group_query(group[Member::mgid]);
  for (const auto& query : {by_group, Query<Member>(by_group).where(Member::port_gid, own_gid())}) {
    for (const auto& reply : {sa().get(query), sa().table(query)}) {
      expect_anonymous(reply);
      expect_fields(reply, group.bytes, group_fields());
    }
  }
}

CHECK(McastTrust, Shown, .id = "mcast.trust.shown", .level = Level::write,
      .statement = "A trusted requester sees a group's member, with its JoinState") {
  need_key();
  const Member member = own_membership();
  const auto query = Query<Member>().like(Member::mgid, member);
  expect_fields(sa().table(query), member.bytes, Member::layout.fields);
  expect_fields(sa().get(query), member.bytes, Member::layout.fields);
}

bool is_named(const Member& member) {
  return member[Member::port_gid].guid != Guid{} && member[Member::join_state] != 0;
}

CHECK(McastQuery, Members, .id = "mcast.query.members",
      .statement = "A broadcast group lists each member once, with the group's own values") {
  need_key();
  size_t members = 0;
  for (const Member& group : existing_groups()) {
    const auto reply = accepted(sa().table(Query<Member>().like(Member::mgid, group)));
    members += reply.table.size();
    std::set<Gid> seen;
    for (const Member& member : reply.records()) {
      const About record = about(reply, member);
      for (const Field* field : group_fields()) record.expect_like(*field, group.bytes);
      if (!record.expect(is_named(member), "a member is hidden", "PortGID and JoinState", "a zero"))
        continue;
      record.expect(seen.insert(member[Member::port_gid]).second, "record repeated",
                    "one record for each member", "another");
    }
  }
  need(members > 0, "a broadcast group with members");
}

CHECK(McastQuery, Partition, .id = "mcast.query.partition",
      .statement = "Only groups in the requester's partitions are visible, trusted or not") {
  need_multicast();
  std::vector<Query<Member>> queries = {any_group()};
  for (const PKey key : others_partitions()) {
    queries.push_back(members_query(ipoib_broadcast_gid(key)));
  }
  for (const Query<Member>& query : queries) {
    const auto reply = accepted(sa().table(query));
    for (const Member& group : reply.records()) {
      const PKey key = group[Member::pkey];
      if (!about_group(reply, group)
               .expect(is_own_partition(key), "a group of another partition is visible",
                       "only P_Keys that this port holds", key))
        return;
    }
  }
}

}  // namespace
}  // namespace ibconform
