// Multicast groups of this run's own, and the requests that make and unmake them.
#pragma once

#include "suites/support/findings.h"
#include "suites/support/own_port.h"

namespace ibconform {

using Member = McMemberRecord;

// Skips unless the SA advertises multicast.
void need_multicast();

// An MGID that nobody has used. `head` is its first four bytes: 0xff, flags, scope and signature.
Gid fresh_mgid(uint32_t head = 0xff12'1bc0);

// The least that a join or a leave of this port, or of another, must name.
Query<Member> membership(Gid mgid, uint8_t state = join_state::full);
Query<Member> membership_of(Gid port, Gid mgid, uint8_t state = join_state::full);
// The least that the creation of a group must name.
Query<Member> creation(Gid mgid, uint8_t state = join_state::full);
// These ask for one record for each group, not for each member: untrusted or, where the SA
// ignores that, for the groups that this port is in.
Query<Member> any_group();
Query<Member> group_query(Gid mgid);
// With the key, this finds one record for each member.
inline Query<Member> members_query(Gid mgid) { return Query<Member>().where(Member::mgid, mgid); }

// Each abandons the case if the SA refuses.
Member join(const Query<Member>& request);
void leave(Gid mgid);

// What describes a group, and is the same in the record of each member.
const FieldList& group_fields();

bool expect_no_group(Gid mgid);
// The SA refuses with this status: a Set then creates no group, and a Delete takes none away.
void expect_refused(const Reply<Member>& reply, Status status);

// Every join and leave makes the SM reprogram the switches, so checks that only need some group
// share these two, which last until the run ends. Ask for them before any other write.

// Has the largest MTU and rate that the SA grants this port.
Member widest_group();
// Has the least MTU and rate, and a different non-zero value in every other field.
Member marked_group();
Query<Member> marked_creation(Gid mgid);

// A few of IPoIB's broadcast groups, which stay while other groups come and go.
// Skips if there is none.
std::vector<Member> existing_groups();

constexpr unsigned all_mlids = raw(permissive_lid) - raw(first_multicast_lid);
inline auto among_mlids(unsigned count) {
  return Between(first_multicast_lid, first_multicast_lid + (count - 1));
}
// How many MLIDs the smallest switch holds; nothing if this port sees no switch that holds any.
std::optional<unsigned> mlid_capacity();

}  // namespace ibconform
