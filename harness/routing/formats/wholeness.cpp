// Whether the files of a set of routes are whole, going by what each says of the others.
#include <fmt/core.h>

#include "harness/routing/formats/readers.h"

namespace ibconform::routing {
namespace {

class SavedCables {
 public:
  explicit SavedCables(const Parts& parts) {
    for (const End& end : parts.ends) {
      if (end.is_switch() && end.lid != Lid{}) switches.emplace(end.lid, &end);
    }
    for (const Cable& cable : parts.cables) {
      peers[cable.one] = cable.other;
      peers[cable.other] = cable.one;
    }
  }

  bool is_trunk(PortId port) const {
    const auto peer = peers.find(port);
    return peer != peers.end() && switches.contains(port.lid) &&
           switches.contains(peer->second.lid);
  }

  std::string name_of(Lid lid) const { return "switch " + to_text(switches.at(lid)->node_guid); }

  std::map<Lid, const End*> switches;
  std::map<PortId, PortId> peers;
};

[[noreturn]] void refuse_dump(const std::string& path, const std::string& lack) {
  throw UsageError(fmt::format("{}: has no {}: is the file cut short?", path, lack));
}

void require_lane_maps(const Draft& draft, const SavedCables& cables) {
  for (const auto& [exit, far] : cables.peers) {
    if (!cables.is_trunk(exit)) continue;
    const auto maps = draft.lanes.maps.find(exit);
    for (auto in = cables.peers.lower_bound({exit.lid, 0});
         in != cables.peers.end() && in->first.lid == exit.lid; ++in) {
      if (in->first == exit) continue;
      if (maps != draft.lanes.maps.end() && maps->second.contains(in->first.port)) continue;
      refuse_dump(draft.lane_maps_file,
                  fmt::format("SL-to-VL map from port {} to port {} of {}", in->first.port,
                              exit.port, cables.name_of(exit.lid)));
    }
  }
}

// A switch that a tree leads to has that tree too.
void require_trees(const Draft& draft, const SavedCables& cables) {
  const auto refuse = [&](Lid lid) {
    refuse_dump(draft.trees_file, "whole multicast table of " + cables.name_of(lid));
  };
  // OpenSM names a switch only for the sake of an entry.
  const bool lists_every_switch = draft.trees_list_every_switch || draft.parts.trees.empty();
  for (const auto& [lid, end] : cables.switches) {
    if (lists_every_switch && !draft.switches_with_trees.contains(lid)) refuse(lid);
  }
  if (lists_every_switch) return;
  for (const auto& [mlid, tree] : draft.parts.trees) {
    std::set<Lid> members;
    for (const PortId exit : tree.exits) members.insert(exit.lid);
    for (const PortId exit : tree.exits) {
      if (!cables.is_trunk(exit)) continue;
      const Lid next = cables.peers.at(exit).lid;
      const bool may_be_cut = !draft.switches_with_trees.contains(next) ||
                              draft.last_switches_with_trees.contains(next);
      if (may_be_cut && !members.contains(next)) refuse(next);
    }
  }
}

}  // namespace

void require_used_cables(const Parts& parts, const TextFile& cabling) {
  const SavedCables cables(parts);
  const std::set<PortId> down(parts.down.begin(), parts.down.end());
  for (const auto& [lid, table] : parts.tables) {
    if (!cables.switches.contains(lid)) continue;
    std::array<bool, no_route + 1> used{};
    for (const uint8_t number : table) used[number] = true;
    for (unsigned number = 1; number <= cables.switches.at(lid)->port; ++number) {
      const PortId exit{lid, static_cast<uint8_t>(number)};
      if (!used[number] || cables.peers.contains(exit) || down.contains(exit)) continue;
      throw UsageError(
          fmt::format("{}: has no cable at port {} of {}, which that switch's table uses\n"
                      "Is the file cut short, or from another time than the tables?",
                      cabling.path, number, cables.name_of(lid)));
    }
  }
}

void require_whole_dumps(const Draft& draft) {
  const SavedCables cables(draft.parts);
  if (!draft.lane_maps_file.empty()) require_lane_maps(draft, cables);
  if (!draft.trees_file.empty()) require_trees(draft, cables);
}

}  // namespace ibconform::routing
