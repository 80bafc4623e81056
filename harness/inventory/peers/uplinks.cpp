#include "harness/inventory/peers/uplinks.h"

#include <algorithm>

#include "harness/inventory/peers/like.h"

namespace ibconform {
namespace {

struct Uplinks {
  const PlacedSwitch* own;
  std::map<const PlacedSwitch*, size_t> to;
  size_t count = 0;
  bool has_level_ones = false;  // Some lead to its own tier.

  explicit Uplinks(const PlacedSwitch& placed) : own(&placed) {
    for (const auto& [far, cables] : placed.cables) {
      if (far->tier < placed.tier) continue;
      to.emplace(far, cables);
      count += cables;
      has_level_ones |= far->tier == placed.tier;
    }
  }

  bool is_even() const {
    return std::ranges::all_of(to,
                               [this](const auto& far) { return far.second * to.size() == count; });
  }
};

using Tier = std::vector<Uplinks>;

// Cables get lost and are never found, so the rule is the highest number that a fair part have.
size_t usual_count(const Tally<size_t>& counts) {
  const auto common = std::find_if(
      counts.counts.rbegin(), counts.counts.rend(),
      [&](const auto& each) { return each.second >= 2 && 4 * each.second >= counts.total; });
  return std::max(counts.usual().first, common == counts.counts.rend() ? 0 : common->first);
}

// The rim of a mesh is short of cables by design, and so are some switches in each group of a
// dragonfly that is not full. A lost cable leaves few short, and those apart.
bool has_a_rule_without_tiers(const Tier& tier, size_t usual) {
  std::set<const PlacedSwitch*> few;
  for (const Uplinks& each : tier) {
    if (each.count < usual) few.insert(each.own);
  }
  if (std::ranges::count_if(tier, [usual](const Uplinks& each) { return each.count > usual; }) > 2)
    return false;
  const size_t on_a_rim = std::ranges::count_if(few, [&](const PlacedSwitch* own) {
    return std::ranges::count_if(own->cables,
                                 [&](const auto& far) { return few.contains(far.first); }) >= 2;
  });
  return 2 * on_a_rim <= few.size() &&
         (4 * few.size() < tier.size() || (few.size() <= 2 && tier.size() > 4));
}

class TierSurveyor {
 public:
  explicit TierSurveyor(const Tier& tier) : tier_(tier) {
    for (const Uplinks& each : tier) {
      counts_.add(each.count);
      counts_by_family_[each.own->family].add(each.count);
      even_ += each.is_even();
      by_switch_[each.own] = &each;
    }
    is_level_ = std::ranges::any_of(tier, &Uplinks::has_level_ones);
    are_leaves_ = !is_level_ && tier[0].own->tier == 0;
  }

  void survey(UplinkSurvey& found) const {
    const auto [most_common, holders] = counts_.usual();
    const bool has_rule = is_level_ ? has_a_rule_without_tiers(tier_, most_common)
                                    : are_leaves_ || (holders >= 2 && 2 * holders >= tier_.size());
    if (tier_.size() < 2 || most_common == 0 || !has_rule) return;
    found.compared += tier_.size();
    for (const Uplinks& each : tier_) {
      if (auto odd = oddity_of(each)) found.odd.push_back(std::move(*odd));
    }
  }

 private:
  std::optional<OddUplinks> oddity_of(const Uplinks& each) const {
    const Tally<size_t>& family = counts_by_family_.at(each.own->family);
    const bool is_alone = are_leaves_ && family.total == 1;
    const Tally<size_t>& peers = are_leaves_ && !is_alone ? family : counts_;
    const size_t usual = are_leaves_ ? usual_count(peers) : peers.usual().first;
    const bool is_lopsided =
        each.count == usual && !is_level_ && !each.is_even() && 4 * even_ >= 3 * tier_.size();
    if (each.count >= usual && !is_lopsided) return std::nullopt;
    // The one leaf of the storage or management hosts may have been given far fewer.
    if (is_alone && 3 * each.count < 2 * usual) return std::nullopt;
    OddUplinks odd{each.own->node, each.count, usual, peers.counts.at(usual)};
    const Uplinks* twin = is_level_ ? nullptr : twin_of(each, usual);
    if (!twin) return is_lopsided ? std::nullopt : std::optional(odd);
    if (is_thin_by_design(each, *twin, is_alone || peers.counts.at(each.count) > 1))
      return std::nullopt;
    for (const auto& [far, cables] : twin->to) {
      const size_t own = each.to.contains(far) ? each.to.at(far) : 0;
      if (own != cables) odd.gaps.push_back({far->node, own, cables});
    }
    return odd;
  }

  // Chance does not take one cable from each bundle.
  static bool is_thin_by_design(const Uplinks& each, const Uplinks& twin, bool is_of_a_kind) {
    const bool has_fewer_hosts = each.own->hosts * twin.count <= twin.own->hosts * each.count;
    return each.to.size() > 1 && each.to.size() == twin.to.size() && each.is_even() &&
           (is_of_a_kind || has_fewer_hosts);
  }

  // A peer with the usual number, under all the switches that this one is under.
  const Uplinks* twin_of(const Uplinks& each, size_t usual) const {
    if (each.to.empty()) return nullptr;
    const Uplinks* found = nullptr;
    for (const auto& [beside, cables] : each.to.begin()->first->cables) {
      const Uplinks* peer = by_switch_.contains(beside) ? by_switch_.at(beside) : nullptr;
      if (!peer || peer == &each || peer->count != usual ||
          !std::ranges::all_of(each.to,
                               [&](const auto& far) { return peer->to.contains(far.first); }))
        continue;
      if (peer->is_even()) return peer;
      const auto has_as_many = [&](const auto& far) {
        return peer->to.at(far.first) >= far.second;
      };
      if (each.count < usual && std::ranges::all_of(each.to, has_as_many)) found = peer;
    }
    return found;
  }

  const Tier& tier_;
  Tally<size_t> counts_;
  std::map<std::string, Tally<size_t>> counts_by_family_;
  std::map<const PlacedSwitch*, const Uplinks*> by_switch_;
  size_t even_ = 0;
  bool is_level_ = false;
  bool are_leaves_ = false;
};

}  // namespace

UplinkSurvey survey_uplinks(const Tiers& tiers) {
  std::map<std::pair<int, Model>, Tier> alike;
  for (const PlacedSwitch& own : tiers.switches()) {
    if (own.tier != PlacedSwitch::no_tier) alike[{own.tier, model_of(*own.node)}].emplace_back(own);
  }
  UplinkSurvey found;
  for (const auto& [kind, tier] : alike) TierSurveyor(tier).survey(found);
  std::ranges::stable_sort(found.odd, std::greater{},
                           [](const OddUplinks& odd) { return odd.usual - odd.cables; });
  return found;
}

}  // namespace ibconform
