// The groups that the SM itself creates, which exist with or without members.
#include "harness/runner/check.h"
#include "suites/support/groups.h"

namespace ibconform {
namespace {

// OpenSM before 3.3.18 empties such a group at an invalid join, so only a lab's are tried.
Member well_known_group() {
  need_key();
  need_untrusted_answers();
  const Member widest = widest_group();
  for (const Member& group : accepted(sa().table(any_group())).records()) {
    if (group[Member::mtu] <= widest[Member::mtu] && group[Member::rate] <= widest[Member::rate] &&
        sa().table(Query<Member>().like(Member::mgid, group)).table.empty()) {
      return group;
    }
  }
  skip("needs a group that has no members, as on the fabric `uneven`", Lack::subject);
}

CHECK(McastWellKnown, InvalidJoin, .id = "mcast.well_known.invalid_join",
      .level = Level::disruptive, .needs = {Need::lab},
      .statement = "A join that is refused takes no member from a group that has no full one") {
  const Member group = well_known_group();
  const Gid mgid = group[Member::mgid];
  const Member listener = join(membership(mgid, join_state::non_member));

  for (const Query<Member>& request :
       {membership(mgid, 0), membership(mgid).where(Member::qkey, group[Member::qkey] ^ 1),
        membership(mgid).where(Member::mtu_selector, Selector::less).like(Member::mtu, group),
        membership(mgid).where(Member::rate_selector, Selector::less).like(Member::rate, group)}) {
    expect_status(sa().set(request), Status::invalid);
    const auto members = accepted(sa().table(Query<Member>().like(Member::mgid, group)));
    const bool stays = about(to_text(mgid))
                           .in(request.request(Method::set))
                           .expect(!members.table.empty(), "a refused join empties the group",
                                   "the member that it had", "no members");
    if (!stays) return;
    expect_records(members, table_of(listener));
  }
}

CHECK(McastWellKnown, Outlasts, .id = "mcast.well_known.last_leave", .level = Level::disruptive,
      .basis = Basis::convention, .needs = {Need::lab},
      .statement = "A group that the SM created stays as it is when its last full member leaves") {
  const Member group = well_known_group();
  join(membership(group[Member::mgid]));
  leave(group[Member::mgid]);
  expect_records(sa().table(group_query(group[Member::mgid])), table_of(group));
}

}  // namespace
}  // namespace ibconform
