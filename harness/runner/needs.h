// Decides, from what a check needs and what a run was given, whether its cases run.
#pragma once

#include "harness/results/catalogue.h"
#include "harness/runner/attempt.h"

namespace ibconform {

struct ChosenCase {
  const CatalogueEntry* entry;
  size_t variant;
  CaseResult blank;
};

// All that these options select. That includes host.links, which has no body: the command adds it
// to what a Run returns.
std::vector<ChosenCase> chosen_cases(const RunOptions& options);

// A check that is left out is no part of the run, not even as a skip.
bool is_left_out(const Check& check, const RunOptions& options);

// Why its cases are skipped, if they are. `fabric` is null in a run on a record.
std::optional<Skipped> lack_of(const Check& check, const Fabric* fabric, const RunOptions& options);

}  // namespace ibconform
