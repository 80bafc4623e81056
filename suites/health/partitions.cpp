// Whether the hosts of each partition can talk in it.
#include "suites/support/partitions.h"

#include <utility>

#include "harness/runner/note.h"
#include "suites/support/lanes.h"
#include "suites/support/paths.h"

namespace ibconform {
namespace {

using Holder = LivePartition::Member;

std::vector<Subject> labels_of(const std::vector<const EndPort*>& ports) {
  std::vector<Subject> labels;
  for (const EndPort* port : ports) labels.push_back(fabric().label(*port));
  return labels;
}

// The default partition is there for the SM, and its hosts need not talk in it.
std::vector<const LivePartition*> partitions_for_hosts() {
  std::vector<const LivePartition*> found;
  for (const LivePartition& partition : every_partition()) {
    const PKey key = full_key(partition);
    if (key != default_pkey && !hosts_in(key).empty()) found.push_back(&partition);
  }
  return found;
}

// Those of them in which no member can be hidden. It notes the others.
std::vector<const LivePartition*> partitions_seen_whole() {
  std::vector<const LivePartition*> whole;
  std::vector<std::string> rest;
  for (const LivePartition* partition : partitions_for_hosts()) {
    if (sees_all_of(full_key(*partition))) {
      whole.push_back(partition);
    } else {
      rest.push_back(partition_text(full_key(*partition)));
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
      .scope = Scope::fabric,
      .statement = "Each partition of hosts has a full member, as limited ones cannot talk") {
  const auto serves = [](const Holder& member) { return member.full && !member.port->is_switch(); };
  for (const LivePartition* partition : partitions_seen_whole()) {
    const PKey key = full_key(*partition);
    about(partition_named(key))
        .advisory()
        .expect(std::ranges::any_of(partition->members, serves), "no full member",
                "a full member that is not a switch", [key] {
                  return "only limited ones, which cannot talk: " +
                         first_few(labels_of(hosts_in(key)));
                });
  }
}

const EndPort* lone_host_of(const LivePartition& partition) {
  const EndPort* only = nullptr;
  for (const Holder& member : partition.members) {
    if (is_host(member.port->node) && std::exchange(only, member.port)) return nullptr;
  }
  return only;
}

// A host that is alone in many partitions keeps them for its virtual machines or for tenants.
bool is_in_reserve(const LivePartition& partition, const EndPort* host) {
  return !partition.group && std::ranges::count(every_partition(), host, lone_host_of) > 4;
}

CHECK(Partitions, SecondMember, .id = "fabric.partitions.lone_member", .basis = Basis::advice,
      .scope = Scope::fabric,
      .statement = "No partition has only one host, unless that host keeps many in reserve") {
  for (const LivePartition* partition : partitions_seen_whole()) {
    const EndPort* host = lone_host_of(*partition);
    about(partition_named(full_key(*partition)))
        .advisory()
        .expect(!host || is_in_reserve(*partition, host), "only one host", "two hosts or more",
                [host] { return "only " + fabric().label(*host); });
  }
}

// A broken route is for route.hosts to report, and a dropped SL for fabric.qos.lanes.
bool has_another_cause(const LivePartition::Path& pair, PKey key) {
  return walk(known_routes(), pair.from->lid(), pair.to->lid()).broken() ||
         !sls_to_blame(*pair.from, *pair.to, key).empty();
}

CHECK(Partitions, Paths, .id = "fabric.partitions.paths", .scope = Scope::fabric,
      .statement = "In every partition, the SA gives a path between hosts that may talk") {
  std::vector<std::string> unseen;
  for (const LivePartition& partition : every_partition()) {
    const PKey key = full_key(partition);
    if (!partition.paths_unseen.empty())
      unseen.push_back(partition_text(key) + " (" + partition.paths_unseen + ')');
    for (const LivePartition::Path& pair : partition.paths) {
      // A QoS policy may tie the pair to other partitions.
      about(partition_named(key) + ", from " + fabric().label(*pair.from) + " to " +
            fabric().label(*pair.to))
          .advisory(qos_is_on())
          .expect(pair.record || has_another_cause(pair, key), "no path between members", "a path",
                  "none");
    }
  }
  note_unchecked("the paths in these partitions", unseen);
}

}  // namespace
}  // namespace ibconform
