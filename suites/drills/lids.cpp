// The LID that each port is owed: the one that it had after the last step at which it was there.
#include <utility>

#include "harness/results/breaches.h"
#include "suites/drills/drill.h"

namespace ibconform::drills {
namespace {

std::vector<unsigned> lids_from(Lid base, uint8_t lmc) {
  std::vector<unsigned> lids;
  for (unsigned each = 0; base != Lid{} && each < 1U << lmc; ++each) {
    lids.push_back(raw(base) + each);
  }
  return lids;
}

class OwedLids {
 public:
  void catch_up() {
    if (std::exchange(step_, moment().step) != moment().step) accept(moment().before);
    if (!moment().effect.unrest) note(moment().effect, moment().before);
  }

  void judge() const {
    std::map<Reason, std::vector<PortAddress>> changed;
    for (const PortAddress port : now().present) {
      const RecordedPort& own = now().hardware.at(port);
      const auto owed = owed_.find(port);
      if (owed != owed_.end() && (own.lid != owed->second.lid || own.lmc != owed->second.lmc)) {
        changed[reason_for_change(port, own.lid, moment().effect)].push_back(port);
      }
    }
    changed.erase(Reason::no_sm_could_keep_it);
    if (moment().is_of_scenario) changed.erase(Reason::reassign_lids);
    held();
    for (const auto& [reason, ports] : changed) {
      for (Finding& finding : changes_at(ports)) {
        if (reason == Reason::reassign_lids) finding.symptom = reassigned_symptom;
        if (reason == Reason::own_cache) finding.symptom = own_cache_symptom;
        finding.advisory |= reason != Reason::none;
        report(std::move(finding));
      }
    }
  }

 private:
  // What has happened since the port was last there.
  struct Owed {
    Lid lid{};
    uint8_t lmc = 0;
    bool lost_power = false;
    bool unknown = false;  // The master may have no record of it.
    bool readdressed = false;
    bool reassigned = false;
    bool taken_back = false;  // By the cache of another part's master.
  };
  enum class Reason { none, no_sm_could_keep_it, reassign_lids, own_cache };

  // The ports that are there are owed what they hold, and whatever excused them is over.
  void accept(const lab::Scene& scene) {
    for (const lab::Part& part : scene.parts) {
      for (const PortAddress port : part.end_ports) {
        const Lid lid = scene.hardware.at(port).lid;
        const bool has_moved = std::exchange(last_held_[port], lid) != lid;
        if (!has_moved || !owed_.contains(port) || scene.present.contains(port)) continue;
        owed_.at(port).taken_back = is_in_cache(part.master, port, lid);
      }
      for (const PortAddress port : part.end_ports) {
        caches_[part.master][port] = scene.hardware.at(port).lid;
      }
    }
    for (const PortAddress port : scene.present) {
      owed_[port] = {scene.hardware.at(port).lid, scene.hardware.at(port).lmc};
      // The master of another part may go on keeping the LID for a port that has gone.
      if (scene.parts.size() == 1) shared_.erase(port);
    }
  }

  void note_shared_lids(const lab::Scene& scene) {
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

  void note(const lab::Effect& effect, const lab::Scene& before) {
    note_shared_lids(before);
    for (auto& [port, owed] : owed_) {
      const bool erased = effect.erased.contains(port.node);
      const bool stayed = before.present.contains(port) && now().present.contains(port) && !erased;
      owed.lost_power |= erased;
      owed.unknown |= effect.lids_forgotten && !stayed;
      owed.readdressed |= effect.readdressed;
      owed.reassigned |= effect.reassigned;
    }
  }

  // It has the port at that LID, or keeps the port's last LID for another.
  bool is_in_cache(PortAddress sm, PortAddress port, Lid lid) const {
    const auto cache = caches_.find(sm);
    return cache != caches_.end() && std::ranges::any_of(cache->second, [&](const auto& entry) {
             return entry.second == (entry.first == port ? lid : owed_.at(port).lid);
           });
  }

  Reason reason_for_change(PortAddress port, Lid lid, const lab::Effect& effect) const {
    const Owed& owed = owed_.at(port);
    if (owed.readdressed) return Reason::no_sm_could_keep_it;
    if (owed.reassigned) return Reason::reassign_lids;
    // An SM without a record goes by what the ports hold.
    if ((owed.unknown && owed.lost_power) ||
        ((owed.unknown || effect.lids_forgotten) && shared_.contains(port))) {
      return Reason::no_sm_could_keep_it;
    }
    const bool by_cache = (!effect.same_master || owed.unknown) && lid != owed.lid &&
                          is_in_cache(now().master(), port, lid);
    return by_cache || owed.taken_back ? Reason::own_cache : Reason::none;
  }

  std::vector<Finding> changes_at(const std::vector<PortAddress>& ports) const {
    Inventory before = now().hardware;
    for (const PortAddress port : ports) {
      before.at(port).lid = owed_.at(port).lid;
      before.at(port).lmc = owed_.at(port).lmc;
    }
    return changes_between(before, now().hardware);
  }

  size_t step_ = 0;
  std::map<PortAddress, Owed> owed_;
  std::set<PortAddress> shared_;          // Another port has held their LID.
  std::map<PortAddress, Lid> last_held_;  // In any part of the fabric that had a master.
  // The LIDs that each SM last saw as master.
  std::map<PortAddress, std::map<PortAddress, Lid>> caches_;
};

const Borrowed sound_lids{"fabric.lids"};
CHECK(Drill, Lids, .id = "drill.lids", .scope = Scope::events, .needs = {Need::drill},
      .statement = "Ports keep their LIDs through an event, if the SM can know them") {
  OwedLids& owed = remembered<OwedLids>();
  owed.catch_up();
  sound_lids.judge([&] {
    if (has_master_at_rest() && moment().step > 0) owed.judge();
  });
}

}  // namespace
}  // namespace ibconform::drills
