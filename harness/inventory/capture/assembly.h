// Builds the nodes of an inventory from the SA's records, which refer to each other by LID.
#pragma once

#include <unordered_map>

#include "harness/inventory/inventory.h"

namespace ibconform {

class Assembly {
 public:
  // Unless `whole_fabric`, records may refer to ports that a partition hides.
  Assembly(Inventory& inventory, bool whole_fabric)
      : inventory_(inventory), whole_fabric_(whole_fabric) {}

  // In this order, once each.
  void add_nodes(std::span<const NodeRecord> records);
  void add_ports(std::span<const PortInfoRecord> records);
  void add_links(std::span<const LinkRecord> records);

  // By base LID. Null if there is no such thing. The number matters only on a switch, and among
  // planes.
  RecordedNode* node(Lid lid);
  RecordedPort* port(Lid lid, uint8_t number = 0);

  // Notes that a record of this type names a LID that no node has.
  void unknown_lid(const Layout& layout, Lid lid);
  void contradiction(std::string what) { contradictions_.push_back(std::move(what)); }
  const std::vector<std::string>& contradictions() const { return contradictions_; }

 private:
  void add_node(const NodeRecord& record);
  void add_plane_at_end_of(const LinkRecord& record);
  void add_link(const LinkRecord& record);
  void require_links_both_ways();

  Inventory& inventory_;
  bool whole_fabric_;
  std::unordered_map<Lid, size_t> by_lid_;  // The index of the node.
  std::vector<std::string> contradictions_;
};

}  // namespace ibconform
