#include "harness/inventory/diff/membership_plan.h"

#include <fmt/core.h>

namespace ibconform::diffing {
namespace {

std::vector<const PlannedChange*> plans_with_steps(const std::vector<PlannedChange>& all) {
  std::vector<const PlannedChange*> plans;
  for (const PlannedChange& plan : all) {
    if (!plan.steps.empty()) plans.push_back(&plan);
  }
  return plans;
}

bool is_made(const PlannedStep& step, PKey held) {
  if (!step.joins) return held == PKey{};
  return held != PKey{} && step.as_full.value_or(is_full_member(held)) == is_full_member(held);
}

std::string undone_text(const PlannedStep& step, const PlannedChange& plan) {
  const char* how = "";
  if (step.as_full) how = *step.as_full ? " as a full member" : " as a limited member";
  return fmt::format("Did not {} partition {:#06x}{}, which {} plans",
                     step.joins ? "join" : "leave", step.partition, how, plan.place);
}

}  // namespace

MembershipPlan::MembershipPlan(const std::vector<PlannedChange>& all)
    : by_object_(plans_with_steps(all)) {
  for (const PlannedChange& plan : all) {
    if (plan.partition) for_any_port_.emplace(*plan.partition, &plan);
  }
}

MembershipPlan::Verdict MembershipPlan::judge(const std::vector<std::string>& names,
                                              const Memberships& before, const Memberships& after) {
  Verdict verdict;
  std::map<uint16_t, const PlannedChange*> made;
  for (const PlannedChange* plan : by_object_.all_matches(names)) {
    for (const PlannedStep& step : plan->steps) {
      if (is_made(step, key_for(after, step.partition))) {
        made.emplace(step.partition, plan);
      } else {
        verdict.undone.push_back(undone_text(step, *plan));
        used_.insert(plan);
      }
    }
  }
  bool is_all_planned = true;
  for (const Memberships* keys : {&before, &after}) {
    for (const PKey key : *keys) {
      const uint16_t partition = partition_of(key);
      if (key_for(before, partition) == key_for(after, partition)) continue;
      const auto& plans = made.contains(partition) ? made : for_any_port_;
      const auto plan = plans.find(partition);
      is_all_planned &= plan != plans.end();
      if (plan != plans.end()) used_.insert(verdict.accepting = plan->second);
    }
  }
  if (!is_all_planned) verdict.accepting = nullptr;
  return verdict;
}

}  // namespace ibconform::diffing
