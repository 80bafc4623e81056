#include "harness/inventory/diff/change_log.h"

#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/inventory/diff/planned_changes.h"
#include "harness/inventory/hosts.h"

namespace ibconform::diffing {
namespace {

void accept(Change& change, const PlannedChange& plan) {
  change.standing = Standing::accepted;
  change.reason = "planned in " + plan.place;
}

Subject objects_of(const Change& change) {
  std::set<std::string> objects;
  for (const ChangeItem& item : change.items) objects.insert(item.object.text());
  const Subject& first = change.items.front().object;
  return objects.size() == 1 ? first : first + fmt::format(" and {} more", objects.size() - 1);
}

}  // namespace

ChangeLog::ChangeLog(const Side& before, const Side& after, const DiffOptions& options)
    : before_(before), after_(after), options_(options) {}

ChangeLog::Cause ChangeLog::add(Change change) {
  if (!wants(change.kind)) return std::nullopt;
  const PlannedChange* plan = nullptr;
  bool all_planned = true;
  for (const ChangeItem& item : change.items) {
    if (item.consequence) continue;
    plan = plan_for(change.kind, item);
    all_planned = all_planned && plan;
  }
  if (plan && all_planned) accept(change, *plan);
  changes_.push_back(std::move(change));
  return changes_.size() - 1;
}

void ChangeLog::add_as_it_stands(Change change) {
  if (wants(change.kind)) changes_.push_back(std::move(change));
}

void ChangeLog::add_alike(ChangeKind kind, const std::string& heading, ChangeItem item) {
  if (!wants(kind)) return;
  const PlannedChange* plan = plan_for(kind, item);
  add_alike(kind, heading, std::move(item), plan);
}

void ChangeLog::add_alike(ChangeKind kind, const std::string& heading, ChangeItem item,
                          const PlannedChange* plan) {
  if (!wants(kind)) return;
  const auto [entry, first] = alike_.try_emplace({kind, heading, plan != nullptr}, changes_.size());
  if (first) {
    // Hosts name themselves as they boot.
    const Standing standing =
        kind == ChangeKind::node_renamed ? Standing::minor : Standing::finding;
    changes_.push_back({.kind = kind, .summary = heading, .standing = standing});
    if (plan) accept(changes_.back(), *plan);
  }
  changes_[entry->second].items.push_back(std::move(item));
}

void ChangeLog::add_under(Cause cause, ChangeKind kind, const std::string& heading,
                          ChangeItem item) {
  if (!cause) return add_alike(kind, heading, std::move(item));
  if (!wants(kind)) return;
  item.consequence = true;
  changes_[*cause].items.push_back(std::move(item));
}

ChangeLog::Cause ChangeLog::unless_accepted(Cause cause) const {
  return cause && changes_[*cause].standing != Standing::accepted ? cause : std::nullopt;
}

MembershipPlan::Verdict ChangeLog::judge_keys(const ChangeItem& item, const Memberships& before,
                                              const Memberships& after) {
  // Hosts and their switches often have names that begin alike.
  const bool may_be_named = memberships_.names_ports() && item.at.port != 0;
  return memberships_.judge(
      may_be_named ? names_of(ChangeKind::pkey_membership, item) : std::vector<std::string>(),
      before, after);
}

void ChangeLog::finish(Diff& diff) && {
  for (const auto& [key, index] : alike_) {
    changes_[index].summary += ": " + objects_of(changes_[index]);
  }
  for (Change& change : changes_) {
    if (!options_.allow_improvements || change.standing == Standing::accepted ||
        !change.is_improvement())
      continue;
    change.standing = Standing::accepted;
    change.reason = "it can only help";
  }
  std::ranges::stable_sort(changes_, {}, &Change::kind);
  diff.changes = std::move(changes_);
  std::set<const PlannedChange*> used = memberships_.used();
  for (const auto& [kind, plans] : plans_) {
    for (const PlannedChange* plan : plans.used()) used.insert(plan);
  }
  for (const PlannedChange& plan : options_.planned) {
    if (used.contains(&plan)) continue;
    diff.notes.push_back(fmt::format("{}: the planned change did not happen: {} {}", plan.place,
                                     printable(plan.what), printable(plan.object)));
  }
}

std::vector<std::string> ChangeLog::names_of(ChangeKind kind, const ChangeItem& item) const {
  if (item.at.node == Guid{}) return {item.object.text()};
  std::vector<std::string> names;
  for (const PortAddress address : {item.at, item.peer.value_or(item.at)}) {
    for (const Side* side : {&before_, &after_}) {
      const RecordedNode* node = side->inventory.node(address.node);
      if (!node) continue;
      names.push_back(to_text(node->guid));
      std::ranges::move(spellings_in(side->name(*node)), std::back_inserter(names));
      for (const RecordedPort& port : node->ports) {
        if (port.guid == Guid{} || (address.port != 0 && address.port != port.number)) continue;
        names.push_back(to_text(port.guid));
      }
    }
    // A plan for a switch is no plan for the nodes on it.
    if (kind == ChangeKind::node_missing || kind == ChangeKind::node_added) break;
  }
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

PlanIndex& ChangeLog::plans_for(ChangeKind kind) {
  if (const auto found = plans_.find(kind); found != plans_.end()) return found->second;
  std::vector<const PlannedChange*> plans;
  for (const PlannedChange& plan : options_.planned) {
    if (covers(plan, kind) && plan.steps.empty() && !plan.partition) plans.push_back(&plan);
  }
  return plans_.try_emplace(kind, plans).first->second;
}

const PlannedChange* ChangeLog::plan_for(ChangeKind kind, const ChangeItem& item) {
  PlanIndex& plans = plans_for(kind);
  return plans.empty() ? nullptr : plans.match(names_of(kind, item));
}

}  // namespace ibconform::diffing
