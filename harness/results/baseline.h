// A run against an earlier one: what got worse, and what got better.
#pragma once

#include <optional>

#include "harness/results/results.h"

namespace ibconform {

// The findings of a baseline, by which one of today's is told to be nothing new.
class OldFindings {
 public:
  OldFindings() = default;
  explicit OldFindings(const Results& baseline);

  // All that the finding is about, on which the same case did not have the same symptom.
  std::vector<Subject> news_in(const CaseResult& result, const Finding& finding) const;
  bool has(const CaseResult& result, const Finding& finding) const {
    return news_in(result, finding).empty();
  }

 private:
  std::string identity_of(const CaseResult& result, const Finding& finding,
                          const Subject& object) const;

  bool by_text_ = false;
  std::set<std::string> identities_;
};

struct Shift {
  std::string name;               // Of the case.
  std::optional<Verdict> before;  // Nothing if the baseline lacks the case.
  Verdict after;
  std::string reason;                    // Why it was skipped, or could not tell.
  std::vector<std::string> new_objects;  // Of a case that had findings before, too.
  std::string new_symptom;               // That the first of those has.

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
