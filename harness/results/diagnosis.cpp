#include "harness/results/diagnosis.h"

#include <algorithm>

namespace ibconform {

Diagnosis diagnose(const Report& report) {
  const std::vector<CaseResult>& cases = report.results.cases;
  Diagnosis diagnosis{.known = reasons_for(cases, Verdict::known),
                      .skipped = reasons_for(cases, Verdict::skipped)};
  for (const Verdict verdict : {Verdict::fail, Verdict::error, Verdict::warning}) {
    for (const CaseResult& result : cases) {
      if (result.verdict != verdict) continue;
      Cause cause{.verdict = verdict,
                  .fails_the_run = fails_the_run(report, result),
                  .sentence = result.reason + '.',
                  .cases = {&result}};
      for (const Finding& finding : result.findings) cause.sightings.push_back({&result, &finding});
      if (result.findings.empty()) {
        cause.sightings.push_back({&result, nullptr});
      } else {
        const Finding& first = result.findings.front();
        cause.culprit = first.object;
        cause.sentence = first.object.text() + ": " + first.symptom + '.';
        cause.remedy = first.remedy;
      }
      diagnosis.causes.push_back(std::move(cause));
    }
  }
  for (const std::string& note : report.results.notes) {
    (note.starts_with("Not c") ? diagnosis.unchecked : diagnosis.notes).push_back(note);
  }
  return diagnosis;
}

}  // namespace ibconform
