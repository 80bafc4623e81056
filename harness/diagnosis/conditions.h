// Conditions of a fabric that make many checks go wrong at once.
#pragma once

#include <span>

#include "harness/diagnosis/clue.h"

namespace ibconform {

// A kind of clue. The texts are globs on names that never change.
struct Pattern {
  const char* checks = "*";
  const char* symptoms = "*";
  const char* records = "*";  // The type that was asked for.
  const char* methods = "*";
  std::optional<Nuance> nuance;
  std::optional<Lack> lack;

  bool fits(const Clue& clue) const;
};
using Patterns = std::vector<Pattern>;

struct Condition {
  Pattern root;                    // The finding that shows it.
  Patterns follows;                // The findings that it explains.
  bool explains_failures = false;  // Even where the root is only a warning.
  // A condition that no check looks for is known by its marks: `root` in several checks, and
  // `also` in any. It brings its own words.
  Pattern also;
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
Patterns findings_that_rest_on(std::string_view record);
// Whether two ports that this check names are the ends of one cable.
bool names_links(std::string_view check);

}  // namespace ibconform
