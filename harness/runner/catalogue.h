// The checks that have registered themselves.
#pragma once

#include "harness/runner/run.h"

namespace ibconform {

struct CatalogueEntry {
  const Check* check;
  void (*body)(size_t variant);
  std::vector<std::string> (*variants)();
  bool runs_last = false;
  void (*prepare)() = nullptr;
};

// A constant of this type at namespace scope adds a check. See check.h.
struct CheckRegistration {
  CheckRegistration(Check declared, void (*body)(size_t),
                    std::vector<std::string> (*variants)() = nullptr);
  Check check;
};

// Makes a check run after all others. `prepare`, if given, runs before all others, and its writes
// last until the end of the run. What it throws is thrown again from the check.
struct RunsLast {
  RunsLast(const CheckRegistration& registration, void (*prepare)());
};

const std::vector<CatalogueEntry>& catalogue_entries();
// Without verdicts: those of one check, in the order of its parameters.
std::vector<CaseResult> cases_of(const CatalogueEntry& entry);
// Whether the filters and `only` let the case through.
bool is_selected(const CaseResult& result, const RunOptions& options);
// Whether a glob names the case, or its check.
bool is_named_by(const CaseResult& result, const std::vector<std::string>& globs);

}  // namespace ibconform
