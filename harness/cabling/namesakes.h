// The nodes that a name in a plan stands for.
#pragma once

#include <unordered_map>

#include "harness/fabric/name_map.h"
#include "harness/inventory/inventory.h"

namespace ibconform::cabling {

// In order of GUID. There are several for a factory's description, or the name of a whole host.
using Namesakes = std::vector<const RecordedNode*>;

class NodeDirectory {
 public:
  NodeDirectory(const Inventory& fabric, const NameMap& names);

  // By a description or a mapped name, else by a shorter form of one, else by a GUID. Letter case
  // and runs of spaces do not count. The result lasts as long as the directory.
  const Namesakes& find(std::string_view name) const;

 private:
  std::unordered_map<std::string, Namesakes> by_whole_name_;
  std::unordered_map<std::string, Namesakes> by_short_name_;
  std::unordered_map<Guid, Namesakes> by_guid_;
  Namesakes nobody_;
};

// The description among these that is spelt most like the name, if one is near. Safe to print.
std::string nearest_name(std::string_view name, const Namesakes& candidates);

}  // namespace ibconform::cabling
