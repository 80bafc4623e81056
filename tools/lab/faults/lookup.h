#pragma once

#include "tools/lab/faults/conditions.h"

namespace ibconform::faults {

inline bool is_mutant(const Fault& fault) { return fault.name.find('.') != std::string::npos; }

// The fault of this name, in its initial state. Throws UsageError.
Fault make_fault(const std::string& name, Dice& dice);

}  // namespace ibconform::faults
