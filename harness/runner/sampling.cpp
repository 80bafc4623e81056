#include "harness/runner/sampling.h"

#include <fmt/core.h>

#include <set>
#include <utility>

namespace ibconform {
namespace {

constexpr size_t usual_size = 8;

uint64_t rank(const EndPort& port, unsigned seed) {
  uint64_t mixed = (raw(port.guid()) + seed) * 0x9e37'79b9'7f4a'7c15;
  mixed = (mixed ^ (mixed >> 31)) * 0xbf58'476d'1ce4'e5b9;
  return mixed ^ (mixed >> 29);
}

// Each trait is sampled on its own; their combinations would be too many.
std::array<uint64_t, 7> traits(const EndPort& port, Lid sm_lid) {
  return {raw(port.node[NodeRecord::node_type]),
          port.lid() == sm_lid,
          port.number() > 1,
          raw(port.lid()) > 255,
          port.lid_count(),
          raw(port.mtu()),
          raw(port.rate().value_or(Rate{}))};
}

std::vector<const EndPort*> draw_ports(Fabric& fabric, unsigned seed, bool exhaustive) {
  const EndPort* self = &fabric.self();
  std::vector<std::pair<uint64_t, const EndPort*>> ranked;
  for (const EndPort& port : fabric.end_ports()) {
    // A port that the SM has only just found has LID 0, which some queries take for every port.
    if (port.lid() != Lid{} || &port == self)
      ranked.emplace_back(&port == self ? 0 : rank(port, seed), &port);
  }
  std::ranges::sort(ranked);

  std::vector<const EndPort*> sample;
  std::vector<const EndPort*> spares;
  std::set<std::pair<size_t, uint64_t>> seen;
  bool has_aggregation_node = false;
  for (const auto& [order, port] : ranked) {
    // They are one kind, and stand in for no kind of host.
    if (is_aggregation_node(port->node)) {
      if (!std::exchange(has_aggregation_node, true) || exhaustive) sample.push_back(port);
      continue;
    }
    bool new_kind = exhaustive;
    const auto values = traits(*port, fabric.client().local().sm_lid);
    for (size_t trait = 0; trait < values.size(); ++trait)
      new_kind |= seen.emplace(trait, values[trait]).second;
    (new_kind ? sample : spares).push_back(port);
  }
  for (size_t index = 0; index < spares.size() && sample.size() < usual_size; ++index)
    sample.push_back(spares[index]);
  return sample;
}

}  // namespace

std::vector<const EndPort*> sample_ports(Fabric& fabric, unsigned seed, bool exhaustive) {
  return settled_sample(
      fabric.world(), exhaustive ? "all ports" : fmt::format("ports, by seed {}", seed),
      draw_ports(fabric, seed, exhaustive), [](const EndPort* port) { return port->guid(); },
      [&](Guid guid) { return fabric.find(guid); });
}

}  // namespace ibconform
