// Conditions: what a correct SA does on a bad day, or when it has been hardened.
#pragma once

#include <memory>
#include <random>

#include "tools/lab/faults/fault.h"

namespace ibconform::faults {

// The one source of chance, so that a seed and a sequence of requests decide everything.
struct Dice {
  std::mt19937 generator{1};
  unsigned mutant_percent = 100;

  bool roll(unsigned percent) { return percent >= 100 || generator() % 100 < percent; }
};

struct Condition {
  std::string name;
  std::string parameter;  // Empty if it takes none.
  unsigned least;
  unsigned most;
  std::string summary;
  Effect (*make)(unsigned value, Dice& dice);
};

const std::vector<Condition>& conditions();

// The condition or mutant of this name, in its initial state. Throws UsageError.
Fault make_fault(const std::string& name, Dice& dice);

}  // namespace ibconform::faults
