// Whether IPoIB can come up: the broadcast groups, and their parameters.
#include <set>

#include "harness/runner/check.h"
#include "harness/runner/note.h"
#include "suites/health/broadcast_groups.h"
#include "suites/health/join_rate.h"
#include "suites/health/partition_entry.h"
#include "suites/support/partitions.h"
#include "suites/support/rate_codes.h"

namespace ibconform {
namespace {

using Group = McMemberRecord;

// The P_Key that an IPv4 or IPv6 group carries in its MGID.
PKey ipoib_key_of(Gid mgid) { return as_full_member(static_cast<PKey>(mgid.prefix >> 16)); }

// The SA gives anyone a path to a group, but lists it only for a port that it would let join.
bool is_hidden_from_this_member(PKey key) {
  return is_live() && holds_key(key) && sa().answers_untrusted() &&
         sa().get(Query<PathRecord>().where(PathRecord::dgid, ipoib_broadcast_gid(key))).ok();
}

// A missing group is a warning: the SA does not say which partitions are meant for IPoIB.
CHECK(Ipoib, GroupExists, .id = "fabric.ipoib.group", .scope = Scope::fabric,
      .needs = {Need::record},
      .statement = "The default partition, and each that has IP groups, has a broadcast group") {
  std::set<PKey> wanted;
  if (holds_key(default_pkey) || holds_key(PKey{partition_of(default_pkey)}))
    wanted.insert(default_pkey);
  for (const Group& group : listed_groups()) {
    if (is_for_ipoib(group[Group::mgid])) wanted.insert(ipoib_key_of(group[Group::mgid]));
  }
  need(wanted, "the default partition, or one with IP groups");

  std::set<PKey> served;
  for (const Group& group : broadcast_groups()) served.insert(ipoib_key_of(group[Group::mgid]));
  for (const PKey key : wanted) {
    if (!served.contains(key) && is_hidden_from_this_member(key)) {
      about(partition_named(key))
          .fail("the SA hides the group from a member", words("group {}", ipoib_broadcast_gid(key)),
                "a path to it, but no record of it");
      continue;
    }
    about(partition_named(key))
        .advisory()
        .expect(served.contains(key), "no broadcast group",
                words("group {}", ipoib_broadcast_gid(key)),
                "none, so no port can bring IPoIB up in it");
  }
}

CHECK(Ipoib, GroupIsUsable, .id = "fabric.ipoib.parameters", .scope = Scope::fabric,
      .needs = {Need::record},
      .statement = "A broadcast group has the P_Key in its MGID, an MLID, an MTU and a rate") {
  for (const Group& group : needed_broadcast_groups()) {
    const auto require = [&](bool valid, const Field& field, Shown expected) {
      about(group_named(group))
          .expect(valid, words("{} is unusable", field.name), expected, field.text_in(group.bytes));
    };
    const PKey key = ipoib_key_of(group[Group::mgid]);
    const Lid mlid = group[Group::mlid];
    require(as_full_member(group[Group::pkey]) == key, Group::pkey, key);
    if (is_live())
      require(mlid >= first_multicast_lid && mlid != permissive_lid, Group::mlid,
              "a multicast LID");
    require(mtu_bytes(group[Group::mtu]) > 0, Group::mtu, "a defined MTU");
    require(group[Group::rate].code >= all_rates().front().code, Group::rate, "a defined rate");
  }
  if (!is_live()) note(not_checked("the MLIDs of groups, which a record leaves out"));
}

// Routers and switches may have joined too.
std::string how_to_raise(const Group& group, std::vector<const RecordedPort*> ports) {
  if (!sees_all_of(group[Group::pkey])) {
    return "Leave the rate until you have run this at a full member of the default partition: a "
           "slower host may be hidden from this port, and would lose IPoIB.";
  }
  std::ranges::copy(members_of(group), std::back_inserter(ports));
  const std::optional<Rate> rate = common_rate(ports);
  if (!rate || !surely_slower(group[Group::rate], *rate)) return {};
  return fmt::format("{} A host that the SM takes for less than {} can then not join.",
                     how_to_regroup(group, *rate, group[Group::mtu]), to_text(*rate));
}

CHECK(Ipoib, FullRate, .id = "fabric.ipoib.rate", .basis = Basis::advice, .scope = Scope::fabric,
      .needs = {Need::record},
      .statement = "A broadcast group is not left at 10 Gb/s when all its hosts are faster") {
  need_key();
  for (const Group& group : needed_broadcast_groups()) {
    // In another partition, a slower host may be hidden.
    if (!sees_all_of(group[Group::pkey]) && !holds_key(PKey{partition_of(group[Group::pkey])}))
      continue;
    held();
    const Rate rate = group[Group::rate];
    if (rate > usual_group_rate) continue;
    std::vector<const RecordedPort*> hosts;
    for (const PartitionMember& host : host_members_of(group[Group::pkey]))
      hosts.push_back(host.port);
    const Rate most = common_rate(hosts).value_or(rate);
    const std::string remedy = surely_slower(rate, most) ? how_to_raise(group, hosts) : "";
    if (remedy.empty()) continue;
    report({.symptom = "slower than all its hosts",
            .object = group_named(group),
            .expected = "up to " + to_text(most),
            .actual = to_text(rate),
            .advisory = true,
            .remedy = remedy});
  }
}

// A group's packets may cross any link between switches, and reach any member.
Mtu mtu_of_every_trunk() {
  Mtu least = Mtu::bytes_4096;
  for (const RecordedNode& node : topology().nodes) {
    for (const RecordedPort& port : node.ports) {
      if (node.is_switch() && port.peer && topology().owner(*port.peer).is_switch())
        least = std::min(least, mtu_of_link(port));
    }
  }
  return least;
}

CHECK(Peer, GroupMtu, .id = "peer.ipoib.mtu", .basis = Basis::advice, .scope = Scope::fabric,
      .needs = {Need::record},
      .statement = "A broadcast group has the largest MTU that all its hosts take") {
  need_key();
  need(sees_every_port(), "a full member of the default partition, which is shown every port",
       Lack::sight);
  const Mtu of_trunks = mtu_of_every_trunk();
  for (const Group& group : needed_broadcast_groups()) {
    const PartitionMembers hosts = host_members_of(group[Group::pkey]);
    Mtu most = of_trunks;
    for (const PartitionMember& host : hosts) most = std::min(most, mtu_of_link(*host.port));
    held();
    if (hosts.size() < 2 || most <= group[Group::mtu]) continue;
    report({.symptom = "smaller MTU than all its hosts take",
            .object = group_named(group),
            .expected = to_text(most),
            .actual = to_text(group[Group::mtu]),
            .advisory = true,
            .remedy = fmt::format("{} A host or switch that takes less than {} can then not join.",
                                  how_to_regroup(group, group[Group::rate], most), to_text(most))});
  }
}

}  // namespace
}  // namespace ibconform
