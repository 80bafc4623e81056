// The fabrics and configurations on which `qualify` tries an SM. They are the files of
// fixtures/scenarios/, whose format docs/guides/qualify.md describes.
#pragma once

#include "tools/lab/model/blueprint.h"

namespace ibconform::lab {

struct Scenario {
  std::string name;
  Blueprint blueprint;
  unsigned rank = 50;  // The lowest runs first.
  std::string since;   // The first version of OpenSM that has all that it asks for.
  // Globs. Without `checks`, all of them run.
  std::vector<std::string> checks;
  std::vector<std::string> excepted;
  std::vector<std::string> insisted;  // The checks whose advice the configuration promises.
  std::vector<std::string> advised;   // Those whose warnings the configuration explains.
  std::vector<std::string> drills;
  std::vector<std::string> tolerated;  // Words of the objections that the SM is right to make.
  std::string engine;                  // The one that must route it.
  bool with_key = true;
  bool exhaustive = false;
};

// In the order in which they run.
std::vector<Scenario> built_in_scenarios();

// The drills that only scenarios play, each under its name.
std::vector<TextFile> drills_of_scenarios();

// What an SM must make of the blueprint: its nodes, cables, links, LIDs and SMs.
Inventory inventory_promised_by(const Blueprint& blueprint);

}  // namespace ibconform::lab
