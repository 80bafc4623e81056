// Which pairs of ports have a path, and in which partition.
#include <tuple>

#include "harness/runner/check.h"
#include "suites/support/paths.h"
#include "suites/support/record_tables.h"

namespace ibconform {
namespace {

using P = PathRecord;

CHECK(PathPartition, Ends, .id = "path.partition.ends",
      .statement = "Two ports that share no partition with each other have no path") {
  for (const auto& [a, b] : pairs_that_cannot_talk()) {
    expect_no_path(sa().get(between(*a, *b)), Status::no_records);
    expect_no_path(sa().table(between(*a, *b)), Status::ok);
  }
}

// The forwarding tables give such ports away: they have entries and no NodeRecord.
std::vector<Lid> few_hidden_lids() {
  const routing::Graph& routes = current_routes();
  std::vector<Lid> hidden;
  const Lid last = fabric().end_ports().back().lid() + 256;
  for (Lid lid{1}; lid < std::min(last, first_multicast_lid) && hidden.size() < 3; lid = lid + 1) {
    if (routes.forwarded(lid) && is_unclaimed(lid)) hidden.push_back(lid);
  }
  return hidden;
}

CHECK(PathPartition, Hidden, .id = "path.partition.hidden",
      .statement = "No path is given to or from a port that shares no partition with this one") {
  const auto hidden = need(few_hidden_lids(), "a port that shares no partition with this one");
  // The SM's port shares a partition with every other, so only the requester's own stand between.
  for (const EndPort* other : {&fabric().self(), fabric().find(sa().local().sm_lid)}) {
    if (!other) continue;
    for (const Lid lid : hidden) {
      expect_no_path(sa().get(PathQuery().where(P::sgid, other->gid()).where(P::dlid, lid)),
                     Status::no_records);
      expect_no_path(sa().table(PathQuery().where(P::slid, lid).where(P::dgid, other->gid())),
                     Status::ok);
    }
  }
}

// The port's key for a partition, the full one if it holds both.
std::optional<PKey> key_held(const EndPort& port, PKey partition) {
  std::optional<PKey> held;
  for (const PKey key : fabric().pkeys(port)) {
    if (is_valid(key) && partition_of(key) == partition_of(partition)) {
      held = std::max(key, held.value_or(key));
    }
  }
  return held;
}

bool keys_known(const EndPort& port) { return sa().trusted() || &port == &fabric().self(); }

// Without the key, the other end is taken to be a full member.
bool may_use(PKey key, const EndPort& source, const EndPort& destination) {
  const auto held_by = [&](const EndPort& port) {
    return keys_known(port) ? key_held(port, key) : as_full_member(key);
  };
  const auto a = held_by(source);
  const auto b = held_by(destination);
  return a && b && (can_talk(*a, *b) || (&source == &destination && is_valid(key)));
}

CHECK(PathPKey, Shared, .id = "path.pkey.shared",
      .statement = "A path's P_Key is of a partition in which its ends may talk") {
  for (const P& path : known_paths()) {
    const EndPort& source = source_of(path);
    const PKey key = path[P::pkey];
    if (!may_use(key, source, destination_of(path))) {
      AboutPath(path).fail("P_Key is not shared by the ends", "a key that both hold", key);
    } else if (keys_known(source) && std::ranges::count(fabric().pkeys(source), key) == 0) {
      AboutPath(path).advisory().fail("P_Key is not as the source holds it", *key_held(source, key),
                                      key);
    }
  }
  held();
}

// 0 outside a partition, 1 for a limited member and 2 for a full one.
int standing(const EndPort& port, PKey partition) {
  const auto key = key_held(port, partition);
  return !key ? 0 : is_full_member(*key) ? 2 : 1;
}

// A few keys that one end holds, with one that neither does and the invalid ones.
std::set<PKey> keys_to_try(const EndPort& peer) {
  std::set<PKey> keys = {PKey{}, PKey{0x8000}};
  for (const EndPort* port : {&fabric().self(), &peer}) {
    size_t taken = 0;
    for (const PKey key : fabric().pkeys(*port)) {
      if (is_valid(key) && ++taken <= 4) keys.insert(key);
    }
  }
  PKey foreign{0xfffe};
  while (key_held(fabric().self(), foreign)) foreign = static_cast<PKey>(raw(foreign) - 1);
  keys.insert(foreign);
  return keys;
}

// For a few peers with different P_Key tables. OpenSM logs an error for each pair of LIDs that it
// refuses a key for, so each way in which the ends can fail to share a key is tried once.
std::vector<std::pair<const EndPort*, PKey>> peers_and_keys() {
  const EndPort& self = fabric().self();
  std::vector<std::pair<const EndPort*, PKey>> trials;
  std::set<std::vector<PKey>> tables;
  std::set<std::tuple<std::optional<PKey>, int, int>> refusals;
  for (const EndPort* peer : peers(SIZE_MAX)) {
    if (tables.size() == 4 || !tables.insert(fabric().pkeys(*peer)).second) continue;
    for (const PKey key : keys_to_try(*peer)) {
      const auto invalid = is_valid(key) ? std::nullopt : std::optional(key);
      if (may_use(key, self, *peer) ||
          refusals.emplace(invalid, standing(self, key), standing(*peer, key)).second)
        trials.emplace_back(peer, key);
    }
  }
  return trials;
}

CHECK(
    PathPKey, Requested, .id = "path.pkey.requested",
    .statement = "A P_Key that is asked for gives a path in that partition if the ends share it") {
  need_key();
  const EndPort& self = fabric().self();
  for (const auto& [peer, key] : peers_and_keys()) {
    const auto reply = sa().get(between_base_lids(self, *peer).where(P::pkey, key));
    if (!may_use(key, self, *peer)) {
      expect_no_path(reply, Status::no_records);
    } else if (reply.ok()) {
      // The membership bit is the SA's to choose.
      const PKey given = reply.record()[P::pkey];
      about(reply).expect_field(P::pkey, given == key_held(self, key) ? given : key);
    } else {
      // A QoS policy may tie the pair to other partitions.
      About pair = about(peer).in(reply).advisory(qos_is_on());
      pair.fail("no path in a shared partition", "a path", reply.status);
    }
  }
}

}  // namespace
}  // namespace ibconform
