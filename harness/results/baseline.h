// A run against an earlier one: what got worse, and what got better.
#pragma once

#include <optional>

#include "harness/results/old_findings.h"
#include "harness/results/results.h"

namespace ibconform {

struct Shift {
  std::string name;               // Of the case.
  std::optional<Verdict> before;  // Nothing if the baseline lacks the case.
  Verdict after;
  std::string reason;                    // Why it was skipped, or could not tell.
  std::vector<std::string> new_objects;  // Of a case that had findings before, too.

  // "pass, now fail".
  std::string describe() const;
};

struct Comparison {
  std::string origin;  // The baseline's file and date.
  std::vector<Shift> worse;
  std::vector<Shift> better;
  std::vector<std::string> not_run;  // Passed in the baseline, and not part of this run.
  OldFindings findings;

  bool is_worse(const CaseResult& result) const;
};

Comparison compare_with_baseline(const Results& baseline, const Results& now);

}  // namespace ibconform
