// Collects changes: drops the ignored, accepts the planned, and puts like with like.
#pragma once

#include "harness/inventory/diff/membership_plan.h"
#include "harness/inventory/diff/side.h"

namespace ibconform::diffing {

class ChangeLog {
 public:
  // The position of a change, or nothing if its class is ignored.
  using Cause = std::optional<size_t>;

  ChangeLog(const Side& before, const Side& after, const DiffOptions& options);

  bool wants(ChangeKind kind) const { return !options_.ignored.contains(class_of(kind)); }

  // A change of its own. It is planned if all its items but the consequences are.
  Cause add(Change change);
  // One that keeps its standing, whatever is planned.
  void add_as_it_stands(Change change);
  // Items with the same kind and heading make one change.
  void add_alike(ChangeKind kind, const std::string& heading, ChangeItem item);
  // The same, for an item that this plan accepts, or that none does if it is null.
  void add_alike(ChangeKind kind, const std::string& heading, ChangeItem item,
                 const PlannedChange* plan);
  // The same, unless there is a cause to list the item under.
  void add_under(Cause cause, ChangeKind kind, const std::string& heading, ChangeItem item);
  // For a consequence so grave that accepting its cause must not accept it.
  Cause unless_accepted(Cause cause) const;

  // What the plans that name a partition say of the item's port.
  MembershipPlan::Verdict judge_keys(const ChangeItem& item, const Memberships& before,
                                     const Memberships& after);
  bool plans_keys_of_ports() const { return memberships_.names_ports(); }

  void finish(Diff& diff) &&;

 private:
  std::vector<std::string> names_of(ChangeKind kind, const ChangeItem& item) const;
  PlanIndex& plans_for(ChangeKind kind);
  const PlannedChange* plan_for(ChangeKind kind, const ChangeItem& item);

  const Side& before_;
  const Side& after_;
  const DiffOptions& options_;
  std::map<ChangeKind, PlanIndex> plans_;  // For the kinds that have come up.
  MembershipPlan memberships_{options_.planned};
  std::vector<Change> changes_;
  std::map<std::tuple<ChangeKind, std::string, bool>, size_t> alike_;
};

}  // namespace ibconform::diffing
