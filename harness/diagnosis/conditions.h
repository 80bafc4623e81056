// What makes many checks fail at once. Each glob is on "check: symptom: object: request".
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace ibconform {

struct Condition {
  const char* root;                  // The finding that shows it.
  std::vector<const char*> follows;  // The findings that it explains.
  bool explains_failures = false;    // Even where the root is only a warning.
  // A condition that no check looks for is known by its marks: `root` in several checks, and
  // `also`, if there is one, in any. It brings its own words.
  const char* also = nullptr;
  std::string_view sentence;
  std::string_view culprit;
  std::string_view remedy;
  std::string_view check;  // That is nearest to it.
};

// One may follow from those before it.
std::span<const Condition> known_conditions();

// Whether the checks of other records take what they expect from those of this type.
bool is_foundation(std::string_view record);

// What goes wrong elsewhere when the SA's records of one type are wrong.
std::vector<const char*> findings_that_rest_on(std::string_view record);

}  // namespace ibconform
