#include "harness/fabric/motion.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "harness/fabric/steady_hash.h"

namespace ibconform {
namespace {

constexpr uint8_t in_nodes = 1, in_ports = 2, in_links = 4;

}  // namespace

Motion::Sightings Motion::sight(const Tables& tables) {
  const SteadyHash hash_of_settings(PortInfoRecord::layout);
  Sightings seen;
  for (const NodeRecord& node : tables.nodes) {
    const bool is_switch = node[NodeRecord::node_type] == NodeType::switch_node;
    const Lid lid = node[NodeRecord::lid];
    const PortId port{lid, is_switch ? uint8_t{0} : node[NodeRecord::local_port_num]};
    seen[port].tables |= in_nodes;
    end_ports_[port] = node;
    histories_[lid].is_switch = is_switch;
    lids_[node[NodeRecord::port_guid]] = lids_[node[NodeRecord::node_guid]] = lid;
  }
  for (const PortInfoRecord& info : tables.ports) {
    const PortId port{info[PortInfoRecord::lid], info[PortInfoRecord::port_num]};
    Sighting& sighting = seen[port];
    const unsigned lids = (sighting.tables & in_nodes) ? 1U << info[PortInfoRecord::lmc] : 0;
    for (unsigned offset = 1; offset < lids; ++offset) bases_[port.lid + offset] = port.lid;
    sighting.tables |= in_ports;
    sighting.state = info[PortInfoRecord::port_state];
    // A sweep may reach a switch through another port than the last one did.
    sighting.settings = hash_of_settings(info.bytes) + info[PortInfoRecord::local_port_num];
  }
  for (const LinkRecord& link : tables.links) {
    const PortId from{link[LinkRecord::from_lid], link[LinkRecord::from_port]};
    seen[from].tables |= in_links;
    if (history(from.lid).is_switch && history(link[LinkRecord::to_lid]).is_switch)
      trunks_.insert(from);
  }
  return seen;
}

void Motion::observe(const Tables& tables, Clock::time_point now) {
  Sightings seen = sight(tables);
  const bool torn = std::exchange(last_was_torn_, tables.torn) || tables.torn;
  if (std::exchange(has_reading_, true)) {
    for (const auto& [port, before] : last_) seen.try_emplace(port);
    for (const auto& [port, after] : seen) compare(port, after, torn, now);
  }
  last_ = std::move(seen);
}

void Motion::observe_at(Lid lid, const Tables& tables, Clock::time_point now) {
  Sightings seen = sight(tables);
  for (auto known = last_.lower_bound({lid, 0}); known != last_.end() && known->first.lid == lid;
       ++known) {
    Sighting& after = seen[known->first];
    after.tables |= known->second.tables & in_links;
    after.settings = known->second.settings;
  }
  for (const auto& [port, after] : seen) {
    if (port.lid != lid) continue;
    compare(port, after, last_was_torn_, now);
    last_[port] = after;
  }
  if (const auto known = histories_.find(lid); known != histories_.end())
    known->second.probed = now;
}

void Motion::compare(PortId port, const Sighting& after, bool torn, Clock::time_point now) {
  const Sighting before = last_[port];
  const bool has_states = (before.tables & after.tables & in_ports) != 0;
  const bool new_state = has_states && before.state != after.state;
  if (!new_state && before.tables == after.tables) {
    if (before.settings != after.settings) note_altered(port.lid, now);
    return;
  }
  // A port takes its records out of several tables. An SA that drops one changes only one, and so
  // does a port that came or went between two tables of a reading.
  uint8_t& differed = tables_that_differed_[port];
  differed |= before.tables ^ after.tables;
  if (new_state || std::popcount(differed) > 1) {
    mark(port, now);
  } else if (torn) {
    note_altered(port.lid, now);
  }
}

void Motion::mark(PortId port, Clock::time_point now) {
  History& its = histories_[port.lid];
  const bool is_end_port = end_ports_.contains(port);
  (is_end_port ? its.moved : its.stirred) = last_move_ = now;
  if (is_end_port ? its.is_switch : trunks_.contains(port)) last_trunk_move_ = now;

  // The highest LID in use is a field of every switch.
  const auto stays = [](const auto& entry) { return entry.second.moved == never; };
  if (!is_end_port || std::any_of(histories_.upper_bound(port.lid), histories_.end(), stays))
    return;
  for (auto& [lid, other] : histories_) {
    if (other.is_switch) other.altered = now;
  }
}

void Motion::note_altered(Lid lid, Clock::time_point when) {
  last_alteration_ = std::max(last_alteration_, when);
  const auto known = histories_.find(lid);
  if (known != histories_.end()) known->second.altered = std::max(known->second.altered, when);
}

Lid Motion::base_of(Lid lid) const {
  const auto found = bases_.find(lid);
  return found == bases_.end() || histories_.contains(lid) ? lid : found->second;
}

std::optional<Lid> Motion::lid_of(Guid guid) const {
  const auto found = lids_.find(guid);
  return found == lids_.end() ? std::nullopt : std::optional(found->second);
}

Motion::History Motion::history(Lid base_lid) const {
  const auto found = histories_.find(base_lid);
  return found == histories_.end() ? History{} : found->second;
}

std::set<Lid> Motion::moved_since(Clock::time_point time) const {
  std::set<Lid> lids;
  for (const auto& [lid, its] : histories_) {
    if (its.moved != never && its.moved >= time) lids.insert(lid);
  }
  return lids;
}

std::vector<NodeRecord> Motion::movers() const {
  const bool only_cables = moved_since(never).empty();
  // By GUID, since a new port is listed under LID 0 before it has its own.
  std::map<Guid, NodeRecord> found;
  for (const auto& [port, node] : end_ports_) {
    const History its = history(port.lid);
    if ((only_cables ? its.stirred : its.moved) != never)
      found.insert_or_assign(node[NodeRecord::port_guid], node);
  }
  std::vector<NodeRecord> nodes;
  for (const auto& [guid, node] : found) nodes.push_back(node);
  return nodes;
}

}  // namespace ibconform
