#include "harness/runner/motion.h"

#include <bit>

#include "harness/fabric/steady_hash.h"

namespace ibconform {
namespace {

constexpr uint8_t in_nodes = 1, in_ports = 2, in_links = 4;

}  // namespace

void Motion::observe(std::span<const NodeRecord> nodes, std::span<const PortInfoRecord> ports,
                     std::span<const LinkRecord> links) {
  const SteadyHash hash_of_settings(PortInfoRecord::layout);
  std::unordered_map<PortId, Sighting> now;
  for (const NodeRecord& node : nodes) {
    const bool is_switch = node[NodeRecord::node_type] == NodeType::switch_node;
    const Lid lid = node[NodeRecord::lid];
    const PortId port{lid, is_switch ? uint8_t{0} : node[NodeRecord::local_port_num]};
    now[port].tables |= in_nodes;
    end_ports_[port] = node;
    lids_[node[NodeRecord::port_guid]] = lids_[node[NodeRecord::node_guid]] = lid;
  }
  for (const PortInfoRecord& info : ports) {
    Sighting& sighting = now[{info[PortInfoRecord::lid], info[PortInfoRecord::port_num]}];
    sighting.tables |= in_ports;
    sighting.state = info[PortInfoRecord::port_state];
    sighting.settings = hash_of_settings(info.bytes);
  }
  for (const LinkRecord& link : links) {
    now[{link[LinkRecord::from_lid], link[LinkRecord::from_port]}].tables |= in_links;
  }

  if (readings_++ > 0) {
    for (const auto& [port, before] : last_) now.try_emplace(port);
    for (const auto& [port, after] : now) {
      const Sighting before = last_[port];
      const bool new_state =
          (before.tables & after.tables & in_ports) != 0 && before.state != after.state;
      if (before.tables == after.tables && before.settings != after.settings &&
          end_ports_.contains(port))
        last_changes_[port.lid] = readings_;
      if (!new_state && before.tables == after.tables) continue;
      // A port takes its records out of several tables. An SA that drops one changes only one.
      uint8_t& differed = tables_that_differed_[port];
      differed |= before.tables ^ after.tables;
      if (new_state || std::popcount(differed) > 1) mark(port);
    }
  }
  last_ = std::move(now);
}

void Motion::note_sweep() {
  for (const auto& [port, sighting] : last_) {
    if (sighting.state == PortState::init || sighting.state == PortState::armed)
      last_changes_[port.lid] = readings_;
  }
}

void Motion::mark(PortId port) {
  if (end_ports_.contains(port)) {
    moved_.insert(port.lid);
    last_changes_[port.lid] = readings_;
  } else {
    stirred_switches_.insert(port.lid);
  }
}

std::vector<Lid> Motion::named_in(const Finding& finding) const {
  std::vector<Lid> named = finding.object.lids();
  for (const Guid guid : finding.object.guids()) {
    if (const auto known = lids_.find(guid); known != lids_.end()) named.push_back(known->second);
  }
  return named;
}

bool Motion::involves(const Finding& finding) const {
  return std::ranges::any_of(named_in(finding), [this](Lid lid) {
    return moved_.contains(lid) || stirred_switches_.contains(lid);
  });
}

bool Motion::moved_after(unsigned readings, const Finding& finding) const {
  return std::ranges::any_of(named_in(finding), [&](Lid lid) {
    const auto found = last_changes_.find(lid);
    return found != last_changes_.end() && found->second > readings;
  });
}

std::vector<NodeRecord> Motion::movers() const {
  // By GUID, since a new port is listed under LID 0 before it has its own.
  std::map<Guid, NodeRecord> found;
  for (const auto& [port, node] : end_ports_) {
    const Lid lid = port.lid;
    if (moved_.empty() ? stirred_switches_.contains(lid) : moved_.contains(lid))
      found.emplace(node[NodeRecord::port_guid], node);
  }
  std::vector<NodeRecord> nodes;
  for (const auto& [guid, node] : found) nodes.push_back(node);
  return nodes;
}

}  // namespace ibconform
