// The names that `lab --fault` takes. docs/internals/mutation.md describes them.
#pragma once

#include <string>
#include <vector>

namespace ibconform::faults {

inline constexpr std::string_view master_priority_fault = "master-priority";

struct Listed {
  std::string name;  // A condition that takes a value is listed as "lose:PERCENT".
  std::string summary;
};

// The conditions, and then the mutants in order of name. Only a mutant's name has a dot in it.
std::vector<Listed> listing();

// Throws UsageError, with the nearest names, unless this names a fault. Letter case is ignored.
void validate(const std::string& name);

}  // namespace ibconform::faults
