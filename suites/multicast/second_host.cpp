// Groups that a second host acts in, or vanishes from.
#include "harness/runner/check.h"
#include "suites/support/groups.h"
#include "suites/support/lab.h"

namespace ibconform {
namespace {

Reply<Member> roll_call(Gid mgid) { return sa().table(members_query(mgid)); }

CHECK(
    McastSecondHost, Joins, .id = "mcast.second_host.join", .level = Level::disruptive,
    .cites = "o15-0.2.4, o15.0.1.14", .needs = {Need::lab},
    .statement = "Another host joins a group by itself, and keeps it after its creator has left") {
  need_key();
  const auto other = client_at(*partners().front());
  const Gid mgid = mgid_shared_with(*other);
  const Member own = join(marked_creation(mgid));

  const auto joined = other->set(membership_of(other->local().gid, mgid));
  if (!expect_fields(joined, own.bytes, group_fields())) return;
  expect_records(roll_call(mgid), table_of(own, joined.record()));
  leave(mgid);
  expect_records(roll_call(mgid), joined.table);
  require_ok(other->remove(membership_of(other->local().gid, mgid)));
  expect_no_group(mgid);
}

CHECK(McastSecondHost, Guarded, .id = "mcast.second_host.guarded", .level = Level::disruptive,
      .cites = "o15-0.2.1", .needs = {Need::lab},
      .statement = "No other host can change or end a membership that a port made for itself") {
  need_key();
  const auto other = client_at(*partners().front());
  const Gid mgid = mgid_shared_with(*other);
  const Member own = join(marked_creation(mgid));

  expect_status(other->set(membership(mgid, join_state::non_member)), Status::invalid);
  expect_status(other->remove(membership(mgid)), Status::invalid);
  expect_records(roll_call(mgid), table_of(own));
  // Before the other client looks for something of its own to undo.
  sa().undo_writes();
}

CHECK(
    McastSecondHost, Partition, .id = "mcast.second_host.partition", .level = Level::disruptive,
    .needs = {Need::lab},
    .statement = "A group that another host makes in another partition cannot be seen or joined") {
  const auto [host, key] = host_in_another_partition();
  const auto other = client_at(*host);
  const Gid mgid = mgid_shared_with(*other);
  require_ok(other->set(
      marked_creation(mgid).where(Member::port_gid, host->gid()).where(Member::pkey, key)));

  expect_no_records(roll_call(mgid));
  expect_no_group(mgid);
  expect_status(sa().set(membership(mgid)), Status::invalid);
}

CHECK(
    McastSecondHost, Vanishes, .id = "mcast.second_host.unplugged", .level = Level::disruptive,
    .needs = {Need::lab},
    .statement = "A port that goes leaves its groups, and takes those with no other full member") {
  need_key();
  const Gid spare = spare_gid();
  const Member lasting = join(marked_creation(fresh_mgid()));
  join(membership_of(spare, lasting[Member::mgid]));
  const Gid doomed = fresh_mgid();
  join(marked_creation(doomed).where(Member::port_gid, spare));
  join(membership(doomed, join_state::non_member));
  for (const EndPort* port : partners()) {
    if (port->gid() == spare) continue;
    join(membership_of(port->gid(), doomed, join_state::non_member));
  }

  const Unplugged unplugged;
  expect_no_group(doomed);
  expect_records(roll_call(lasting[Member::mgid]), table_of(lasting));
}

}  // namespace
}  // namespace ibconform
