#include "harness/inventory/peers/tiers.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/inventory/peers/like.h"
#include "harness/inventory/planes.h"

namespace ibconform {
namespace {

bool is_beside_a_leaf(const PlacedSwitch& own) {
  return std::ranges::any_of(own.cables, [](const auto& far) { return far.first->tier == 0; });
}

// Leaves of one pod hang from the same spines, where a core switch joins the spines of many pods.
// One without hosts must also have most of what the leaf has, or it may be a core that lost cables.
bool hangs_like_a_leaf(const PlacedSwitch& own) {
  std::map<const PlacedSwitch*, size_t> shared;
  for (const auto& [above, cables] : own.cables) {
    for (const auto& [beside, more] : above->cables) {
      if (beside->tier == 0) ++shared[beside];
    }
  }
  if (shared.empty()) return own.hosts > 0;
  return std::ranges::any_of(shared, [&](const auto& leaf) {
    return 4 * leaf.second >= 3 * own.cables.size() &&
           (own.hosts > 0 || 2 * leaf.second > leaf.first->cables.size());
  });
}

}  // namespace

size_t PlacedSwitch::cable_count() const {
  size_t count = 0;
  for (const auto& [far, some] : cables) count += some;
  return count;
}

Tiers::Tiers(const Inventory& fabric, const HostIndex& hosts) : has_planes_(has_planes(fabric)) {
  for (const RecordedNode& node : fabric.nodes) {
    if (node.is_switch()) switches_.push_back({&node});
  }
  for (PlacedSwitch& own : switches_) add_cables(fabric, hosts, own);
  choose_leaves();
  rank_by_distance();
  is_direct_ = looks_direct();
  for (PlacedSwitch& own : switches_) {
    if (is_direct_) own.tier = 0;
    if (own.tier == 1 && own.hosts > 0 && own.cables.size() == 1) own.tier = PlacedSwitch::no_tier;
  }
}

size_t Tiers::index_of(Guid node) const {
  return std::ranges::lower_bound(switches_, node, {},
                                  [](const PlacedSwitch& each) { return each.node->guid; }) -
         switches_.begin();
}

// The ring that joins the planes of one switch is for management, and is no uplink.
bool Tiers::joins_two_switches(const RecordedNode& one, const RecordedNode& other) const {
  return &one != &other && other.is_switch() && !(has_planes_ && are_in_one_box(one, other));
}

void Tiers::add_cables(const Inventory& fabric, const HostIndex& hosts, PlacedSwitch& own) {
  Tally<std::string> families;
  for (const RecordedPort& port : own.node->ports) {
    if (!has_link(port)) continue;
    // Only the cable of a host is ever hidden.
    const RecordedHost* host = port.peer ? hosts.with_guid(port.peer->node) : nullptr;
    if (host || !port.peer) {
      ++own.hosts;
      if (host && !host->name.empty()) families.add(family_of(host->name));
    } else if (joins_two_switches(*own.node, fabric.owner(*port.peer))) {
      ++own.cables[&of(port.peer->node)];
    }
  }
  if (families.total > 0) own.family = families.usual().first;
}

// Those with most hosts go first, so that a spine with a few is beside a leaf when its turn comes.
void Tiers::choose_leaves() {
  std::vector<PlacedSwitch*> order;
  for (PlacedSwitch& own : switches_) order.push_back(&own);
  std::ranges::stable_sort(order, [](const PlacedSwitch* a, const PlacedSwitch* b) {
    return std::pair(a->hosts, b->cables.size()) > std::pair(b->hosts, a->cables.size());
  });
  for (PlacedSwitch* own : order) {
    if (!is_beside_a_leaf(*own) && (2 * own->hosts > order[0]->hosts || hangs_like_a_leaf(*own)))
      own->tier = 0;
  }
}

void Tiers::rank_by_distance() {
  std::vector<const PlacedSwitch*> queue;
  for (const PlacedSwitch& own : switches_) {
    if (own.tier == 0) queue.push_back(&own);
  }
  for (size_t next = 0; next < queue.size(); ++next) {
    for (const auto& [far, cables] : queue[next]->cables) {
      if (far->tier != PlacedSwitch::no_tier) continue;
      switches_[far - switches_.data()].tier = queue[next]->tier + 1;
      queue.push_back(far);
    }
  }
}

// In a tree few hosts are above the leaves. A torus with few hosts looks like a tall or crooked
// tree, but for this: nearly all its switches have as many cables as any has.
bool Tiers::looks_direct() const {
  size_t hosts = 0;
  size_t hosts_above = 0;
  bool has_two_tiers = true;
  Tally<size_t> cables;
  for (const PlacedSwitch& own : switches_) {
    hosts += own.hosts;
    if (own.tier > 0) hosts_above += own.hosts;
    for (const auto& [far, count] : own.cables) has_two_tiers &= own.tier + far->tier == 1;
    cables.add(own.cable_count());
  }
  return 3 * hosts_above > hosts ||
         (!has_two_tiers && 4 * cables.counts.rbegin()->second >= 3 * cables.total);
}

std::string Tiers::summary() const {
  Tally<int> tiers;
  for (const PlacedSwitch& own : switches_) tiers.add(std::min(own.tier, 2));
  if (switches_.size() < 3 || is_direct_)
    return count_of(switches_.size(), "switch", "switches") + " in no tiers";
  return fmt::format("a tree of {} under {}{}", count_of(tiers.counts[0], "leaf", "leaves"),
                     count_of(tiers.counts[1], "spine"),
                     tiers.counts[2] == 0
                         ? ""
                         : " and " + count_of(tiers.counts[2], "core switch", "core switches"));
}

}  // namespace ibconform
