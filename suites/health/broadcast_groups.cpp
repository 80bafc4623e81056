#include "suites/health/broadcast_groups.h"

#include "suites/support/own_port.h"
#include "suites/support/partitions.h"

namespace ibconform {

std::vector<McMemberRecord> needed_broadcast_groups() {
  return need_visible(broadcast_groups(),
                      "an IPoIB broadcast group in a partition that this port can see");
}

Subject group_named(const McMemberRecord& group) {
  return Subject::group(group[McMemberRecord::mgid]) + " of " +
         partition_named(group[McMemberRecord::pkey]);
}

bool shows_members_of(const McMemberRecord& group) {
  return std::ranges::count(sa().local().pkeys, partition_of(group[McMemberRecord::pkey]),
                            partition_of) > 0;
}

const std::set<const EndPort*>& members_of(const McMemberRecord& group) {
  auto& known = per_tables().get([] { return std::map<Gid, std::set<const EndPort*>>(); });
  const Gid mgid = group[McMemberRecord::mgid];
  if (known.contains(mgid) || !shows_members_of(group)) return known[mgid];
  auto query = Query<McMemberRecord>().where(McMemberRecord::mgid, mgid);
  if (!sa().trusted()) query.where(McMemberRecord::port_gid, own_gid());
  const auto reply = sa().table(query);
  std::set<const EndPort*>& members = known[mgid];
  for (const McMemberRecord& member : reply.records()) {
    if (const EndPort* port = fabric().find(member[McMemberRecord::port_gid].guid))
      members.insert(port);
  }
  return members;
}

}  // namespace ibconform
