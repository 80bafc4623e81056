#include "harness/results/old_findings.h"

#include <algorithm>

namespace ibconform {

OldFindings::OldFindings(const Results& baseline) : by_text_(baseline.subjects_from_text) {
  for (const CaseResult& result : baseline.cases) {
    for (const Finding& finding : result.findings) {
      keys_.insert(key_of(result, finding, finding.object));
      for (const Subject& other : finding.affected) keys_.insert(key_of(result, finding, other));
    }
  }
}

bool OldFindings::has(const CaseResult& result, const Finding& finding) const {
  const auto is_old = [&](const Subject& object) {
    return keys_.contains(key_of(result, finding, object));
  };
  return is_old(finding.object) && std::ranges::all_of(finding.affected, is_old);
}

std::string OldFindings::key_of(const CaseResult& result, const Finding& finding,
                                const Subject& object) const {
  return result.name() + '\n' + finding.symptom + '\n' +
         (by_text_ ? subject_in(object.text()) : object).identity();
}

}  // namespace ibconform
