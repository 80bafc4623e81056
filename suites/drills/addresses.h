// The LID that each port is owed: the one that it had after the last step at which it was there.
#pragma once

#include "harness/inventory/diff/diff.h"
#include "suites/drills/invariants.h"
#include "tools/lab/drills/stage.h"

namespace ibconform::drills {

class Addresses {
 public:
  Addresses(lab::Stage& stage, const DiffOptions& options) : stage_(stage), options_(options) {}

  void note(const lab::Effect& effect, const lab::Scene& before, const lab::Scene& now);
  void judge(const lab::Effect& effect, const lab::Scene& now, Breaches& breaches) const;
  // The ports that are there are owed what they hold now, and whatever excused them is over.
  void accept(const lab::Scene& now);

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

  void note_shared_lids(const lab::Scene& scene);
  Reason reason_for_change(PortAddress port, Lid lid, const lab::Effect& effect) const;
  bool is_in_cache(const lab::SubnetManager* sm, PortAddress port, Lid lid) const;
  std::vector<Finding> changes_at(const std::vector<PortAddress>& ports,
                                  const lab::Scene& now) const;

  lab::Stage& stage_;
  const DiffOptions& options_;
  std::map<PortAddress, Owed> owed_;
  std::set<PortAddress> shared_;          // Another port has held their LID.
  std::map<PortAddress, Lid> last_held_;  // In any part of the fabric that had a master.
  // The LIDs that each SM last saw as master.
  std::map<const lab::SubnetManager*, std::map<PortAddress, Lid>> caches_;
};

// As the lab names it, with the LID that it holds in this inventory.
Subject label_of(const Inventory& hardware, PortAddress port, const NameMap& names);

// The changes that the site has not accepted.
std::vector<Finding> findings_of_diff(const Inventory& before, const Inventory& after,
                                      const DiffOptions& options);

}  // namespace ibconform::drills
