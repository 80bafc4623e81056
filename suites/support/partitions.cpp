#include "suites/support/partitions.h"

#include "harness/runner/note.h"
#include "suites/support/record_tables.h"
#include "suites/support/recorded.h"

namespace ibconform {
namespace {

McMemberRecord record_like(const RecordedGroup& group) {
  using Group = McMemberRecord;
  const auto& [pkey, sl, mtu, rate, lifetime] = group.parameters;
  return Group()
      .set(Group::mgid, group.mgid)
      .set(Group::pkey, pkey)
      .set(Group::sl, sl)
      .set(Group::mtu, mtu)
      .set(Group::rate, rate)
      .set(Group::lifetime, lifetime)
      .set(Group::qkey, group.qkey)
      .set(Group::tclass, group.tclass)
      .set(Group::flow_label, group.flow_label)
      .set(Group::hop_limit, group.hop_limit);
}

void add_hidden_groups(std::vector<McMemberRecord>& groups) {
  if (is_live()) {
    for (const LivePartition& partition : every_partition()) {
      if (partition.group_is_from_path) groups.push_back(*partition.group);
    }
    return;
  }
  for (const RecordedPartition& partition : recorded_partitions()) {
    if (partition.hidden_group) groups.push_back(record_like(*partition.hidden_group));
  }
}

void note_unseen_groups() {
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const RecordedPartition& partition : recorded_partitions()) {
    if (!partition.group_unseen.empty())
      by_reason[partition.group_unseen].push_back(partition_text(PKey{partition.number}));
  }
  for (const auto& [reason, keys] : by_reason)
    note_unchecked("the broadcast group of each of these partitions, as " + reason, keys);
}

}  // namespace

const std::vector<LivePartition>& every_partition() {
  need_key();
  return fabric().partitions();
}

std::vector<McMemberRecord> listed_groups() {
  need_sa_records();
  std::vector<McMemberRecord> groups;
  if (is_live()) {
    std::ranges::copy(fabric().all<McMemberRecord>(), std::back_inserter(groups));
  } else {
    std::ranges::transform(*need_recorded(record().groups, "the multicast groups"),
                           std::back_inserter(groups), record_like);
  }
  return groups;
}

std::vector<McMemberRecord> broadcast_groups() {
  std::vector<McMemberRecord> groups;
  if (!has_key() || (is_live() ? sa().answers_untrusted() : record().groups.has_value()))
    groups = listed_groups();
  if (has_key()) {
    note_unseen_groups();
    add_hidden_groups(groups);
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

bool holds_key(PKey key) {
  if (is_live()) return std::ranges::count(sa().local().pkeys, key) > 0;
  return record().recorded_by && std::ranges::count(record().recorded_by->pkeys, key) > 0;
}

bool sees_all_of(PKey key) { return sees_every_port() || holds_key(as_full_member(key)); }

std::string first_few(const std::vector<Subject>& all) {
  constexpr size_t few = 3;
  std::string text;
  for (size_t i = 0; i < std::min(all.size(), few); ++i)
    text += (i == 0 ? "" : ", ") + all[i].text();
  return all.size() > few ? fmt::format("{} and {} more", text, all.size() - few) : text;
}

}  // namespace ibconform
