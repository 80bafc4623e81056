// The fabric as it is drawn: switches by tier, each with its hosts, and where the trouble is.
#pragma once

#include <map>

#include "harness/inventory/diff/diff.h"
#include "harness/results/results.h"

namespace ibconform {

// From least to most.
enum class Trouble { none, accepted, minor, consequence, finding };

struct FabricMap {
  struct Node {
    std::string name;  // Safe to print.
    bool is_switch = false;
    bool gone = false;  // It is in the earlier inventory only.
    Trouble trouble = Trouble::none;
    std::vector<Guid> port_guids;
    std::set<Guid> neighbours;
  };
  using Cable = std::pair<Guid, Guid>;  // The lower GUID first.

  std::map<Guid, Node> nodes;
  std::map<Cable, Trouble> troubled_cables;
  std::map<Guid, Guid> carriers;  // Each aggregation node's switch, which is drawn for both.

  // Add the fabric as it is now first, then the earlier one, for what is gone.
  void add(const Inventory& inventory, const NameMap& names);
  void mark(const Diff& diff);
  // Marks the nodes whose GUIDs the findings name.
  void mark(const Results& results);

  // The switches, from the leaves up, each tier in order of name.
  std::vector<std::vector<Guid>> tiers() const;
  // The hosts under each switch, each host once. Those under no switch are under GUID 0.
  std::map<Guid, std::vector<Guid>> hosts_by_switch() const;
};

}  // namespace ibconform
