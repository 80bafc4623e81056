// Scenarios that are drawn by chance, from the files of fixtures/recipes/. No rule says what an SM
// must make of them, so they serve only to compare two builds. See docs/internals/recipes.md.
#pragma once

#include "tools/lab/drills/drill.h"
#include "tools/lab/model/scenarios.h"

namespace ibconform::lab {

struct Recipe {
  std::string name;
  size_t count = 0;

  std::vector<std::string> names() const;  // Of its scenarios.
};

// New contents for some of the SM's files, by their names.
using Revision = std::map<std::string, std::string>;

struct DrawnScenario {
  Scenario scenario;
  std::optional<Drill> drill;
  bool with_writes = false;  // Before the drill.
  std::vector<Revision> revisions;
  SmOptions restart_options;  // For the last start of a lab that has no drill.
};

std::vector<Recipe> built_in_recipes();
DrawnScenario draw_scenario(const Recipe& recipe, const std::string& name, uint64_t seed);

}  // namespace ibconform::lab
