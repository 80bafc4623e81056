// Whether the hosts of each partition can talk in it.
#include "suites/support/partitions.h"

#include <utility>

#include "harness/runner/note.h"
#include "suites/support/lanes.h"
#include "suites/support/paths.h"
#include "suites/support/recorded.h"

namespace ibconform {
namespace {

// Those in which no member can be hidden; it notes the others. The default partition is there for
// the SM, and its hosts need not talk in it.
std::vector<PKey> partitions_seen_whole() {
  need_key();
  std::vector<PKey> whole;
  std::vector<std::string> rest;
  for (const auto& [number, members] : partition_members()) {
    const PKey key = as_full_member(PKey{number});
    if (key == default_pkey || std::ranges::none_of(members, &PartitionMember::is_host)) continue;
    if (sees_all_of(key)) {
      whole.push_back(key);
    } else {
      rest.push_back(partition_text(key));
    }
  }
  if (!sees_every_port()) rest.emplace_back("any that has no visible member");
  note_unchecked(
      "the members of these partitions that the SA hides from a limited member of the default one",
      rest);
  return need_visible(std::move(whole),
                      "a partition beside the default one, with every member visible");
}

// Warnings: the missing host may be switched off, or yet to come.
CHECK(Partitions, FullMember, .id = "fabric.partitions.full_member", .basis = Basis::advice,
      .scope = Scope::fabric, .needs = {Need::record},
      .statement = "Each partition of hosts has a full member, as limited ones cannot talk") {
  const auto serves = [](const PartitionMember& member) {
    return member.full && !member.node->is_switch();
  };
  for (const PKey key : partitions_seen_whole()) {
    about(partition_named(key))
        .advisory()
        .expect(std::ranges::any_of(partition_members().at(partition_of(key)), serves),
                "no full member", "a full member that is not a switch", [key] {
                  return "only limited ones, which cannot talk: " +
                         first_few(labels_of(host_members_of(key)));
                });
  }
}

// A host that is alone in many partitions keeps them for its virtual machines or for tenants.
bool is_in_reserve(PKey key, PortAddress host) {
  const auto& alone_in = per_tables().get([] {
    std::map<PortAddress, size_t> counts;
    for (const auto& [number, members] : partition_members()) {
      if (const PartitionMembers hosts = host_members_of(PKey{number}); hosts.size() == 1)
        ++counts[hosts[0].address()];
    }
    return counts;
  });
  const RecordedPartition* partition =
      topology_with<&GrowingRecord::add_partitions>().partition(partition_of(key));
  const bool has_group = partition && !partition->lacks_group && partition->group_unseen.empty();
  return !has_group && alone_in.at(host) > 4;
}

CHECK(Partitions, SecondMember, .id = "fabric.partitions.lone_member", .basis = Basis::advice,
      .scope = Scope::fabric, .needs = {Need::record},
      .statement = "No partition has only one host, unless that host keeps many in reserve") {
  for (const PKey key : partitions_seen_whole()) {
    const PartitionMembers hosts = host_members_of(key);
    about(partition_named(key))
        .advisory()
        .expect(hosts.size() > 1 || is_in_reserve(key, hosts[0].address()), "only one host",
                "two hosts or more", [&] { return "only " + label_at(hosts[0].address()); });
  }
}

// A broken route is for route.hosts to report, and a dropped SL for fabric.qos.lanes.
bool has_another_cause(const MemberPath& pair, PKey key) {
  if (!is_live()) return false;
  const EndPort& from = *fabric().find(pair.from);
  const EndPort& to = *fabric().find(pair.to);
  return walk(known_routes(), from.lid(), to.lid()).broken() ||
         !sls_to_blame(from, to, key).empty();
}

CHECK(Partitions, Paths, .id = "fabric.partitions.paths", .scope = Scope::fabric,
      .needs = {Need::record},
      .statement = "In every partition, the SA gives a path between hosts that may talk") {
  std::vector<std::string> unseen;
  for (const RecordedPartition& partition : recorded_partitions()) {
    const PKey key = as_full_member(PKey{partition.number});
    if (!partition.paths_unseen.empty())
      unseen.push_back(partition_text(key) + " (" + partition.paths_unseen + ')');
    for (const MemberPath& pair : partition.paths) {
      // A QoS policy may tie the pair to other partitions.
      About([&] {
        return partition_named(key) + ", from " + label_of_port(pair.from) + " to " +
               label_of_port(pair.to);
      })
          .advisory(qos_is_on())
          .expect(pair.parameters || has_another_cause(pair, key), "no path between members",
                  "a path", "none");
    }
  }
  note_unchecked("the paths in these partitions", unseen);
}

}  // namespace
}  // namespace ibconform
