// The one registry of checks, which `list`, `explain`, deviations, filters and the runner read.
#pragma once

#include <string_view>

#include "harness/results/results.h"

namespace ibconform {

struct CatalogueEntry {
  const Check* check;
  void (*body)(size_t variant);  // Null if a command makes the check by itself.
  std::vector<std::string> (*variants)();
  bool runs_last = false;
  void (*prepare)() = nullptr;
};

// A constant of this type at namespace scope adds a check. CHECK makes one that has a body. One
// without a body needs nothing of the runner, so its `needs` are empty.
struct DeclaredCheck : Check {
  explicit DeclaredCheck(Check check, void (*body)(size_t) = nullptr,
                         std::vector<std::string> (*variants)() = nullptr);
  DeclaredCheck(const DeclaredCheck&) = delete;
};

// Makes a check run after all others. `prepare`, if given, runs before all others, and its writes
// last until the end of the run. What it throws is thrown again from the check.
struct RunsLast {
  RunsLast(const DeclaredCheck& check, void (*prepare)());
};

// Both are in order of id.
const std::vector<CatalogueEntry>& catalogue_entries();
std::vector<Check> catalogue();
// Null for a check that only another version of the program has.
const Check* find_check(std::string_view id);
// Throws std::logic_error if there is none.
const Check& check_named(std::string_view id);

// Without verdicts: those of one check, in the order of its parameters.
std::vector<CaseResult> cases_of(const CatalogueEntry& entry);
// Whether a glob names the case, or its check.
bool is_named_by(const CaseResult& result, const std::vector<std::string>& globs);

}  // namespace ibconform
