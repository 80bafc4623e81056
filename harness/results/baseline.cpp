#include "harness/results/baseline.h"

#include <algorithm>
#include <map>

#include "harness/results/migration.h"

namespace ibconform {
namespace {

bool is_breach(Verdict verdict) {
  return verdict == Verdict::known || verdict == Verdict::warning || verdict == Verdict::fail;
}

std::vector<Subject> subjects_of(const Finding& finding) {
  std::vector<Subject> all{finding.place()};
  all.insert(all.end(), finding.affected.begin(), finding.affected.end());
  return all;
}

void add_new_objects(const OldFindings& old, const CaseResult& result, bool strict, Shift& shift) {
  std::set<std::string> listed;
  for (const Finding& finding : result.findings) {
    if (finding.advisory && !strict) continue;
    for (const Subject& object : old.news_in(result, finding)) {
      if (!listed.insert(finding.symptom + '\n' + object.identity()).second) continue;
      if (shift.new_objects.empty()) shift.new_symptom = finding.symptom;
      shift.new_objects.push_back(object.empty() ? finding.symptom : object.text());
    }
  }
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

OldFindings::OldFindings(const Results& baseline) : by_text_(baseline.subjects_from_text) {
  for (const CaseResult& result : baseline.cases) {
    for (const Finding& finding : result.findings) {
      for (const Subject& object : subjects_of(finding))
        identities_.insert(identity_of(result, finding, object));
    }
  }
}

std::vector<Subject> OldFindings::news_in(const CaseResult& result, const Finding& finding) const {
  std::vector<Subject> news = subjects_of(finding);
  std::erase_if(news, [&](const Subject& object) {
    return identities_.contains(identity_of(result, finding, object));
  });
  return news;
}

std::string OldFindings::identity_of(const CaseResult& result, const Finding& finding,
                                     const Subject& object) const {
  return result.name() + '\n' + finding.symptom + '\n' +
         (by_text_ ? subject_in(object.text()) : object).identity();
}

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
      if (is_breach(*shift.before) && is_breach(shift.after))
        add_new_objects(comparison.findings, result, now.facts.strict, shift);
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
