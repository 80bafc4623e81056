// PathRecords whose destination is a multicast group.
#include "harness/runner/check.h"
#include "suites/support/groups.h"

namespace ibconform {
namespace {

Query<PathRecord> path_to(Gid mgid) {
  return Query<PathRecord>().where(PathRecord::dgid, mgid).where(PathRecord::numb_path, 1);
}

const std::vector<const Field*> path_fields = {&PathRecord::dgid,    &PathRecord::dlid,
                                               &PathRecord::tclass,  &PathRecord::pkey,
                                               &PathRecord::sl,      &PathRecord::mtu_selector,
                                               &PathRecord::mtu,     &PathRecord::rate_selector,
                                               &PathRecord::rate,    &PathRecord::lifetime_selector,
                                               &PathRecord::lifetime};

PathRecord path_of(const Member& group) {
  return PathRecord()
      .set(PathRecord::dgid, group[Member::mgid])
      .set(PathRecord::dlid, group[Member::mlid])
      .set(PathRecord::tclass, group[Member::tclass])
      .set(PathRecord::pkey, group[Member::pkey])
      .set(PathRecord::sl, group[Member::sl])
      .set(PathRecord::mtu_selector, Selector::exactly)
      .set(PathRecord::mtu, group[Member::mtu])
      .set(PathRecord::rate_selector, Selector::exactly)
      .set(PathRecord::rate, group[Member::rate])
      .set(PathRecord::lifetime_selector, Selector::exactly)
      .set(PathRecord::lifetime, group[Member::lifetime]);
}

CHECK(McastPath, Existing, .id = "mcast.path.broadcast", .basis = Basis::convention,
      .statement = "The path to a broadcast group has the group's MLID and parameters") {
  for (const Member& group : existing_groups()) {
    expect_fields(sa().get(path_to(group[Member::mgid])), path_of(group).bytes, path_fields);
  }
}

CHECK(McastPath, Absent, .id = "mcast.path.absent", .basis = Basis::convention,
      .statement = "There is no path to a group that does not exist") {
  need_multicast();
  expect_status(sa().get(path_to(fresh_mgid())), Status::no_records);
  expect_no_records(sa().table(path_to(fresh_mgid(0xff15'1bc0))));
}

CHECK(McastPath, FromMember, .id = "mcast.path.member", .level = Level::write,
      .statement = "A member's path to its group has the group's MLID and parameters") {
  const Member group = marked_group();
  const Gid mgid = group[Member::mgid];
  expect_fields(sa().get(path_to(mgid).where(PathRecord::sgid, own_gid())), path_of(group).bytes,
                path_fields);
  expect_fields(sa().table(path_to(mgid).where(PathRecord::slid, fabric().self().lid())),
                path_of(group).bytes, path_fields);
}

CHECK(McastPath, FromOutsider, .id = "mcast.path.non_member", .level = Level::write,
      .basis = Basis::convention, .statement = "A port outside a group has no path to it") {
  const Gid mgid = marked_group()[Member::mgid];
  const EndPort& other = *partners().front();
  expect_no_records(sa().table(path_to(mgid).where(PathRecord::sgid, other.gid())));
  expect_no_records(sa().table(path_to(mgid).where(PathRecord::slid, other.lid())));
}

CHECK(McastPath, Routing, .id = "mcast.path.flow_label", .level = Level::write,
      .statement = "The path to a group has the group's FlowLabel and HopLimit") {
  const Member group = marked_group();
  const auto reply = sa().get(path_to(group[Member::mgid]).where(PathRecord::sgid, own_gid()));
  require_ok(reply);

  // The two share a word with RawTraffic.
  const size_t word = PathRecord::raw_traffic.offset;
  const uint32_t label = group[Member::flow_label] << 8;
  const uint64_t actual = read_bits(reply.record().bytes, word, 32);
  if (actual == (__builtin_bswap32(label) | group[Member::hop_limit])) {
    about(reply).fail("FlowLabel is in host byte order", Member::flow_label.text_in(group.bytes),
                      PathRecord::flow_label.text_in(reply.record().bytes));
    return;
  }
  about(reply).expect_field(PathRecord::flow_label, group[Member::flow_label]);
  about(reply).expect_field(PathRecord::hop_limit, group[Member::hop_limit]);
}

struct Component {
  std::string_view name;
  const Field& of_path;
  const Field& of_group;
};

Component component(const Field& of_path, const Field& of_group) {
  return {of_path.name, of_path, of_group};
}

SUITE(McastPathFilter, std::vector{component(PathRecord::dlid, Member::mlid),
                                   component(PathRecord::flow_label, Member::flow_label),
                                   component(PathRecord::hop_limit, Member::hop_limit),
                                   component(PathRecord::tclass, Member::tclass),
                                   component(PathRecord::pkey, Member::pkey),
                                   component(PathRecord::sl, Member::sl)});

CHECK_P(McastPathFilter, Matches, .id = "mcast.path.filter", .level = Level::write,
        .basis = Basis::convention,
        .statement = "The path to a group is found only with the group's own value") {
  const Member group = marked_group();
  Query<PathRecord> query = path_to(group[Member::mgid]).where(PathRecord::sgid, own_gid());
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
    const auto reply = sa().table(path_to(ipoib_broadcast_gid(key)));
    if (!expect_status(reply, Status::ok)) continue;
    about(reply).expect(reply.table.empty(), "a group of another partition is visible",
                        "no records", words("a path with P_Key {}", key));
  }
}

}  // namespace
}  // namespace ibconform
