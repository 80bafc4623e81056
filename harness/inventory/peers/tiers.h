// The shape of the switches' network, from the cables alone: a tree with tiers, or a direct network
// such as a torus or a dragonfly, in which switches with hosts are cabled to each other.
#pragma once

#include "harness/inventory/hosts.h"

namespace ibconform {

struct PlacedSwitch {
  static constexpr int no_tier = -1;  // It hangs off a leaf, or nothing joins it to one.

  const RecordedNode* node = nullptr;
  int tier = no_tier;  // 0 for a leaf, and for every switch of a direct network.
  size_t hosts = 0;    // Its ports that face one.
  std::string family;  // That of most of its hosts.
  std::map<const PlacedSwitch*, size_t> cables;  // How many lead to each other switch.

  size_t cable_count() const;
};

class Tiers {
 public:
  Tiers(const Inventory& fabric, const HostIndex& hosts);
  Tiers(const Tiers&) = delete;
  Tiers& operator=(const Tiers&) = delete;

  const std::vector<PlacedSwitch>& switches() const { return switches_; }  // In order of GUID.
  const PlacedSwitch& of(Guid node) const { return switches_[index_of(node)]; }  // It is a switch.
  bool is_direct() const { return is_direct_; }
  // "a tree of 31 leaves and 9 spines".
  std::string summary() const;

 private:
  bool joins_two_switches(const RecordedNode& one, const RecordedNode& other) const;
  size_t index_of(Guid node) const;
  void add_cables(const Inventory& fabric, const HostIndex& hosts, PlacedSwitch& own);
  void choose_leaves();
  void rank_by_distance();
  bool looks_direct() const;

  std::vector<PlacedSwitch> switches_;
  bool has_planes_;
  bool is_direct_ = false;
};

}  // namespace ibconform
