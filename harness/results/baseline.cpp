#include "harness/results/baseline.h"

#include <algorithm>
#include <map>

namespace ibconform {
namespace {

bool is_breach(Verdict verdict) {
  return verdict == Verdict::known || verdict == Verdict::warning || verdict == Verdict::fail;
}

// What a case's findings are about, by symptom and identity.
std::map<std::string, std::string> objects_of(const CaseResult& result, bool strict, bool by_text) {
  std::map<std::string, std::string> objects;
  for (const Finding& finding : result.findings) {
    if (finding.advisory && !strict) continue;
    const auto add = [&](const Subject& object) {
      const std::string identity = (by_text ? subject_in(object.text()) : object).identity();
      objects.emplace(finding.symptom + '\n' + identity,
                      object.empty() ? finding.symptom : object.text());
    };
    add(finding.object);
    std::ranges::for_each(finding.affected, add);
  }
  return objects;
}

std::vector<std::string> new_objects(const CaseResult& before, const CaseResult& after, bool strict,
                                     bool by_text) {
  const auto old = objects_of(before, true, by_text);
  std::vector<std::string> found;
  for (const auto& [identity, object] : objects_of(after, strict, by_text)) {
    if (!old.contains(identity)) found.push_back(object);
  }
  return found;
}

// After a failover one SM may be left. Whether that is in order is for inventory.sm to say.
bool lacks_a_second_sm(const CaseResult& result) {
  return result.verdict == Verdict::skipped && result.check.id == "sminfo.get.many";
}

bool got_worse(const Shift& shift, const Results& now) {
  if (shift.before == Verdict::pass) {
    // A run that stopped early says nothing about the cases that it did not finish.
    return is_breach(shift.after) || (shift.after != Verdict::pass && now.incomplete.empty());
  }
  if (!counts_as_failure(shift.after, now.facts.strict)) return false;
  return !shift.before || !is_breach(*shift.before) || shift.after > shift.before ||
         !shift.new_objects.empty();
}

bool got_better(const Shift& shift) {
  if (!shift.before || shift.before == shift.after) return false;
  if (shift.after == Verdict::pass) return shift.before != Verdict::skipped;
  return is_breach(*shift.before) && is_breach(shift.after) && shift.after < shift.before;
}

}  // namespace

std::string Shift::describe() const {
  if (before == after) return to_text(after) + ", on new objects";
  return (before ? to_text(*before) : "not run") + ", now " + to_text(after) +
         (reason.empty() ? "" : " (" + reason + ')');
}

bool Comparison::is_worse(const CaseResult& result) const {
  return std::ranges::binary_search(worse, result.name(), {}, &Shift::name);
}

Comparison compare_with_baseline(const Results& baseline, const Results& now) {
  std::map<std::string, const CaseResult*> earlier;
  for (const CaseResult& result : baseline.cases) earlier.emplace(result.name(), &result);

  Comparison comparison{.findings = OldFindings(baseline)};
  for (const CaseResult& result : now.cases) {
    if (result.verdict == Verdict::skipped && result.not_asked_for) continue;
    if (lacks_a_second_sm(result)) continue;
    Shift shift{.name = result.name(), .after = result.verdict};
    if (!is_breach(result.verdict)) shift.reason = result.reason;
    if (const auto found = earlier.extract(shift.name)) {
      shift.before = found.mapped()->verdict;
      if (is_breach(*shift.before) && is_breach(shift.after)) {
        shift.new_objects =
            new_objects(*found.mapped(), result, now.facts.strict, baseline.subjects_from_text);
      }
    }
    // A later version's new advice about the same fabric is no change for the worse.
    if (!shift.before && shift.after == Verdict::warning &&
        baseline.facts.version != now.facts.version)
      continue;
    if (got_worse(shift, now)) {
      comparison.worse.push_back(std::move(shift));
    } else if (got_better(shift)) {
      comparison.better.push_back(std::move(shift));
    }
  }
  std::ranges::sort(comparison.worse, {}, &Shift::name);
  for (const auto& [name, result] : earlier) {
    if (result->verdict == Verdict::pass) comparison.not_run.push_back(name);
  }
  return comparison;
}

}  // namespace ibconform
