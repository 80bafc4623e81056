#include "harness/results/deviations.h"

#include <algorithm>

#include "harness/base/text.h"

namespace ibconform {
namespace {

const Deviation* listing(const Finding& finding, const CaseResult& result,
                         const std::vector<Deviation>& deviations) {
  const auto listed = std::ranges::find_if(
      deviations, [&](const Deviation& deviation) { return deviation.explains(result, finding); });
  return listed == deviations.end() ? nullptr : &*listed;
}

}  // namespace

bool Deviation::applies_to(const CaseResult& result) const {
  return check == result.check.id &&
         (variants.empty() || std::ranges::any_of(variants, [&](const std::string& glob) {
            return glob_matches(glob, result.variant);
          }));
}

bool Deviation::explains(const CaseResult& result, const Finding& finding) const {
  const auto holds = [&](Circumstance circumstance) {
    return std::ranges::count(finding.circumstances, circumstance) > 0;
  };
  return applies_to(result) && lower_case(symptom) == lower_case(finding.symptom) &&
         std::ranges::all_of(only_when, holds) && (objects.empty() || objects.cover(finding));
}

Verdict weight_of(const Finding& finding, const CaseResult& result,
                  const std::vector<Deviation>& deviations) {
  if (listing(finding, result, deviations)) return Verdict::known;
  const bool mild = finding.advisory || result.check.basis >= Basis::convention;
  return mild ? Verdict::warning : Verdict::fail;
}

void judge(CaseResult& result, const std::vector<Deviation>& deviations) {
  if (result.findings.empty()) return;
  Verdict worst = Verdict::known;
  for (const Finding& finding : result.findings) {
    worst = std::max(worst, weight_of(finding, result, deviations));
  }
  if (result.verdict == Verdict::error && !result.abandoned && worst != Verdict::fail) return;
  result.verdict = worst;
  result.reason =
      worst == Verdict::known ? listing(result.findings.back(), result, deviations)->summary : "";
  for (Finding& finding : result.findings) {
    const Deviation* listed = listing(finding, result, deviations);
    if (!listed || worst == Verdict::known) continue;
    finding.known = true;
    finding.remedy = "None, as this is a known deviation: " + listed->summary;
  }
}

}  // namespace ibconform
