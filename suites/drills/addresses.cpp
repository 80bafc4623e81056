#include "suites/drills/addresses.h"

#include <algorithm>

#include "harness/inventory/diff/side.h"
#include "harness/results/change_findings.h"

namespace ibconform::drills {

Subject label_of(const Inventory& hardware, PortAddress port, const NameMap& names) {
  return diffing::Side(hardware, hardware, names).label(port);
}

void Addresses::begin(const lab::Scene& first) { first_ = first; }

// A queue pair knows its partition by index, so it would find itself in the new one.
void Addresses::note_reused_indexes(const lab::Effect& effect, const lab::Scene& before,
                                    const lab::Scene& now) {
  reused_.clear();
  for (const PortAddress port : stage_.partitions().members()) {
    const std::vector<PKey>& old_keys = *before.hardware.at(port).pkeys;
    const std::vector<PKey>& keys = *now.hardware.at(port).pkeys;
    if (keys.size() == now.hardware.owner(port).settings.values[NodeRecord::partition_cap]) {
      filled_.insert(port);
    }
    if (filled_.contains(port) || stage_.master() == nullptr || !effect.same_master ||
        !effect.bounced.empty())
      continue;
    const lab::SmSettings& settings = stage_.master()->setup.settings;
    const auto keeps = settings.find("keep_pkey_indexes");
    if (keeps != settings.end() && keeps->second == "FALSE") return;
    for (size_t index = 0; index < std::min(keys.size(), old_keys.size()); ++index) {
      const bool was_added = stage_.partitions().ever().contains(partition_of(old_keys[index]));
      if (!was_added || !is_valid(keys[index]) || keys[index] == old_keys[index]) continue;
      reused_.push_back(
          {.symptom = "an index goes straight to another partition",
           .object = label_of(now.hardware, port, options_.names),
           .expected = fmt::format("no key at index {}, while others are unused", index),
           .actual = to_text(keys[index])});
      break;
    }
  }
}

// The masters of two parts of a fabric may each have given the same LID to a port.
void Addresses::note_contested_lids(const lab::Scene& before, const lab::Scene& now) {
  std::map<Lid, PortAddress> holders;
  for (const PortAddress port : before.present) holders[before.hardware.at(port).lid] = port;
  for (const PortAddress port : now.present) {
    const auto holder = holders.find(before.hardware.at(port).lid);
    if (holder != holders.end() && !before.present.contains(port))
      contested_.insert(holder->second);
  }
}

void Addresses::note(const lab::Effect& effect, const lab::Scene& before, const lab::Scene& now) {
  erased_.insert(effect.erased.begin(), effect.erased.end());
  readdressed_ |= effect.readdressed;
  note_reused_indexes(effect, before, now);
  if (effect.joined_masters) note_contested_lids(before, now);
  if (!effect.lids_forgotten) return;
  for (const PortAddress port : first_.present) {
    // To the master of another part, every port of this one has been away.
    const bool stayed = before.present.contains(port) && now.present.contains(port) &&
                        (effect.same_master || !effect.joined_masters);
    if (!stayed || effect.erased.contains(port.node)) unknown_.insert(port);
  }
}

void Addresses::leave_out(RecordedPort& first, RecordedPort& now, PortAddress port) const {
  // Once any port has needed a new LID, it may have got that of a port that the SM did not know.
  if (readdressed_ || contested_.contains(port) || (unknown_.contains(port) && !erased_.empty())) {
    now.lid = first.lid;
    now.lmc = first.lmc;
  }
  if (!first.pkeys || !now.pkeys) return;
  std::vector<PKey>& keys = *now.pkeys;
  for (PKey& key : keys) {
    if (stage_.partitions().ever().contains(partition_of(key))) key = {};
  }
  while (!keys.empty() && !is_valid(keys.back())) keys.pop_back();
  // A partition file may give the master's port more keys, as SELF.
  const std::vector<PortAddress>& sms = stage_.cast().sms();
  const bool runs_sm = std::ranges::count(sms, port) > 0;
  if (runs_sm && stage_.master()->setup.port != sms[0]) keys = *first.pkeys;
  if (!runs_sm && !erased_.contains(port.node)) return;
  for (std::vector<PKey>* table : {&*first.pkeys, &keys}) {
    std::erase_if(*table, std::not_fn(is_valid));
    std::ranges::sort(*table);
  }
}

std::vector<Change> Addresses::changes(Inventory first, Inventory now,
                                       const DiffOptions& options) const {
  for (RecordedNode& node : now.nodes) {
    for (RecordedPort& each : node.ports) {
      const PortAddress port{node.guid, each.number};
      if (node.is_end_port(each.number) && first.port(port)) leave_out(first.at(port), each, port);
    }
  }
  std::vector<Change> changes = diff_inventories(first, now, options).changes;
  std::erase_if(changes, [](const Change& each) { return each.standing == Standing::accepted; });
  return changes;
}

void Addresses::judge_new_partitions(const lab::Scene& now, std::vector<Finding>& findings) const {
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

void Addresses::judge(const lab::Scene& now, Breaches& breaches) const {
  Inventory seen = first_.hardware;
  for (const PortAddress port : now.present) {
    if (!first_.present.contains(port)) continue;
    const RecordedPort& own = now.hardware.at(port);
    seen.at(port).lid = own.lid;
    seen.at(port).lmc = own.lmc;
    seen.at(port).pkeys = own.pkeys;
  }
  std::vector<Finding>& lids = breaches[Invariant::lids];
  std::vector<Finding>& pkeys = breaches[Invariant::pkeys];
  for (const Change& change : changes(first_.hardware, std::move(seen), options_)) {
    (class_of(change.kind) == ChangeClass::addresses ? lids : pkeys).push_back(finding_of(change));
  }
  judge_new_partitions(now, pkeys);
  pkeys.insert(pkeys.end(), reused_.begin(), reused_.end());
  const Lid master = now.hardware.at(stage_.master()->setup.port).lid;
  std::vector<Finding>& ports = breaches[Invariant::ports];
  for (const PortAddress port : now.present) {
    if (now.sm_lids.at(port) == master) continue;
    ports.push_back({.symptom = "a port has another SM's LID",
                     .object = label_of(now.hardware, port, options_.names),
                     .expected = "MasterSMLID " + to_text(master),
                     .actual = "MasterSMLID " + to_text(now.sm_lids.at(port))});
  }
}

}  // namespace ibconform::drills
