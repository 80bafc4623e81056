// Where members hold a partition in their P_Key tables. Many libraries are given an index, not a
// key.
#include "harness/inventory/peers/like.h"
#include "suites/peers/inferred.h"
#include "suites/support/partitions.h"

namespace ibconform {
namespace {

HostSet hosts_among(const PartitionMembers& members) {
  const HostIndex& index = inferred_hosts();
  HostSet hosts;
  for (const PartitionMember& member : members) hosts.push_back(index.with_guid(member.node->guid));
  std::sort(hosts.begin(), hosts.end());
  hosts.erase(std::unique(hosts.begin(), hosts.end()), hosts.end());
  return hosts;
}

// The default partition gives way to any that is put at index 0.
void for_each_other_partition(void (*judge)(PKey, const PartitionMembers&)) {
  need_key();
  for (const auto& [number, all] : partition_members()) {
    if (number == partition_of(default_pkey)) continue;
    PartitionMembers adapters = all;
    std::erase_if(adapters, [](const PartitionMember& each) {
      return !each.is_host() || each.node->type != NodeType::adapter;
    });
    if (adapters.size() > 1) judge(PKey{number}, adapters);
  }
}

// The same rail of hosts of one family. A server that is in every tenant's partition is of another.
const std::string& kind_of_port(const PartitionMember& member) {
  const auto& kinds = per_tables().get([] {
    std::unordered_map<const RecordedPort*, std::string> all;
    for (const RecordedHost& host : inferred_hosts().all()) {
      for (const Rail& rail : rails_of(topology(), host))
        all[topology().port(rail.port)] = family_of(host.name) + ' ' + rail.key;
    }
    return all;
  });
  static const std::string unlinked;
  return kinds.contains(member.port) ? kinds.at(member.port) : unlinked;
}

void judge_indexes(PKey key, const PartitionMembers& members) {
  held();
  if (std::ranges::all_of(
          members, [&](const PartitionMember& each) { return each.index == members[0].index; }))
    return;
  std::map<std::string_view, PartitionMembers> by_kind;
  for (const PartitionMember& member : members) by_kind[kind_of_port(member)].push_back(member);
  for (const auto& [kind, alike] : by_kind) {
    Tally<size_t> indexes;
    for (const PartitionMember& member : alike) indexes.add(member.index);
    // Limited members do not talk to each other, and the full ones come first.
    if (indexes.counts.size() == 1 || !alike[0].full) continue;
    const size_t usual = indexes.usual().first;
    PartitionMembers most;
    PartitionMembers others;
    for (const PartitionMember& member : alike)
      (member.index == usual ? most : others).push_back(member);
    indexes.counts.erase(usual);
    std::vector<size_t> odd_indexes;
    for (const auto& [index, count] : indexes.counts) odd_indexes.push_back(index);
    if (hosts_among(alike).size() < 2) continue;
    about(partition_named(key))
        .advisory()
        .affecting(labels_of(others))
        .fail("held at different indexes",
              fmt::format("index {} on {}", usual, describe_hosts(hosts_among(most))),
              fmt::format("index {} on {}", fmt::join(odd_indexes, " or "),
                          describe_hosts(hosts_among(others))));
    return;
  }
}

CHECK(Peer, Indexes, .id = "peer.pkeys.index", .basis = Basis::advice, .scope = Scope::fabric,
      .needs = {Need::record},
      .statement = "Like hosts that may talk in a partition hold it at the same index") {
  for_each_other_partition(judge_indexes);
}

void judge_first_keys(PKey key, const PartitionMembers& members) {
  PartitionMembers mute;
  for (const PartitionMember& member : members) {
    const PKey first = member.port->pkeys->front();
    if (member.full && (!is_valid(first) || !is_full_member(first))) mute.push_back(member);
  }
  held();
  const HostSet hosts = hosts_among(mute);
  // A few servers among many hosts choose their keys, as they must to serve several partitions.
  if (hosts.size() < 2 || 2 * hosts.size() <= hosts_among(members).size()) return;
  const PKey first = mute[0].port->pkeys->front();
  report({.symptom = "index 0 cannot carry traffic",
          .object = partition_named(key),
          .expected = "a full key at index 0",
          .actual = fmt::format("index 0 holds {} on {}",
                                is_valid(first) ? "the limited key " + to_text(first) : "no key",
                                describe_hosts(hosts)),
          .advisory = true,
          .affected = labels_of(mute),
          .remedy = fmt::format("Give jobs the index of {0}, as in NCCL_IB_PKEY={1}. Or set "
                                "`indx0` in the flags of partition {0} "
                                "in the partition file, and restart the SM while no job runs. That "
                                "moves each member's main IPoIB "
                                "interface into it, and tools that use index 0, such as `saquery`, "
                                "then no longer reach the SA from there.",
                                partition_text(key), mute[0].index)});
}

CHECK(Peer, FirstKey, .id = "peer.pkeys.first", .basis = Basis::advice, .scope = Scope::fabric,
      .needs = {Need::record},
      .statement = "Full members of a partition have a full key at index 0, which libraries use") {
  for_each_other_partition(judge_first_keys);
}

}  // namespace
}  // namespace ibconform
