#include "harness/findings/change_findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "harness/diagnosis/advice.h"
#include "harness/results/catalogue.h"
#include "harness/results/deviations.h"

namespace ibconform {

Finding finding_of(const Change& change) {
  const ChangeItem& first = change.items.front();
  Finding finding{.symptom = to_text(change.kind),
                  .object = change.summary,
                  .expected = fmt::format("{}: {}", first.field, first.before),
                  .actual = fmt::format("{}: {}", first.field, first.after),
                  .advisory = change.standing == Standing::minor,
                  .remedy = change.remedy,
                  .rests_on = first.object,
                  .nuance = change.is_improvement() ? Nuance::improvement : first.nuance,
                  .partition = first.partition,
                  .field = first.field};
  std::ranges::replace(finding.symptom, '_', ' ');
  for (const ChangeItem& item : std::span(change.items).subspan(1)) {
    finding.affected.push_back(item.object + " " + item.field + ": was " + item.before + ", now " +
                               item.after);
  }
  return finding;
}

std::vector<CaseResult> cases_of(const Diff& diff) {
  std::vector<CaseResult> cases;
  for (const ChangeClass category : all_change_classes()) {
    CaseResult result{.check = check_named("inventory." + to_text(category)),
                      .verdict = Verdict::pass};
    if (diff.not_compared.contains(category))
      result.skip(Lack::other, diff.not_compared.at(category));
    for (const Change& change : diff.changes) {
      if (class_of(change.kind) != category || change.standing == Standing::accepted) continue;
      result.findings.push_back(finding_of(change));
    }
    judge(result, {});
    cases.push_back(std::move(result));
  }
  std::ranges::sort(cases, {}, &CaseResult::name);
  return cases;
}

std::vector<Note> notes_of(const Diff& diff) {
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const auto& [category, why] : diff.not_compared) by_reason[why].push_back(to_text(category));
  std::vector<Note> notes;
  for (const auto& [why, classes] : by_reason)
    notes.push_back(
        limit_note(fmt::format("Not compared: {} ({})", fmt::join(classes, ", "), why)));
  for (const std::string& gap : diff.unseen.sentences())
    notes.push_back(limit_note("Not compared: " + gap));
  notes.insert(notes.end(), diff.notes.begin(), diff.notes.end());
  return notes;
}

std::string remedy_for(const Change& change) {
  if (change.standing == Standing::accepted) return {};
  if (!change.remedy.empty()) return change.remedy;
  const Finding finding = finding_of(change);
  return std::string(advice_for("inventory." + to_text(class_of(change.kind)), &finding).remedy);
}

}  // namespace ibconform
