// The fabric as it is drawn: switches by tier, each with its hosts, and where the trouble is.
#pragma once

#include <map>

#include "harness/inventory/diff/diff.h"
#include "harness/results/results.h"
#include "reports/html/sections.h"

namespace ibconform {

namespace routing {
class Graph;
}

// From least to most.
enum class Trouble { none, accepted, minor, consequence, finding };

struct FabricMap {
  struct Port {
    uint8_t number = 0;
    Guid guid{};  // Only an end port has this, a LID and partitions.
    Lid lid{};
    uint8_t lmc = 0;
    std::string link;  // As in "4xEDR, Active".
    std::optional<PortAddress> peer;
    std::string partitions;  // Empty if they are not known.
  };
  struct Node {
    std::string name;  // Safe to print.
    bool is_switch = false;
    bool gone = false;  // It is in the earlier inventory only.
    Trouble trouble = Trouble::none;
    std::vector<Port> ports;
    std::set<Guid> neighbours;
  };
  using Cable = std::pair<Guid, Guid>;  // The lower GUID first.

  std::map<Guid, Node> nodes;
  std::map<Cable, Trouble> troubled_cables;
  std::map<Guid, Guid> owners;    // The node of each node GUID and port GUID.
  std::map<Guid, Guid> carriers;  // Each aggregation node's switch, which is drawn for both.

  // Add the fabric as it is now first, then the earlier one, for what is gone.
  void add(const Inventory& inventory, const NameMap& names);
  void add(const routing::Graph& graph);
  void mark(const Diff& diff);
  // Marks the nodes whose GUIDs the findings name.
  void mark(const Results& results);

  // The first of these node and port GUIDs that the picture has; empty if it has none.
  std::string first_drawn(const std::vector<Guid>& guids) const;
  // The switches, from the leaves up, each tier in order of name.
  std::vector<std::vector<Guid>> tiers() const;
  // The hosts under each switch, each host once. Those under no switch are under GUID 0.
  std::map<Guid, std::vector<Guid>> hosts_by_switch() const;
};

// The picture, which points into the map.
PageSection section_of(const FabricMap& map);
// What the page's script says about each node, as JSON, in the order of FabricMap::nodes.
std::string directory_of(const FabricMap& map);

}  // namespace ibconform
