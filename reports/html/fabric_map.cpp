#include "reports/html/fabric_map.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "harness/base/text.h"
#include "harness/routing/graph.h"

namespace ibconform {
namespace {

void worsen(Trouble& trouble, Trouble other) { trouble = std::max(trouble, other); }

Trouble trouble_of(const Change& change, const ChangeItem& item) {
  if (change.standing == Standing::accepted) return Trouble::accepted;
  if (change.standing == Standing::minor) return Trouble::minor;
  return item.consequence ? Trouble::consequence : Trouble::finding;
}

std::string name_of(const RecordedNode& node, const NameMap& names) {
  if (const auto mapped = names.find(node.guid); mapped != names.end()) {
    return printable(mapped->second);
  }
  const std::string description = printable(node.description.value_or(""));
  return description.empty() ? to_text(node.guid) : description;
}

std::string memberships_of(const RecordedPort& port) {
  if (!port.pkeys) return {};
  std::vector<std::string> all;
  for (const PKey key : *port.pkeys) {
    if (is_valid(key)) all.push_back(to_text(key) + (is_full_member(key) ? " full" : " limited"));
  }
  return all.empty() ? "none" : fmt::to_string(fmt::join(all, ", "));
}

FabricMap::Port drawn_port(const Inventory& inventory, const RecordedPort& port) {
  std::vector<std::string> link;
  if (port.width != Width{} && port.speed != Speed{} && port.number != 0) {
    link.push_back(link_text(port.link()));
  }
  if (port.state != PortState{}) link.push_back(to_text(port.state));
  // An aggregation node is drawn as a port of its switch.
  const bool carries = port.peer && inventory.owner(*port.peer).is_aggregation_node();
  if (carries) link.emplace_back("aggregation node");
  const RecordedPort& end = carries ? inventory.at(*port.peer) : port;
  return {.number = port.number,
          .guid = end.guid,
          .lid = end.lid,
          .lmc = end.lmc,
          .link = fmt::to_string(fmt::join(link, ", ")),
          .peer = carries ? std::nullopt : port.peer,
          .partitions = end.guid == Guid{} ? "" : memberships_of(end)};
}

// Says where a port that has no cable now had one.
void add_lost_cable(FabricMap::Node& node, const FabricMap::Port& earlier) {
  auto now = std::ranges::lower_bound(node.ports, earlier.number, {}, &FabricMap::Port::number);
  if (now == node.ports.end() || now->number != earlier.number) {
    now = node.ports.insert(now, earlier);
  } else if (now->peer) {
    return;
  }
  now->link = "no link now";
  now->peer = earlier.peer;
}

// As people count: leaf2 comes before leaf10.
void sort_by_name(std::vector<Guid>& guids, const FabricMap& map) {
  std::ranges::stable_sort(guids, [&](Guid a, Guid b) {
    return strverscmp(map.nodes.at(a).name.c_str(), map.nodes.at(b).name.c_str()) < 0;
  });
}

// A spine may carry a management host, so a leaf is a switch with many
// hosts for its neighbourhood.
std::vector<Guid> leaves_of(const FabricMap& map) {
  std::map<Guid, size_t> hosts;
  for (const auto& [guid, node] : map.nodes) {
    if (!node.is_switch) continue;
    hosts[guid] = std::ranges::count_if(node.neighbours,
                                        [&](Guid other) { return !map.nodes.at(other).is_switch; });
  }
  const bool all_have_one = std::ranges::all_of(hosts, [](auto& own) { return own.second > 0; });
  const bool some_have_many = std::ranges::any_of(hosts, [](auto& own) { return own.second > 4; });
  std::vector<Guid> leaves;
  for (const auto& [guid, count] : hosts) {
    const auto dwarfs_it = [&, own = count](Guid other) {
      return hosts.contains(other) && hosts.at(other) >= 3 * own;
    };
    const size_t least = all_have_one && some_have_many ? 2 : 1;
    const std::set<Guid>& neighbours = map.nodes.at(guid).neighbours;
    const bool joins_switches = neighbours.size() - count > 1;
    if (count >= least && !(joins_switches && std::ranges::any_of(neighbours, dwarfs_it))) {
      leaves.push_back(guid);
    }
  }
  return leaves;
}

}  // namespace

void FabricMap::add(const Inventory& inventory, const NameMap& names) {
  const bool earlier = !nodes.empty();
  const bool now_has_cabling =
      std::ranges::any_of(nodes, [](const auto& node) { return !node.second.neighbours.empty(); });
  for (const RecordedNode& recorded : inventory.nodes) {
    if (recorded.is_aggregation_node()) continue;
    Node& node = nodes
                     .try_emplace(recorded.guid,
                                  Node{name_of(recorded, names), recorded.is_switch(), earlier})
                     .first->second;
    owners.emplace(recorded.guid, recorded.guid);
    for (const RecordedPort& port : recorded.ports) {
      if (!port.peer && port.guid == Guid{}) continue;
      const Port drawn = drawn_port(inventory, port);
      if (drawn.guid != Guid{}) owners.emplace(drawn.guid, recorded.guid);
      if (!earlier || node.gone) {
        node.ports.push_back(drawn);
      } else if (drawn.peer && now_has_cabling) {
        add_lost_cable(node, drawn);
      }
      // A host that has moved is drawn where it is now.
      const bool placed = earlier && !node.gone && !node.is_switch && !node.neighbours.empty();
      if (!port.peer || placed) continue;
      if (drawn.peer) {
        node.neighbours.insert(port.peer->node);
      } else {
        carriers[port.peer->node] = recorded.guid;
      }
    }
  }
}

void FabricMap::add(const routing::Graph& graph) {
  const auto node_guid_of = [](const routing::End& end) {
    return end.node_guid == Guid{} ? end.guid : end.node_guid;
  };
  for (int index = 0; index < std::ssize(graph.ends()); ++index) {
    const routing::End& end = graph.ends()[index];
    if (end.role == routing::Role::aggregation_node) continue;
    const Guid guid = node_guid_of(end);
    Node& node = nodes.try_emplace(guid, Node{end.name, end.is_switch()}).first->second;
    owners.emplace(guid, guid);
    owners.emplace(end.guid, guid);
    for (const routing::Port& port : graph.ports_of(index)) {
      const bool is_end = !end.is_switch() || port.at.port == 0;
      Port drawn = is_end ? Port{port.at.port, end.guid, end.lid, end.lmc} : Port{port.at.port};
      const routing::End* far = port.to == routing::none ? nullptr : &graph.ends()[port.to];
      if (far != nullptr && far != &end && far->role != routing::Role::aggregation_node) {
        drawn.peer = {node_guid_of(*far), port.far.port};
        if (port.gbps > 0) drawn.link = fmt::format("{:g} Gb/s", port.gbps);
        node.neighbours.insert(drawn.peer->node);
      }
      if (is_end || drawn.peer) node.ports.push_back(std::move(drawn));
    }
  }
}

void FabricMap::mark(const Diff& diff) {
  for (const Change& change : diff.changes) {
    for (const ChangeItem& item : change.items) {
      const auto carrier = carriers.find(item.at.node);
      const auto node = nodes.find(carrier == carriers.end() ? item.at.node : carrier->second);
      if (node == nodes.end()) continue;
      const Trouble trouble = trouble_of(change, item);
      worsen(node->second.trouble, trouble);
      if (!item.peer || !nodes.contains(item.peer->node) || carrier != carriers.end()) continue;
      worsen(nodes.at(item.peer->node).trouble, std::min(trouble, Trouble::consequence));
      worsen(troubled_cables[std::minmax(item.at.node, item.peer->node)], trouble);
    }
  }
}

void FabricMap::mark(const Results& results) {
  const auto mark_named = [&](const Subject& subject, Trouble trouble) {
    for (const Guid guid : subject.guids()) {
      const auto owner = owners.find(guid);
      if (owner != owners.end()) worsen(nodes.at(owner->second).trouble, trouble);
    }
  };
  for (const CaseResult& result : results.cases) {
    if (result.verdict != Verdict::fail && result.verdict != Verdict::warning) continue;
    // Their diff tells a cause from its neighbours, which their text does not.
    if (result.check.scope == Scope::changes) continue;
    for (const Finding& finding : result.findings) {
      const bool minor = result.verdict == Verdict::warning || finding.advisory;
      mark_named(finding.object, minor ? Trouble::minor : Trouble::finding);
      for (const Subject& other : finding.affected) {
        mark_named(other, minor ? Trouble::minor : Trouble::consequence);
      }
    }
  }
}

std::string FabricMap::first_drawn(const std::vector<Guid>& guids) const {
  const auto drawn = std::ranges::find_if(guids, [&](Guid guid) { return owners.contains(guid); });
  return drawn == guids.end() ? "" : to_text(owners.at(*drawn));
}

std::vector<std::vector<Guid>> FabricMap::tiers() const {
  std::set<Guid> left;
  for (const auto& [guid, node] : nodes) {
    if (node.is_switch) left.insert(guid);
  }
  std::vector<std::vector<Guid>> all;
  for (std::vector<Guid> tier = leaves_of(*this); !left.empty();) {
    if (tier.empty()) tier.assign(left.begin(), left.end());
    for (const Guid guid : tier) left.erase(guid);
    sort_by_name(tier, *this);
    std::set<Guid> above;
    for (const Guid guid : tier) {
      for (const Guid other : nodes.at(guid).neighbours) {
        if (left.contains(other)) above.insert(other);
      }
    }
    all.push_back(std::move(tier));
    tier = std::vector<Guid>(above.begin(), above.end());
  }
  return all;
}

std::map<Guid, std::vector<Guid>> FabricMap::hosts_by_switch() const {
  std::map<Guid, std::vector<Guid>> hosts;
  for (const auto& [guid, node] : nodes) {
    if (node.is_switch) continue;
    const auto home = std::ranges::find_if(node.neighbours,
                                           [&](Guid other) { return nodes.at(other).is_switch; });
    hosts[home == node.neighbours.end() ? Guid{} : *home].push_back(guid);
  }
  for (auto& [home, members] : hosts) sort_by_name(members, *this);
  return hosts;
}

}  // namespace ibconform
