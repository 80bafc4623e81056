// Known ways in which an SA breaks a rule. deviation_lists.h reads them from files.
#pragma once

#include "harness/base/files.h"
#include "harness/results/named_objects.h"
#include "harness/results/results.h"

namespace ibconform {

struct Deviation {
  std::string check;
  std::vector<std::string> variants;  // Globs; none means every variant.
  std::string symptom;
  std::string summary;
  std::string evidence;
  std::vector<Circumstance> only_when;  // A finding must have them all.
  NamedObjects objects;                 // None means every object.
  std::string until;                    // Its last day, as in 2027-01-31; empty if it has none.
  bool has_untested_condition = false;  // In a list of version 1, only_when is prose.
  std::string source;                   // The file that lists it.

  bool shows_everywhere() const { return only_when.empty() && !has_untested_condition; }
  bool applies_to(const CaseResult& result) const;
  bool explains(const CaseResult& result, const Finding& finding) const;
};

// What one finding makes of its case: known, a warning or a failure.
Verdict weight_of(const Finding& finding, const CaseResult& result,
                  const std::vector<Deviation>& deviations);
// Gives a case the verdict of its findings. They outweigh whatever else ended the case, but only a
// failure outweighs an error.
void judge(CaseResult& result, const std::vector<Deviation>& deviations);

}  // namespace ibconform
