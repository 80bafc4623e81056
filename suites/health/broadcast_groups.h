// What the checks of IPoIB share.
#pragma once

#include <set>

#include "suites/support/recorded.h"

namespace ibconform {

// What OpenSM gives a group unless it is told otherwise.
constexpr Rate usual_group_rate{3};
constexpr Mtu usual_group_mtu = Mtu::bytes_2048;

// Skips the case if there is none.
std::vector<McMemberRecord> needed_broadcast_groups();
Subject group_named(const McMemberRecord& group);

// The SA shows them only to a port of the group's partition.
bool shows_members_of(const McMemberRecord& group);
// The physical ports that have joined. Without the key, only this one can be seen to. A record has
// those that the group's tree reaches.
const std::set<const RecordedPort*>& members_of(const McMemberRecord& group);
// What its link takes, which may be less than the port supports. A join is held to the link.
Mtu mtu_of_link(const RecordedPort& port);

}  // namespace ibconform
