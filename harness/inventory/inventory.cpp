#include "harness/inventory/inventory.h"

#include <fmt/format.h>

#include <map>

#include "harness/base/text.h"

namespace ibconform {
namespace {

template <class T, class Key>
const T* find_sorted(const std::vector<T>& items, Key T::*key, Key wanted) {
  const auto found = std::partition_point(items.begin(), items.end(),
                                          [&](const T& item) { return item.*key < wanted; });
  return found != items.end() && (*found).*key == wanted ? &*found : nullptr;
}

template <class T, class Key>
void sort_by(std::vector<T>& items, Key T::*key) {
  const auto earlier = [&](const T& a, const T& b) { return a.*key < b.*key; };
  if (!std::is_sorted(items.begin(), items.end(), earlier)) {
    std::sort(items.begin(), items.end(), earlier);
  }
}

}  // namespace

std::optional<LinkMode> parse_link_mode(std::string_view text) {
  static const auto by_text = [] {
    std::map<std::string, LinkMode> all;
    for (const Width width : {Width::x1, Width::x2, Width::x4, Width::x8, Width::x12}) {
      all[to_text(width) + "fdr10"] = {width, Speed::qdr, true};
      for (auto speed = Speed::sdr; speed <= Speed::xdr;
           speed = static_cast<Speed>(raw(speed) + 1)) {
        all[to_text(width) + lower_case(to_text(speed))] = {width, speed};
      }
    }
    return all;
  }();
  const auto found = by_text.find(lower_case(text));
  return found == by_text.end() ? std::nullopt : std::optional(found->second);
}

std::string link_text(LinkMode link, std::string_view between) {
  return to_text(link.width).append(between) + (link.fdr10 ? "FDR10" : to_text(link.speed));
}

void RecordedPort::set_link(LinkMode link) {
  width = link.width;
  speed = link.speed;
  fdr10 = link.fdr10;
}

RecordedPort& RecordedNode::add_port(uint8_t number) {
  const auto place = std::ranges::lower_bound(ports, number, {}, &RecordedPort::number);
  if (place != ports.end() && place->number == number) return *place;
  return *ports.insert(place, {.number = number});
}

const RecordedPort* RecordedNode::port(uint8_t number) const {
  return find_sorted(ports, &RecordedPort::number, number);
}

bool RecordedNode::is_aggregation_node() const {
  return ibconform::is_aggregation_node(settings.values);
}

std::string RecordedNode::kind() const {
  return is_aggregation_node() ? "aggregation node" : to_text(type);
}

bool Viewpoint::sees_every_port() const {
  return std::find(pkeys.begin(), pkeys.end(), default_pkey) != pkeys.end();
}

bool Viewpoint::holds(PKey partition) const {
  return is_valid(partition) && holds_partition(pkeys, partition_of(partition));
}

void UnseenInPartitions::add_hidden_groups(uint16_t partition, bool has_broadcast_group) {
  by_what[has_broadcast_group
              ? "the Q_Key, flow label and hop limit of the broadcast group, and any other group, "
                "which only a member is shown"
              : "any group other than a broadcast group, which only a member is shown"]
      .insert(partition);
}

std::vector<std::string> UnseenInPartitions::sentences() const {
  std::vector<std::string> all;
  for (const auto& [what, numbers] : by_what) {
    all.push_back(fmt::format("In partition{} {:#06x}: {}", numbers.size() > 1 ? "s" : "",
                              fmt::join(numbers, ", "), what));
  }
  return all;
}

std::vector<std::string> UnseenInPartitions::partitions() const {
  std::set<std::string> all;
  for (const auto& [what, numbers] : by_what) {
    for (const uint16_t number : numbers) all.insert(to_text(PKey{number}));
  }
  return {all.begin(), all.end()};
}

const RecordedGroup* Inventory::group(Gid mgid) const {
  return groups ? find_sorted(*groups, &RecordedGroup::mgid, mgid) : nullptr;
}

const RecordedPartition* Inventory::partition(uint16_t number) const {
  return partitions ? find_sorted(*partitions, &RecordedPartition::number, number) : nullptr;
}

const RecordedGroup* Inventory::broadcast_group(uint16_t number) const {
  const RecordedPartition* recorded = partition(number);
  if (recorded && recorded->hidden_group) return &*recorded->hidden_group;
  return group(ipoib_broadcast_gid(PKey{number}));
}

const RecordedNode* Inventory::node(Guid guid) const {
  return find_sorted(nodes, &RecordedNode::guid, guid);
}

const RecordedPort* Inventory::port(PortAddress address) const {
  const RecordedNode* found = node(address.node);
  return found ? found->port(address.port) : nullptr;
}

std::optional<PortAddress> Inventory::address_of(Guid port_guid) const {
  for (const RecordedNode& candidate : nodes) {
    for (const RecordedPort& end : candidate.ports) {
      if (end.guid == port_guid) return PortAddress{candidate.guid, end.number};
    }
  }
  return std::nullopt;
}

const RecordedSm* Inventory::master() const {
  if (!sms) return nullptr;
  const auto found = std::ranges::find(*sms, SmState::master, &RecordedSm::state);
  return found == sms->end() ? nullptr : &*found;
}

void Inventory::connect(PortAddress one, PortAddress other, LinkMode link) {
  at(one).peer = other;
  at(other).peer = one;
  for (const PortAddress end : {one, other}) at(end).set_link(link);
}

void Inventory::sort() {
  sort_by(nodes, &RecordedNode::guid);
  for (RecordedNode& each : nodes) sort_by(each.ports, &RecordedPort::number);
  if (sms) sort_by(*sms, &RecordedSm::port_guid);
  if (groups) sort_by(*groups, &RecordedGroup::mgid);
  if (partitions) sort_by(*partitions, &RecordedPartition::number);
}

std::string Inventory::summary() const {
  size_t switches = 0;
  size_t routers = 0;
  size_t aggregation_nodes = 0;
  size_t cable_ends = 0;
  for (const RecordedNode& each : nodes) {
    switches += each.is_switch();
    aggregation_nodes += each.is_aggregation_node();
    routers += each.type == NodeType::router;
    for (const RecordedPort& end : each.ports) cable_ends += end.peer.has_value();
  }
  return fmt::format(
      "{}, {}{}{}, {}", count_of(nodes.size() - switches - routers - aggregation_nodes, "adapter"),
      count_of(switches, "switch", "switches"),
      routers > 0 ? ", " + count_of(routers, "router") : "",
      aggregation_nodes > 0 ? ", " + count_of(aggregation_nodes, "aggregation node") : "",
      count_of(cable_ends / 2, "link"));
}

}  // namespace ibconform
