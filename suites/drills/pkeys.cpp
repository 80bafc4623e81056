#include "suites/drills/pkeys.h"

#include <algorithm>

#include "suites/drills/addresses.h"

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

}  // namespace

PartitionFile partition_file_of(lab::Stage& stage) {
  return PartitionFile(SmConfiguration{
      overlaid(stage.master()->setup.settings, {{"partition_config_file", "partitions.conf"}}),
      stage.lab().folder().path()});
}

void PKeyTables::note(const lab::Effect& effect) {
  for (auto& [port, owed] : owed_) owed.lost_power |= effect.erased.contains(port.node);
}

// What the partition file gives to SELF goes with the master.
void PKeyTables::trade_keys_of_self(PortAddress port, const lab::Scene& now,
                                    std::vector<PKey>& owed) const {
  const PartitionFile file = partition_file_of(stage_);
  const RecordedPort& own = now.hardware.at(port);
  const NodeType type = now.hardware.owner(port).type;
  const std::set<PKey> had = file.keys_of(own.guid, type, !is_masters(port)).keys;
  const std::set<PKey> has = file.keys_of(own.guid, type, is_masters(port)).keys;
  for (PKey& key : owed) {
    if (had.contains(key) && !has.contains(key)) key = {};
  }
  for (const PKey key : has) {
    if (!had.contains(key)) add_as_held(owed, key, *own.pkeys);
  }
}

std::vector<PKey> PKeyTables::owed_to(PortAddress port, const lab::Scene& now) const {
  const Owed& last = owed_.at(port);
  const std::vector<PKey>& held = *now.hardware.at(port).pkeys;
  std::vector<PKey> owed = last.keys;
  // Whether it has the drill's own partitions is for judge_new_partitions.
  const std::set<uint16_t>& added = stage_.partitions().ever();
  for (PKey& key : owed) {
    if (added.contains(partition_of(key)) && std::ranges::count(held, key) == 0) key = {};
  }
  for (const PKey key : held) {
    if (added.contains(partition_of(key))) add_as_held(owed, key, held);
  }
  if (last.was_masters != is_masters(port)) trade_keys_of_self(port, now, owed);
  while (!owed.empty() && !is_valid(owed.back())) owed.pop_back();
  return last.lost_power && valid_keys_in(owed) == valid_keys_in(held) ? held : owed;
}

void PKeyTables::judge_new_partitions(const lab::Scene& now, std::vector<Finding>& findings) const {
  const lab::PartitionChurn& churn = stage_.partitions();
  if (churn.ever().empty()) return;
  for (const PortAddress port : now.present) {
    const std::vector<PKey>& keys = *now.hardware.at(port).pkeys;
    const bool member = std::ranges::count(churn.members(), port) > 0;
    for (const uint16_t number : churn.ever()) {
      const bool wanted = member && churn.current().contains(number);
      const PKey key = as_full_member(PKey{number});
      if (wanted == (std::ranges::count(keys, key) > 0)) continue;
      findings.push_back({.symptom = wanted ? "a new P_Key is missing" : "a P_Key is left over",
                          .object = label_of(now.hardware, port, options_.names),
                          .expected = wanted ? to_text(key) : "no " + to_text(key),
                          .actual = wanted ? "none" : to_text(key)});
      break;
    }
  }
}

bool PKeyTables::is_full(PortAddress port, const lab::Scene& now) const {
  return filled_.contains({stage_.master()->pid(), port}) ||
         now.hardware.at(port).pkeys->size() ==
             now.hardware.owner(port).settings.values[NodeRecord::partition_cap];
}

// A queue pair knows its partition by index, so it would find itself in the new one.
void PKeyTables::judge_reused_indexes(const lab::Scene& now, std::vector<Finding>& findings) const {
  for (const PortAddress port : stage_.partitions().members()) {
    if (!now.present.contains(port) || !owed_.contains(port) || owed_.at(port).lost_power ||
        is_full(port, now)) {
      continue;
    }
    const std::vector<PKey>& old_keys = owed_.at(port).keys;
    const std::vector<PKey>& keys = *now.hardware.at(port).pkeys;
    for (size_t index = 0; index < std::min(keys.size(), old_keys.size()); ++index) {
      const bool was_added = stage_.partitions().ever().contains(partition_of(old_keys[index]));
      if (!was_added || !is_valid(keys[index]) || keys[index] == old_keys[index]) continue;
      findings.push_back(
          {.symptom = "an index goes straight to another partition",
           .object = label_of(now.hardware, port, options_.names),
           .expected = fmt::format("no key at index {}, while others are unused", index),
           .actual = to_text(keys[index])});
      break;
    }
  }
}

void PKeyTables::judge(const lab::Effect& effect, const lab::Scene& now, Breaches& breaches) const {
  Inventory owed = now.hardware;
  for (const PortAddress port : now.present) {
    if (owed_.contains(port)) owed.at(port).pkeys = owed_to(port, now);
  }
  std::vector<Finding>& findings = breaches[Invariant::pkeys];
  findings = findings_of_diff(owed, now.hardware, options_);
  judge_new_partitions(now, findings);
  // Only an SM that has had the port in sight all along knows which indexes it has used.
  if (effect.same_master && effect.bounced.empty()) judge_reused_indexes(now, findings);
}

void PKeyTables::accept(const lab::Scene& now) {
  for (const PortAddress port : now.present) {
    owed_[port] = {*now.hardware.at(port).pkeys, is_masters(port)};
  }
  if (stage_.master() == nullptr) return;
  for (const PortAddress port : stage_.partitions().members()) {
    if (!now.present.contains(port)) {
      filled_.erase({stage_.master()->pid(), port});
    } else if (is_full(port, now)) {
      filled_.emplace(stage_.master()->pid(), port);
    }
  }
}

}  // namespace ibconform::drills
