#include "suites/support/partitions.h"

#include "harness/runner/note.h"
#include "suites/support/record_tables.h"

namespace ibconform {
namespace {

void note_unseen_groups() {
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const LivePartition& partition : every_partition()) {
    if (!partition.group_unseen.empty())
      by_reason[partition.group_unseen].push_back(partition_text(full_key(partition)));
  }
  for (const auto& [reason, keys] : by_reason)
    note_unchecked("the broadcast group of each of these partitions, as " + reason, keys);
}

}  // namespace

const std::vector<LivePartition>& every_partition() {
  need_key();
  return fabric().partitions();
}

std::vector<McMemberRecord> broadcast_groups() {
  std::vector<McMemberRecord> groups;
  if (!sa().trusted() || sa().answers_untrusted())
    std::ranges::copy(fabric().all<McMemberRecord>(), std::back_inserter(groups));
  if (sa().trusted()) {
    note_unseen_groups();
    for (const LivePartition& partition : every_partition()) {
      if (partition.group_is_from_path) groups.push_back(*partition.group);
    }
  } else {
    note_unchecked("without the SA key", {"the partitions that this port is not in",
                                          "whether other hosts can join their groups"});
  }
  std::erase_if(groups, [](const McMemberRecord& group) {
    return !is_ipoib_broadcast(group[McMemberRecord::mgid]);
  });
  return groups;
}

std::vector<const EndPort*> hosts_in(PKey key) {
  std::vector<const EndPort*> hosts;
  if (sa().trusted()) {
    const auto& all = every_partition();
    const auto partition = std::ranges::find(all, partition_of(key), &LivePartition::number);
    if (partition == all.end()) return {};
    for (const LivePartition::Member& member : partition->members) hosts.push_back(member.port);
  } else if (is_valid(key) && holds_partition(sa().local().pkeys, partition_of(key))) {
    hosts.push_back(&fabric().self());
  }
  std::erase_if(hosts, [](const EndPort* port) { return !is_host(port->node); });
  return hosts;
}

bool sees_all_of(PKey key) {
  return sees_every_port() || std::ranges::count(sa().local().pkeys, as_full_member(key)) > 0;
}

std::string first_few(const std::vector<Subject>& all) {
  constexpr size_t few = 3;
  std::string text;
  for (size_t i = 0; i < std::min(all.size(), few); ++i)
    text += (i == 0 ? "" : ", ") + all[i].text();
  return all.size() > few ? fmt::format("{} and {} more", text, all.size() - few) : text;
}

}  // namespace ibconform
