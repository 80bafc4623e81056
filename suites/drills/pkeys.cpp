// The P_Keys that each port is owed: those that it had after the last step at which it was there,
// at the same indexes.
#include <utility>

#include "harness/configuration/partition_file.h"
#include "suites/drills/drill.h"

namespace ibconform::drills {
namespace {

// The key goes where the port has it, or else at the end, so that the index is not at issue.
void add_as_held(std::vector<PKey>& owed, PKey key, const std::vector<PKey>& held) {
  if (std::ranges::count(owed, key) > 0) return;
  const auto index = static_cast<size_t>(std::ranges::find(held, key) - held.begin());
  owed.resize(std::max(owed.size(), index + 1));
  if (is_valid(owed[index])) {
    owed.push_back(key);
  } else {
    owed[index] = key;
  }
}

std::set<PKey> valid_keys_in(const std::vector<PKey>& table) {
  std::set<PKey> keys(table.begin(), table.end());
  std::erase_if(keys, [](PKey key) { return !is_valid(key); });
  return keys;
}

// What the partition file gives to SELF goes with the master.
void trade_keys_of_self(PortAddress port, std::vector<PKey>& owed) {
  const PartitionFile file(now().sm);
  const RecordedPort& own = now().hardware.at(port);
  const NodeType type = now().hardware.owner(port).type;
  const std::set<PKey> had = file.keys_of(own.guid, type, port != now().master()).keys;
  const std::set<PKey> has = file.keys_of(own.guid, type, port == now().master()).keys;
  for (PKey& key : owed) {
    if (had.contains(key) && !has.contains(key)) key = {};
  }
  for (const PKey key : has) {
    if (!had.contains(key)) add_as_held(owed, key, *own.pkeys);
  }
}

void expect_added_partitions(const lab::AddedPartitions& added) {
  for (const PortAddress port : now().present) {
    const std::vector<PKey>& keys = *now().hardware.at(port).pkeys;
    const bool member = std::ranges::count(added.members, port) > 0;
    for (const uint16_t number : added.ever) {
      const bool wanted = member && added.current.contains(number);
      const PKey key = as_full_member(PKey{number});
      if (wanted == (std::ranges::count(keys, key) > 0)) continue;
      if (wanted) about(port).fail("a new P_Key is missing", key, "none");
      if (!wanted) about(port).fail("a P_Key is left over", words("no {}", key), key);
      break;
    }
  }
}

class OwedPKeys {
 public:
  void catch_up() {
    const lab::Effect& effect = moment().effect;
    if (std::exchange(step_, moment().step) != moment().step) accept(moment().before);
    if (effect.unrest) return;
    for (auto& [port, owed] : owed_) owed.lost_power |= effect.erased.contains(port.node);
  }

  void expect_kept() const {
    Inventory owed = now().hardware;
    for (const PortAddress port : now().present) {
      if (owed_.contains(port)) owed.at(port).pkeys = owed_to(port);
    }
    report_all(changes_between(owed, now().hardware));
  }

  // A queue pair knows its partition by index, so it would find itself in the new one.
  void expect_fresh_index(PortAddress port) const {
    if (!now().present.contains(port) || !owed_.contains(port) || owed_.at(port).lost_power ||
        is_full(port, now())) {
      return;
    }
    const std::vector<PKey>& old_keys = owed_.at(port).keys;
    const std::vector<PKey>& keys = *now().hardware.at(port).pkeys;
    for (size_t index = 0; index < std::min(keys.size(), old_keys.size()); ++index) {
      const bool was_added = now().added.ever.contains(partition_of(old_keys[index]));
      if (!was_added || !is_valid(keys[index]) || keys[index] == old_keys[index]) continue;
      about(port).fail("an index goes straight to another partition",
                       words("no key at index {}, while others are unused", index), keys[index]);
      return;
    }
  }

 private:
  struct Owed {
    std::vector<PKey> keys;
    bool was_masters = false;
    bool lost_power = false;  // Since the port was last there.
  };

  // The ports that are there are owed what they hold, and whatever excused them is over.
  void accept(const lab::Scene& scene) {
    if (scene.parts.empty()) return;
    for (const PortAddress port : scene.present) {
      owed_[port] = {*scene.hardware.at(port).pkeys, port == scene.master()};
    }
    for (const PortAddress port : scene.added.members) {
      if (!scene.present.contains(port)) {
        filled_.erase({scene.master_process, port});
      } else if (is_full(port, scene)) {
        filled_.emplace(scene.master_process, port);
      }
    }
  }

  std::vector<PKey> owed_to(PortAddress port) const {
    const Owed& last = owed_.at(port);
    const std::vector<PKey>& held = *now().hardware.at(port).pkeys;
    std::vector<PKey> owed = last.keys;
    // Whether it has the drill's own partitions is for expect_added_partitions.
    const std::set<uint16_t>& added = now().added.ever;
    for (PKey& key : owed) {
      if (added.contains(partition_of(key)) && std::ranges::count(held, key) == 0) key = {};
    }
    for (const PKey key : held) {
      if (added.contains(partition_of(key))) add_as_held(owed, key, held);
    }
    if (last.was_masters != (port == now().master())) trade_keys_of_self(port, owed);
    while (!owed.empty() && !is_valid(owed.back())) owed.pop_back();
    return last.lost_power && valid_keys_in(owed) == valid_keys_in(held) ? held : owed;
  }

  bool is_full(PortAddress port, const lab::Scene& scene) const {
    return filled_.contains({scene.master_process, port}) ||
           scene.hardware.at(port).pkeys->size() ==
               scene.hardware.owner(port).settings.values[NodeRecord::partition_cap];
  }

  size_t step_ = 0;
  std::map<PortAddress, Owed> owed_;
  // The SM of this process has used the last index of the port's table, since it last lost sight
  // of the port.
  std::set<std::pair<pid_t, PortAddress>> filled_;
};

CHECK(Drill, PKeys, .id = "drill.pkeys", .scope = Scope::events, .needs = {Need::drill},
      .statement = "Ports keep their P_Keys through an event, and at the same indexes") {
  OwedPKeys& owed = remembered<OwedPKeys>();
  owed.catch_up();
  if (!has_master_at_rest() || moment().step == 0) return;
  owed.expect_kept();
  expect_added_partitions(now().added);
  // Only an SM that has had the port in sight all along knows which indexes it has used.
  if (!moment().effect.same_master || !moment().effect.bounced.empty()) return;
  for (const PortAddress port : now().added.members) owed.expect_fresh_index(port);
}

}  // namespace
}  // namespace ibconform::drills
