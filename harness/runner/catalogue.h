// The checks that have registered themselves.
#pragma once

#include "harness/runner/run.h"

namespace ibconform {

struct CatalogueEntry {
  const Check* check;
  std::vector<std::string> (*variants)();
  bool runs_last = false;
  void (*prepare)() = nullptr;
};

const std::vector<CatalogueEntry>& catalogue_entries();
// Without verdicts: those of one check, in the order of its parameters.
std::vector<CaseResult> cases_of(const CatalogueEntry& entry);
// Whether a glob names the case, or its check.
bool is_named_by(const CaseResult& result, const std::vector<std::string>& globs);

}  // namespace ibconform
