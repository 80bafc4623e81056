#include "suites/drills/addresses.h"

#include <algorithm>
#include <utility>

#include "harness/findings/change_findings.h"
#include "harness/inventory/diff/side.h"

namespace ibconform::drills {
namespace {

std::vector<unsigned> lids_from(Lid base, uint8_t lmc) {
  std::vector<unsigned> lids;
  for (unsigned each = 0; base != Lid{} && each < 1U << lmc; ++each) {
    lids.push_back(raw(base) + each);
  }
  return lids;
}

}  // namespace

Subject label_of(const Inventory& hardware, PortAddress port, const NameMap& names) {
  return diffing::Side(hardware, hardware, names).label(port);
}

std::vector<Finding> findings_of_diff(const Inventory& before, const Inventory& after,
                                      const DiffOptions& options) {
  std::vector<Finding> findings;
  for (const Change& change : diff_inventories(before, after, options).changes) {
    if (change.standing != Standing::accepted) findings.push_back(finding_of(change));
  }
  return findings;
}

void Addresses::note_shared_lids(const lab::Scene& scene) {
  std::multimap<unsigned, PortAddress> holders;
  for (const auto& [port, sm_lid] : scene.sm_lids) {
    const RecordedPort& own = scene.hardware.at(port);
    for (const unsigned lid : lids_from(own.lid, own.lmc)) holders.emplace(lid, port);
  }
  for (const auto& [port, owed] : owed_) {
    for (const unsigned lid : lids_from(owed.lid, owed.lmc)) {
      for (auto [holder, end] = holders.equal_range(lid); holder != end; ++holder) {
        if (holder->second != port) shared_.insert(port);
      }
    }
  }
}

void Addresses::note(const lab::Effect& effect, const lab::Scene& before, const lab::Scene& now) {
  note_shared_lids(before);
  for (auto& [port, owed] : owed_) {
    const bool lost_power = effect.erased.contains(port.node);
    const bool stayed = before.present.contains(port) && now.present.contains(port) && !lost_power;
    owed.lost_power |= lost_power;
    owed.unknown |= effect.lids_forgotten && !stayed;
    owed.readdressed |= effect.readdressed;
    owed.reassigned |= effect.reassigned;
  }
}

// It has the port at that LID, or keeps the port's last LID for another.
bool Addresses::is_in_cache(const lab::SubnetManager* sm, PortAddress port, Lid lid) const {
  const auto cache = caches_.find(sm);
  return cache != caches_.end() && std::ranges::any_of(cache->second, [&](const auto& entry) {
           return entry.second == (entry.first == port ? lid : owed_.at(port).lid);
         });
}

Addresses::Reason Addresses::reason_for_change(PortAddress port, Lid lid,
                                               const lab::Effect& effect) const {
  const Owed& owed = owed_.at(port);
  if (owed.readdressed) return Reason::no_sm_could_keep_it;
  if (owed.reassigned) return Reason::reassign_lids;
  // An SM without a record goes by what the ports hold.
  if ((owed.unknown && owed.lost_power) ||
      ((owed.unknown || effect.lids_forgotten) && shared_.contains(port))) {
    return Reason::no_sm_could_keep_it;
  }
  const bool by_cache = (!effect.same_master || owed.unknown) && lid != owed.lid &&
                        is_in_cache(stage_.master(), port, lid);
  return by_cache || owed.taken_back ? Reason::own_cache : Reason::none;
}

std::vector<Finding> Addresses::changes_at(const std::vector<PortAddress>& ports,
                                           const lab::Scene& now) const {
  Inventory before = now.hardware;
  for (const PortAddress port : ports) {
    before.at(port).lid = owed_.at(port).lid;
    before.at(port).lmc = owed_.at(port).lmc;
  }
  return findings_of_diff(before, now.hardware, options_);
}

void Addresses::judge(const lab::Effect& effect, const lab::Scene& now, Breaches& breaches) const {
  std::map<Reason, std::vector<PortAddress>> changed;
  const Lid master = now.hardware.at(stage_.master()->setup.port).lid;
  for (const PortAddress port : now.present) {
    const RecordedPort& own = now.hardware.at(port);
    const auto owed = owed_.find(port);
    if (owed != owed_.end() && (own.lid != owed->second.lid || own.lmc != owed->second.lmc)) {
      changed[reason_for_change(port, own.lid, effect)].push_back(port);
    }
    if (now.sm_lids.at(port) == master) continue;
    breaches[Invariant::ports].push_back(
        {.symptom = "a port has another SM's LID",
         .object = label_of(now.hardware, port, options_.names),
         .expected = "MasterSMLID " + to_text(master),
         .actual = "MasterSMLID " + to_text(now.sm_lids.at(port))});
  }
  changed.erase(Reason::no_sm_could_keep_it);
  std::vector<Finding>& findings = breaches[Invariant::lids];
  for (const auto& [reason, ports] : changed) {
    for (Finding& finding : changes_at(ports, now)) {
      if (reason == Reason::reassign_lids) finding.symptom = reassigned_symptom;
      if (reason == Reason::own_cache) finding.symptom = own_cache_symptom;
      finding.advisory |= reason != Reason::none;
      findings.push_back(std::move(finding));
    }
  }
}

void Addresses::accept(const lab::Scene& now) {
  const std::vector<lab::Island> islands = islands_of(stage_.lab());
  for (const lab::Island& island : islands) {
    for (const PortAddress port : island.end_ports) {
      const Lid lid = now.hardware.at(port).lid;
      const bool has_moved = std::exchange(last_held_[port], lid) != lid;
      if (!has_moved || !owed_.contains(port) || now.present.contains(port)) continue;
      owed_.at(port).taken_back = is_in_cache(island.sms.front(), port, lid);
    }
    for (const PortAddress port : island.end_ports) {
      caches_[island.sms.front()][port] = now.hardware.at(port).lid;
    }
  }
  for (const PortAddress port : now.present) {
    owed_[port] = {now.hardware.at(port).lid, now.hardware.at(port).lmc};
    // The master of another part may go on keeping the LID for a port that has gone.
    if (islands.size() == 1) shared_.erase(port);
  }
}

}  // namespace ibconform::drills
