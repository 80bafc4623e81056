// What `show` prints: one node, or the ways between two ports.
#pragma once

#include <string>

#include "harness/inventory/lookup/journey.h"

namespace ibconform {

struct ShownFabric {
  const Inventory& inventory;
  const NameMap& names;
  bool is_live = false;
};

std::string node_text(const ShownFabric& fabric, const Named& named);
std::string journey_text(const ShownFabric& fabric, const Journey& journey);
// Why the source may lack something. Empty if there is no such doubt.
std::string doubts_text(const ShownFabric& fabric);

}  // namespace ibconform
