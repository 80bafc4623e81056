#include "harness/watch/hidden_groups.h"

#include <algorithm>
#include <utility>

#include "harness/fabric/partitions.h"

namespace ibconform::watching {

void HiddenGroups::abandon() {
  partitions_left_.clear();
  blocks_left_.clear();
  mlids_.clear();
  exits_.clear();
  hosts_.clear();
}

void HiddenGroups::begin(const std::set<uint16_t>& partitions, double now) {
  abandon();
  began_ = now;
  for (const auto& [partition, had_one] : has_had_a_group_) {
    if (had_one && roster_.partitions().contains(partition)) partitions_left_.push_back(partition);
  }
  for (const uint16_t partition : partitions) {
    if (!has_had_a_group_.contains(partition)) partitions_left_.push_back(partition);
  }
}

std::optional<Request> HiddenGroups::next() const {
  if (!partitions_left_.empty()) return path_to_broadcast_group(partitions_left_.front());
  if (!blocks_left_.empty()) return request_for_trees(*blocks_left_.begin());
  if (!exits_.empty()) return Query<LinkRecord>().request(Method::get_table);
  return std::nullopt;
}

void HiddenGroups::take(const Table& table) {
  if (!partitions_left_.empty()) return take_path(table);
  if (blocks_left_.empty()) return take_links(table.as<LinkRecord>());
  exits_.merge(trees_in(table, blocks_left_.extract(blocks_left_.begin()).value()).exits);
}

void HiddenGroups::take_path(const Table& paths) {
  const uint16_t partition = partitions_left_.front();
  partitions_left_.pop_front();
  has_had_a_group_[partition] |= !paths.empty();
  if (paths.empty()) return;
  const Lid mlid = mlids_[partition] = PathRecord::dlid.read(paths[0]);
  if (mlid >= first_multicast_lid) blocks_left_.insert(block_of_tree(mlid));
}

void HiddenGroups::take_links(std::span<const LinkRecord> links) {
  std::map<Lid, Guid> hosts;
  for (const Roster::Addressed& port : roster_.addressed_ports()) {
    if (!port.is_switch) hosts[port.lid] = port.guid;
  }
  std::map<PortId, Guid> beyond;
  for (const LinkRecord& link : links) {
    const auto host = hosts.find(link[LinkRecord::to_lid]);
    if (host == hosts.end()) continue;
    beyond[{link[LinkRecord::from_lid], link[LinkRecord::from_port]}] = host->second;
  }
  for (const auto& [mlid, exits] : std::exchange(exits_, {})) {
    for (const PortId exit : exits) {
      if (beyond.contains(exit)) hosts_[mlid].insert(beyond.at(exit));
    }
  }
}

// A group of one has no tree, so a host whose peers have all left is taken to be in it still.
void HiddenGroups::keep_last_member(uint16_t partition, std::set<Guid>& hosts) const {
  const auto last = last_members_.find(partition);
  if (!hosts.empty() || last == last_members_.end()) return;
  hosts = last->second;
  std::erase_if(hosts, [&](Guid host) { return roster_.is_away(host); });
  if (hosts.size() > 1) hosts.clear();
}

std::vector<TimelineEvent> HiddenGroups::finish(double now) {
  using Member = McMemberRecord;
  Table groups(Member::layout);
  Table members(Member::layout);
  for (const auto& [partition, mlid] : mlids_) {
    const PKey key = as_full_member(PKey{partition});
    Member record = Member().set(Member::mgid, ipoib_broadcast_gid(key)).set(Member::pkey, key);
    groups.add(record.bytes);
    std::set<Guid>& hosts = hosts_[mlid];
    keep_last_member(partition, hosts);
    record.set(Member::join_state, join_state::full);
    for (const Guid host : hosts) members.add(record.set(Member::port_gid, Gid{0, host}).bytes);
    last_members_[partition] = hosts;
  }
  std::vector<TimelineEvent> news = roster_.take_hidden(Watched::groups, groups, {began_, now});
  std::ranges::move(roster_.take_hidden(Watched::memberships, members, {began_, now}),
                    std::back_inserter(news));
  return news;
}

}  // namespace ibconform::watching
