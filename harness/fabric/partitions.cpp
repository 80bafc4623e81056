#include "harness/fabric/partitions.h"

#include <fmt/core.h>

#include <algorithm>

namespace ibconform {
namespace {

using Group = McMemberRecord;
using Path = PathRecord;
using Member = LivePartition::Member;

constexpr size_t most_partitions = 500;
// Nobody talks in a partition of one, so it is not worth many lines of the SM's log.
constexpr size_t most_lone_partitions = 4;
constexpr size_t hosts_to_pair = 3;

PKey key_of(const LivePartition& partition) { return as_full_member(PKey{partition.number}); }

std::vector<LivePartition> with_members(Fabric& fabric) {
  std::map<uint16_t, std::vector<Member>> members;
  for (const EndPort& port : fabric.end_ports()) {
    if (port.lid() == Lid{}) continue;
    for (const PKey key : fabric.pkeys(port)) {
      if (!is_valid(key)) continue;
      std::vector<Member>& all = members[partition_of(key)];
      if (all.empty() || all.back().port != &port) all.push_back({&port, false});
      all.back().full |= is_full_member(key);
    }
  }
  std::vector<LivePartition> partitions;
  for (auto& [number, all] : members) {
    std::ranges::sort(all, {},
                      [](Member each) { return std::pair(!each.full, each.port->guid()); });
    partitions.push_back({number, std::move(all)});
  }
  return partitions;
}

Request path_to(Gid mgid) { return Query<Path>().where(Path::dgid, mgid).request(Method::get); }

// OpenSM garbles the flow label of such a path, and with it the hop limit.
Group group_behind(const Path& path) {
  Group group;
  return group.set(Group::mgid, path[Path::dgid])
      .set(Group::mlid, path[Path::dlid])
      .set(Group::pkey, path[Path::pkey])
      .set(Group::sl, path[Path::sl])
      .set(Group::mtu, path[Path::mtu])
      .set(Group::rate, path[Path::rate])
      .set(Group::lifetime, path[Path::lifetime])
      .set(Group::tclass, path[Path::tclass]);
}

std::map<uint16_t, Group> listed_broadcast_groups(Fabric& fabric) {
  std::map<uint16_t, Group> groups;
  if (!fabric.client().answers_untrusted()) return groups;
  for (const Group& group : fabric.all<Group>()) {
    if (is_ipoib_broadcast(group[Group::mgid]))
      groups.emplace(partition_of(group[Group::pkey]), group);
  }
  return groups;
}

// Takes the groups of this port's own partitions from the table, and returns the other partitions.
std::vector<LivePartition*> take_listed_groups(Fabric& fabric,
                                               std::span<LivePartition> partitions) {
  const bool listed = fabric.client().answers_untrusted();
  const std::map<uint16_t, Group> groups = listed_broadcast_groups(fabric);
  const std::vector<PKey>& own = fabric.client().local().pkeys;
  std::vector<LivePartition*> hidden;
  for (LivePartition& partition : partitions) {
    if (groups.contains(partition.number)) {
      partition.group = groups.at(partition.number);
    } else if (!listed || !holds_partition(own, partition.number)) {
      hidden.push_back(&partition);
    }
  }
  return hidden;
}

// "No records" means no group only from an SA that gives paths to the groups that it has.
bool gives_paths_to_groups(Client& client, std::span<const LivePartition> partitions) {
  const auto known = std::ranges::find_if(
      partitions, [](const LivePartition& each) { return each.group.has_value(); });
  return known == partitions.end() || client.exchange(path_to((*known->group)[Group::mgid])).ok();
}

void find_groups(Fabric& fabric, std::span<LivePartition> partitions) {
  std::vector<LivePartition*> hidden = take_listed_groups(fabric, partitions);
  if (hidden.empty()) return;
  const bool answers = gives_paths_to_groups(fabric.client(), partitions);
  const auto is_lone = [](const LivePartition* each) { return each->members.size() == 1; };
  const bool asks_lone = std::ranges::count_if(hidden, is_lone) <= ptrdiff_t{most_lone_partitions};
  std::vector<LivePartition*> asked;
  std::vector<Request> requests;
  for (LivePartition* partition : hidden) {
    if (!answers) {
      partition->group_unseen = "the SA gives no path to a group";
    } else if (is_lone(partition) && !asks_lone) {
      partition->group_unseen = "partitions with a single member are not asked about";
    } else {
      asked.push_back(partition);
      requests.push_back(path_to_broadcast_group(partition->number));
    }
  }
  auto partition = asked.begin();
  for (const AnyReply& reply : fabric.client().exchange_all(requests)) {
    LivePartition& each = **partition++;
    if (reply.ok() && !reply.table.empty()) {
      each.group = group_behind(Path::from(reply.table[0]));
      each.group_is_from_path = true;
    } else if (reply.status != Status::no_records) {
      each.group_unseen = "the SA answered " + to_text(reply.status);
    }
  }
}

std::vector<LivePartition::Path> pairs_in(const LivePartition& partition) {
  std::vector<Member> hosts;
  std::vector<LivePartition::Path> pairs;
  for (const Member member : partition.members) {
    if (hosts.size() == hosts_to_pair) break;
    if (!is_host(member.port->node)) continue;
    for (const Member earlier : hosts) {
      if (earlier.full) pairs.push_back({earlier.port, member.port});
    }
    hosts.push_back(member);
  }
  return pairs;
}

void find_paths(Client& client, std::span<LivePartition> partitions) {
  std::vector<Request> requests;
  for (const LivePartition& partition : partitions) {
    for (const LivePartition::Path& pair : pairs_in(partition)) {
      requests.push_back(Query<Path>()
                             .where(Path::sgid, pair.from->gid())
                             .where(Path::dgid, pair.to->gid())
                             .where(Path::pkey, key_of(partition))
                             .request(Method::get));
    }
  }
  const std::vector<AnyReply> replies = client.exchange_all(requests);
  auto next = replies.begin();
  for (LivePartition& partition : partitions) {
    for (LivePartition::Path& pair : pairs_in(partition)) {
      const AnyReply& reply = *next++;
      if (reply.ok() && !reply.table.empty()) pair.record = Path::from(reply.table[0]);
      if (pair.record || reply.status == Status::no_records) {
        partition.paths.push_back(pair);
      } else {
        partition.paths_unseen = "the SA answered " + to_text(reply.status);
      }
    }
  }
}

}  // namespace

Request path_to_broadcast_group(uint16_t partition) {
  return path_to(ipoib_broadcast_gid(as_full_member(PKey{partition})));
}

std::vector<LivePartition> survey_partitions(Fabric& fabric) {
  std::vector<LivePartition> partitions = with_members(fabric);
  const size_t count = std::min(partitions.size(), most_partitions);
  // The default partition has the highest number, and is never left out.
  const std::span surveyed = std::span(partitions).last(count);
  find_groups(fabric, surveyed);
  find_paths(fabric.client(), surveyed);
  for (LivePartition& rest : std::span(partitions).first(partitions.size() - count)) {
    rest.group_unseen = rest.paths_unseen =
        fmt::format("only {} partitions are asked about", count);
  }
  return partitions;
}

std::map<uint16_t, Group> broadcast_groups(Fabric& fabric) {
  if (!fabric.client().trusted()) return listed_broadcast_groups(fabric);
  std::map<uint16_t, Group> groups;
  for (const LivePartition& partition : fabric.partitions()) {
    if (partition.group) groups.emplace(partition.number, *partition.group);
  }
  return groups;
}

}  // namespace ibconform
