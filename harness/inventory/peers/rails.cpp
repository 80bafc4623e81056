#include "harness/inventory/peers/rails.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/hostlist.h"
#include "harness/base/text.h"
#include "harness/inventory/peers/like.h"
#include "harness/inventory/planes.h"

namespace ibconform {
namespace {

using RailKeys = std::vector<std::string>;

Rail rail_at(const HostAdapter& adapter, const RecordedPort& port) {
  std::string_view device = adapter.device;
  Rail rail{.key = std::string(take_word(device)), .port = {adapter.node->guid, port.number}};
  const std::string description = adapter.node->description.value_or("");
  const size_t at = lower_case(description).rfind(rail.key);
  rail.name =
      printable(at == description.npos ? rail.key : description.substr(at, rail.key.size()));
  // The vendor's driver counts from HCA-1 where the kernel counts from mlx5_0.
  if (const auto number = rail.key.starts_with("hca-") ? parse_number(rail.key.substr(4)) : 0;
      number > 0U)
    rail.key = fmt::format("mlx5_{}", *number - 1);
  rail.is_plane = planes_of(*adapter.node, port).size() > 1;
  if (port.number > 1) rail.key += fmt::format("/{}", port.number);
  if (port.number > 1 || rail.is_plane) {
    rail.name += fmt::format("{}{} {}", rail.name.empty() ? "" : " ",
                             rail.is_plane ? "plane" : "port", port.number);
  }
  if (port.peer) rail.leaf = port.peer->node;
  return rail;
}

struct WiredHost {
  const RecordedHost* host;
  std::vector<Rail> rails;

  RailKeys keys() const {
    RailKeys all;
    for (const Rail& rail : rails) all.push_back(rail.key);
    return all;
  }
  bool is_on(Guid leaf) const { return std::ranges::count(rails, leaf, &Rail::leaf) > 0; }
};

// The hosts of a family, by the rails that they have.
using Builds = std::map<RailKeys, std::vector<const WiredHost*>>;

// The fewer rails are left, the likelier it is that the hosts were built so, and the rarer they
// must be to count.
bool is_short_of(const Builds::value_type& few, const Builds::value_type& full) {
  const auto& [keys, hosts] = few;
  const size_t odds = 2 * keys.size() > full.first.size() ? 1 : 3;
  return keys.size() < full.first.size() &&
         full.second.size() >= std::max<size_t>(2, odds * hosts.size()) &&
         std::includes(full.first.begin(), full.first.end(), keys.begin(), keys.end(),
                       in_natural_order);
}

std::vector<Rail> rails_beyond(const WiredHost& peer, const WiredHost& own) {
  std::vector<Rail> rest;
  std::set_difference(peer.rails.begin(), peer.rails.end(), own.rails.begin(), own.rails.end(),
                      std::back_inserter(rest),
                      [](const Rail& a, const Rail& b) { return in_natural_order(a.key, b.key); });
  return rest;
}

// When a card drops off the bus, the devices after it move up, and the last name is the one that
// is gone. Gives the rails that really are, or nothing if that is not what happened.
std::vector<Rail> rails_lost_before_renumbering(const WiredHost& peer, const WiredHost& own) {
  std::vector<Rail> lost;
  size_t next = 0;
  for (const Rail& rail : peer.rails) {
    if (next < own.rails.size() && own.rails[next].leaf == rail.leaf &&
        own.rails[next].key == peer.rails[next].key) {
      ++next;
    } else {
      lost.push_back(rail);
    }
  }
  return next == own.rails.size() ? lost : std::vector<Rail>();
}

// Where the hosts of one build have each rail. A leaf is for the rails that most have there.
class LeafPlan {
 public:
  LeafPlan(const RailKeys& keys, const std::vector<const WiredHost*>& hosts) : keys_(keys) {
    for (const WiredHost* wired : hosts) {
      for (const Rail& rail : wired->rails) rails_on_[rail.leaf].add(rail.key);
    }
    for (const WiredHost* wired : hosts) {
      if (has_stray(*wired)) continue;
      ++tidy_;
      if (wired->rails.size() == keys.size() && !wired->is_on(Guid{})) ++units_[leaves_of(*wired)];
    }
    for (const auto& unit : units_) {
      for (const Guid leaf : unit.first) units_on_[leaf].push_back(&unit);
    }
    is_regular_ = 2 * tidy_ > hosts.size();
  }

  std::optional<CrossedRails> crossing_of(const WiredHost& wired) const {
    if (!is_regular_ || !has_stray(wired)) return std::nullopt;
    const auto units = units_on_.find(wired.rails[0].leaf);
    const auto sound = std::ranges::find_if(
        wired.rails, [&](const Rail& rail) { return rail.leaf != Guid{} && !is_stray(rail); });
    const auto near = sound == wired.rails.end() ? units : units_on_.find(sound->leaf);
    if (near == units_on_.end()) return std::nullopt;
    for (const auto* unit : near->second) {
      if (unit->second < 2 || !belongs_to(wired, unit->first, sound == wired.rails.end())) continue;
      CrossedRails crossed{.host = wired.host, .peers = unit->second};
      for (const Rail& rail : wired.rails) {
        if (is_stray(rail)) crossed.strays.push_back({rail, unit->first[index_of(rail)]});
      }
      return crossed;
    }
    return std::nullopt;
  }

 private:
  using Leaves = std::vector<Guid>;  // By rail.

  static Leaves leaves_of(const WiredHost& wired) {
    Leaves leaves;
    for (const Rail& rail : wired.rails) leaves.push_back(rail.leaf);
    return leaves;
  }

  size_t index_of(const Rail& rail) const {
    return std::ranges::find(keys_, rail.key) - keys_.begin();
  }

  bool is_stray(const Rail& rail) const {
    const Tally<std::string>& there = rails_on_.at(rail.leaf);
    return rail.leaf != Guid{} && 2 * there.counts.at(rail.key) <= there.usual().second;
  }

  bool has_stray(const WiredHost& wired) const {
    return std::ranges::any_of(wired.rails, [this](const Rail& rail) { return is_stray(rail); });
  }

  // Its sound rails say where a host stands. If it has none, the leaves of its strays do.
  bool belongs_to(const WiredHost& wired, const Leaves& unit, bool all_stray) const {
    return std::ranges::all_of(wired.rails, [&](const Rail& rail) {
      if (rail.leaf == Guid{}) return true;
      if (!is_stray(rail)) return unit[index_of(rail)] == rail.leaf;
      return !all_stray || std::ranges::count(unit, rail.leaf) > 0;
    });
  }

  const RailKeys& keys_;
  std::map<Guid, Tally<std::string>> rails_on_;
  std::map<Leaves, size_t> units_;  // How many hosts are on just these leaves.
  std::map<Guid, std::vector<const std::pair<const Leaves, size_t>*>> units_on_;
  size_t tidy_ = 0;
  bool is_regular_ = false;
};

class RailSurveyor {
 public:
  RailSurveyor(const Inventory& fabric, const HostIndex& hosts) : fabric_(fabric) {
    for (const RecordedHost& host : hosts.all()) {
      WiredHost wired{&host, rails_of(fabric, host)};
      if (host.name.empty()) {
        for (const Rail& rail : wired.rails) ++nameless_on_[rail.leaf];
      } else if (!wired.rails.empty()) {
        families_[family_of(host.name)].push_back(std::move(wired));
      }
    }
  }

  RailSurvey survey() && {
    for (const auto& [family, hosts] : families_) {
      Builds builds;
      for (const WiredHost& wired : hosts) builds[wired.keys()].push_back(&wired);
      if (hosts.size() > 1 &&
          std::ranges::any_of(builds, [](const auto& build) { return build.first.size() > 1; }))
        found_.compared += hosts.size();
      for (const auto& [keys, alike] : as_meant(builds)) find_crossed(keys, alike);
    }
    return std::move(found_);
  }

 private:
  // Notes the hosts that lack rails, and puts them with those that have all.
  Builds as_meant(const Builds& builds) {
    constexpr size_t most_builds = 8;
    std::vector<const Builds::value_type*> common;
    for (const auto& build : builds) common.push_back(&build);
    std::ranges::stable_sort(common, std::greater{},
                             [](const auto* build) { return build->second.size(); });
    common.resize(std::min(common.size(), most_builds));
    std::ranges::stable_sort(common, std::greater{},
                             [](const auto* build) { return build->first.size(); });

    Builds meant;
    for (const auto& build : builds) {
      const auto full = std::ranges::find_if(
          common, [&](const auto* other) { return is_short_of(build, *other); });
      const auto& alike =
          full == common.end() ? build.second : find_missing(build.second, (*full)->second);
      std::ranges::copy(
          alike, std::back_inserter(meant[full == common.end() ? build.first : (*full)->first]));
    }
    return meant;
  }

  // Returns those whose rails can be held to the peers' leaves.
  std::vector<const WiredHost*> find_missing(const std::vector<const WiredHost*>& few,
                                             const std::vector<const WiredHost*>& peers) {
    std::map<Guid, const WiredHost*> peer_on;
    std::map<std::string, const WiredHost*> peer_named;
    for (const WiredHost* peer : peers) {
      for (const Rail& rail : peer->rails) {
        if (rail.leaf != Guid{}) peer_on.emplace(rail.leaf, peer);
        peer_named.emplace(rail.name, peer);
      }
    }
    std::vector<const WiredHost*> comparable;
    for (const WiredHost* own : few) {
      const Rail& first = own->rails[0];
      const bool near =
          peer_on.contains(first.leaf) && std::ranges::all_of(own->rails, [&](const Rail& rail) {
            return peer_on.at(first.leaf)->is_on(rail.leaf);
          });
      const WiredHost& peer = near ? *peer_on.at(first.leaf)
                                   : *peer_named.try_emplace(first.name, peers[0]).first->second;
      if (!has_models_of(peer, *own) || (!near && 2 * own->rails.size() < peer.rails.size()))
        continue;
      std::vector<Rail> lost =
          near ? rails_lost_before_renumbering(peer, *own) : std::vector<Rail>();
      if (lost.empty()) {
        lost = rails_beyond(peer, *own);
        comparable.push_back(own);
      }
      if (near) std::erase_if(lost, [&](const Rail& rail) { return may_be_nameless(rail, *own); });
      if (!lost.empty())
        found_.missing.push_back(
            {own->host, std::move(lost), near, peer.rails.size(), peers.size()});
    }
    return comparable;
  }

  bool has_models_of(const WiredHost& peer, const WiredHost& own) const {
    const auto model = [this](const Rail& rail) {
      return model_of(fabric_.owner(rail.port)).first;
    };
    return std::ranges::all_of(own.rails, [&](const Rail& rail) {
      return std::ranges::count(peer.rails, model(rail), model) > 0;
    });
  }

  // The rail may be there under a factory's name, if its leaf has more of those than another has.
  bool may_be_nameless(const Rail& lost, const WiredHost& own) {
    return std::ranges::any_of(own.rails, [&](const Rail& rail) {
      return nameless_on_[rail.leaf] < nameless_on_[lost.leaf];
    });
  }

  void find_crossed(const RailKeys& keys, const std::vector<const WiredHost*>& hosts) {
    if (keys.size() < 2 || std::ranges::adjacent_find(keys) != keys.end()) return;
    const LeafPlan plan(keys, hosts);
    for (const WiredHost* wired : hosts) {
      found_.unplaced += std::ranges::count(wired->rails, Guid{}, &Rail::leaf);
      if (auto crossed = plan.crossing_of(*wired)) found_.crossed.push_back(std::move(*crossed));
    }
  }

  const Inventory& fabric_;
  std::map<std::string, std::vector<WiredHost>> families_;
  std::map<Guid, size_t> nameless_on_;
  RailSurvey found_;
};

}  // namespace

std::vector<Rail> rails_of(const Inventory& fabric, const RecordedHost& host) {
  std::vector<Rail> rails;
  for (const HostAdapter& adapter : host.adapters) {
    for (const RecordedPort& port : adapter.node->ports) {
      if (has_link(port) || (!fabric.has_cabling && port.lid != Lid{}))
        rails.push_back(rail_at(adapter, port));
    }
  }
  std::ranges::stable_sort(rails, in_natural_order, &Rail::key);
  return rails;
}

RailSurvey survey_rails(const Inventory& fabric, const HostIndex& hosts) {
  return RailSurveyor(fabric, hosts).survey();
}

}  // namespace ibconform
