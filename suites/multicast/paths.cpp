// PathRecords whose destination is a multicast group.
#include "harness/results/circumstance.h"
#include "harness/runner/check.h"
#include "suites/support/groups.h"

namespace ibconform {
namespace {

using P = PathRecord;

Query<P> path_to_group(Gid mgid) { return Query<P>().where(P::dgid, mgid).where(P::numb_path, 1); }

const FieldList path_fields = {
    &P::dgid,         &P::dlid, &P::tclass,        &P::pkey, &P::sl,
    &P::mtu_selector, &P::mtu,  &P::rate_selector, &P::rate, &P::lifetime_selector,
    &P::lifetime};

PathRecord path_of(const Member& group) {
  return P()
      .set(P::dgid, group[Member::mgid])
      .set(P::dlid, group[Member::mlid])
      .set(P::tclass, group[Member::tclass])
      .set(P::pkey, group[Member::pkey])
      .set(P::sl, group[Member::sl])
      .set(P::mtu_selector, Selector::exactly)
      .set(P::mtu, group[Member::mtu])
      .set(P::rate_selector, Selector::exactly)
      .set(P::rate, group[Member::rate])
      .set(P::lifetime_selector, Selector::exactly)
      .set(P::lifetime, group[Member::lifetime]);
}

CHECK(McastPath, Existing, .id = "mcast.path.broadcast", .basis = Basis::convention,
      .statement = "The path to a broadcast group has the group's MLID and parameters") {
  for (const Member& group : existing_groups()) {
    expect_fields(sa().get(path_to_group(group[Member::mgid])), path_of(group).bytes, path_fields);
  }
}

CHECK(McastPath, Absent, .id = "mcast.path.absent", .basis = Basis::convention,
      .statement = "There is no path to a group that does not exist") {
  need_multicast();
  expect_status(sa().get(path_to_group(fresh_mgid())), Status::no_records);
  expect_no_records(sa().table(path_to_group(fresh_mgid(0xff15'1bc0))));
}

CHECK(McastPath, ByMlid, .id = "mcast.path.mlid_alone", .basis = Basis::convention,
      .statement = "An MLID without the group's MGID names no path") {
  const Lid mlid = existing_groups().front()[Member::mlid];
  expect_no_records(sa().table(Query<P>().where(P::dlid, mlid).where(P::numb_path, 1)));
}

CHECK(McastPath, FromMember, .id = "mcast.path.member", .level = Level::write,
      .statement = "A member's path to its group has the group's MLID and parameters") {
  const Member group = marked_group();
  const Gid mgid = group[Member::mgid];
  for (const auto& reply : {sa().get(path_to_group(mgid).where(P::sgid, own_gid())),
                            sa().table(path_to_group(mgid).where(P::slid, fabric().self().lid()))})
    expect_fields(reply, path_of(group).bytes, path_fields);
}

CHECK(McastPath, FromOutsider, .id = "mcast.path.non_member", .level = Level::write,
      .basis = Basis::convention, .statement = "A port outside a group has no path to it") {
  const Gid mgid = marked_group()[Member::mgid];
  const EndPort& other = *partners().front();
  expect_no_records(sa().table(path_to_group(mgid).where(P::sgid, other.gid())));
  expect_no_records(sa().table(path_to_group(mgid).where(P::slid, other.lid())));
}

CHECK(McastPath, Routing, .id = "mcast.path.flow_label", .level = Level::write,
      .statement = "The path to a group has the group's FlowLabel and HopLimit") {
  const Member group = marked_group();
  const auto reply =
      accepted(sa().get(path_to_group(group[Member::mgid]).where(P::sgid, own_gid())));

  // The two share a word with RawTraffic.
  const size_t word = P::raw_traffic.offset;
  const uint32_t label = group[Member::flow_label] << 8;
  const uint64_t actual = read_bits(reply.record().bytes, word, 32);
  if (actual == (__builtin_bswap32(label) | group[Member::hop_limit])) {
    about(reply).fail("FlowLabel is in host byte order", Member::flow_label.text_in(group.bytes),
                      P::flow_label.text_in(reply.record().bytes));
    return;
  }
  about(reply).expect_field(P::flow_label, group[Member::flow_label]);
  about(reply).expect_field(P::hop_limit, group[Member::hop_limit]);
}

struct GroupComponent {
  const Field& of_path;
  const Field& of_group;
  std::string_view name = of_path.name;
};

SUITE(McastPathFilter, std::vector<GroupComponent>{{P::dlid, Member::mlid},
                                                   {P::flow_label, Member::flow_label},
                                                   {P::hop_limit, Member::hop_limit},
                                                   {P::tclass, Member::tclass},
                                                   {P::pkey, Member::pkey},
                                                   {P::sl, Member::sl}});

CHECK_P(McastPathFilter, Matches, .id = "mcast.path.filter", .level = Level::write,
        .basis = Basis::convention,
        .statement = "The path to a group is found only with the group's own value") {
  const Member group = marked_group();
  Query<P> query = path_to_group(group[Member::mgid]).where(P::sgid, own_gid());
  Bytes value = param.of_group.value_in(group.bytes);
  query.AnyQuery::where(param.of_path, value);
  expect_fields(sa().table(query), path_of(group).bytes, path_fields);

  value.back() ^= 4;
  query.AnyQuery::where(param.of_path, value);
  expect_no_records(sa().table(query));

  if (param.of_group.zero_in(group.bytes)) return;
  query.AnyQuery::where(param.of_path, Bytes(value.size()));
  expect_no_records(sa().table(query));
}

CHECK(McastPath, Partition, .id = "mcast.path.partition", .basis = Basis::convention,
      .statement = "There is no path to a group in a partition that the requester is not in") {
  need_multicast();
  need_key();
  for (const PKey key :
       need(others_partitions(), "a port that is in a partition that this port is not in")) {
    const auto reply = sa().table(path_to_group(ipoib_broadcast_gid(key)));
    if (!expect_status(reply, Status::ok)) continue;
    const bool is_that_group =
        reply.table.size() == 1 && reply.record()[P::dgid] == ipoib_broadcast_gid(key);
    about(reply)
        .where(Circumstance::group_of_another_partition, is_that_group)
        .expect(reply.table.empty(), "a group of another partition is visible", "no records",
                words("a path with P_Key {}", key));
  }
}

}  // namespace
}  // namespace ibconform
