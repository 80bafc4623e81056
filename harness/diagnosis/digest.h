// Folds a run's cases into the few things that a person has to read.
#pragma once

#include <span>

#include "harness/results/results.h"

namespace ibconform {

// One symptom, with every case that shows it. It points into the results.
struct Problem {
  // The cases of one check, then those of other checks that have only the same findings.
  std::vector<const CaseResult*> cases;
  std::vector<const Finding*> findings;  // Each once, however many cases and requests met it.
};

std::vector<Problem> problems_with(std::span<const CaseResult> cases, Verdict verdict);

// Cases with the same reason: to be skipped, to be known, or not to be able to tell.
struct Reason {
  std::string text;
  std::vector<const CaseResult*> cases;
};

// The largest group first.
std::vector<Reason> reasons_for(std::span<const CaseResult> cases, Verdict verdict);

std::vector<std::string> check_ids(const std::vector<const CaseResult*>& cases);

}  // namespace ibconform
