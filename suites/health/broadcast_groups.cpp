#include "suites/health/broadcast_groups.h"

#include "suites/support/own_port.h"
#include "suites/support/partitions.h"

namespace ibconform {
namespace {

std::vector<Guid> ask_for_members(Gid mgid) {
  auto query = Query<McMemberRecord>().where(McMemberRecord::mgid, mgid);
  if (!sa().trusted()) query.where(McMemberRecord::port_gid, own_gid());
  const auto reply = sa().table(query);
  std::vector<Guid> members;
  for (const McMemberRecord& member : reply.records())
    members.push_back(member[McMemberRecord::port_gid].guid);
  return members;
}

}  // namespace

std::vector<McMemberRecord> needed_broadcast_groups() {
  return need_visible(broadcast_groups(),
                      "an IPoIB broadcast group in a partition that this port can see");
}

Subject group_named(const McMemberRecord& group) {
  return Subject::group(group[McMemberRecord::mgid]) + " of " +
         partition_named(group[McMemberRecord::pkey]);
}

bool shows_members_of(const McMemberRecord& group) {
  const PKey key = group[McMemberRecord::pkey];
  // A tree reaches no port until the group has two members, so it never shows that there is none.
  if (!is_live())
    return record().ipoib.contains(partition_of(key)) &&
           !record().ipoib.at(partition_of(key)).empty();
  return holds_key(as_full_member(key)) || holds_key(PKey{partition_of(key)});
}

const std::set<const RecordedPort*>& members_of(const McMemberRecord& group) {
  auto& known = per_tables().get([] { return std::map<Gid, std::set<const RecordedPort*>>(); });
  const Gid mgid = group[McMemberRecord::mgid];
  if (known.contains(mgid) || !shows_members_of(group)) return known[mgid];
  std::set<const RecordedPort*> members;
  for (const Guid guid : is_live() ? ask_for_members(mgid)
                                   : record().ipoib.at(partition_of(group[McMemberRecord::pkey])))
    members.insert(end_port_with(guid));
  members.erase(nullptr);
  return known[mgid] = std::move(members);
}

Mtu mtu_of_link(const RecordedPort& port) {
  const Mtu link = port.settings.values[PortInfoRecord::neighbor_mtu];
  return mtu_bytes(link) > 0 ? std::min(link, port.mtu) : port.mtu;
}

}  // namespace ibconform
