// The planned changes that name a partition. Unlike the others, they say how a port must end up.
#pragma once

#include "harness/inventory/diff/plan_index.h"
#include "harness/inventory/reach/reach.h"

namespace ibconform::diffing {

class MembershipPlan {
 public:
  // The plans must outlive it.
  explicit MembershipPlan(const std::vector<PlannedChange>& all);

  bool names_ports() const { return !by_object_.empty(); }

  struct Verdict {
    const PlannedChange* accepting = nullptr;  // Set if something changed, and all was planned.
    std::vector<std::string> undone;           // A sentence for each step that was not made.
  };
  // For a port that goes by these names.
  Verdict judge(const std::vector<std::string>& names, const Memberships& before,
                const Memberships& after);
  const std::set<const PlannedChange*>& used() const { return used_; }

 private:
  PlanIndex by_object_;
  std::map<uint16_t, const PlannedChange*> for_any_port_;
  std::set<const PlannedChange*> used_;
};

}  // namespace ibconform::diffing
