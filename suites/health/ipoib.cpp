// Whether IPoIB can come up: the broadcast groups, and the ports that must join them.
#include <set>

#include "harness/runner/check.h"
#include "suites/support/partitions.h"
#include "suites/support/rate_codes.h"

namespace ibconform {
namespace {

using Group = McMemberRecord;

// The P_Key that an IPv4 or IPv6 group carries in its MGID.
std::optional<PKey> ipoib_key_of(Gid mgid) {
  const uint16_t signature = mgid.prefix >> 32;
  if (signature != 0x401b && signature != 0x601b) return std::nullopt;
  return as_full_member(static_cast<PKey>(mgid.prefix >> 16));
}

std::vector<Group> needed_broadcast_groups() {
  return need(broadcast_groups(), "an IPoIB broadcast group in a partition that this port can see");
}

// A port may support more than its link does, and a join is held to the link.
Mtu mtu_of_link(const EndPort& host) {
  const Mtu link = host.info[PortInfoRecord::neighbor_mtu];
  return mtu_bytes(link) > 0 ? std::min(link, host.mtu()) : host.mtu();
}

Subject label_of(const Group& group) {
  return "group " + to_text(group[Group::mgid]) + " of " + partition_named(group[Group::pkey]);
}

// Warnings: the SA does not say which partitions are meant for IPoIB.
CHECK(Ipoib, GroupExists, .id = "fabric.ipoib.group", .basis = Basis::advice,
      .statement = "The default partition, and each that has IP groups, has a broadcast group") {
  std::set<PKey> wanted;
  if (std::ranges::count(fabric().pkeys(fabric().self()), default_pkey, as_full_member) > 0)
    wanted.insert(default_pkey);
  for (const Group& group : fabric().all<Group>()) {
    if (const auto key = ipoib_key_of(group[Group::mgid])) wanted.insert(*key);
  }
  need(wanted, "the default partition, or one with IP groups");

  std::set<PKey> served;
  for (const Group& group : broadcast_groups()) served.insert(*ipoib_key_of(group[Group::mgid]));
  for (const PKey key : wanted) {
    about(partition_named(key))
        .advisory()
        .expect(served.contains(key), "no broadcast group",
                words("group {}", ipoib_broadcast_gid(key)),
                "none, so no port can bring IPoIB up in it");
  }
}

CHECK(Ipoib, GroupIsUsable, .id = "fabric.ipoib.parameters",
      .statement = "A broadcast group has the P_Key in its MGID, an MLID, an MTU and a rate") {
  for (const Group& group : needed_broadcast_groups()) {
    const auto require = [&](bool valid, const Field& field, Shown expected) {
      about(label_of(group))
          .expect(valid, words("{} is unusable", field.name), expected, field.text_in(group.bytes));
    };
    const PKey key = *ipoib_key_of(group[Group::mgid]);
    const Lid mlid = group[Group::mlid];
    require(as_full_member(group[Group::pkey]) == key, Group::pkey, key);
    require(mlid >= first_multicast_lid && mlid != permissive_lid, Group::mlid, "a multicast LID");
    require(mtu_bytes(group[Group::mtu]) > 0, Group::mtu, "a defined MTU");
    require(group[Group::rate].code >= all_rates().front().code, Group::rate, "a defined rate");
  }
}

// Warnings: a host need not use IPoIB.
CHECK(
    Ipoib, Joinable, .id = "fabric.ipoib.joinable", .basis = Basis::advice,
    .statement = "Each host of a partition has the MTU and the rate to join its broadcast group") {
  for (const Group& group : needed_broadcast_groups()) {
    held();
    const Subject name = label_of(group);
    const Mtu mtu = group[Group::mtu];
    const Rate rate = group[Group::rate];
    for (const EndPort* host : hosts_in(group[Group::pkey])) {
      const About it = about(host).advisory();
      it.expect(mtu_of_link(*host) >= mtu, "MTU is below the group's",
                words("{} for {}", mtu, name), mtu_of_link(*host));
      if (const auto own = host->rate())
        it.expect(!surely_slower(*own, rate), "rate is below the group's",
                  words("{} for {}", rate, name), *own);
    }
  }
}

// OpenSM keeps a group's rate when it only reads the file again.
std::string how_to_raise(PKey key, Rate rate) {
  return fmt::format(
      "In the partition file, write `rate={0}` after `ipoib` for this partition, as in "
      "`{1}={2},ipoib,rate={0}:`, and restart the SM. A host below {3} Gb/s can then not join.",
      rate.code, as_full_member(key) == default_pkey ? "Default" : "NAME", partition_text(key),
      rate.gbps());
}

CHECK(Ipoib, FullRate, .id = "fabric.ipoib.rate", .basis = Basis::advice,
      .statement = "A broadcast group is not left at 10 Gb/s when all its hosts are faster") {
  need_key();
  for (const Group& group : needed_broadcast_groups()) {
    // In another partition, a slower host may be hidden.
    const PKey key = group[Group::pkey];
    if (!sees_all_of(key) &&
        std::ranges::count(sa().local().pkeys, partition_of(key), partition_of) == 0)
      continue;
    std::optional<Rate> slowest;
    for (const EndPort* host : hosts_in(group[Group::pkey])) {
      if (host->rate() && (!slowest || *host->rate() < *slowest)) slowest = host->rate();
    }
    const Rate rate = group[Group::rate];
    const Rate most = slowest.value_or(rate);
    held();
    if (rate.gbps() > 10 || !surely_slower(rate, most)) continue;
    report({.symptom = "slower than all its hosts",
            .object = label_of(group),
            .expected = "up to " + to_text(most),
            .actual = to_text(rate),
            .advisory = true,
            .remedy = how_to_raise(key, most)});
  }
}

}  // namespace
}  // namespace ibconform
