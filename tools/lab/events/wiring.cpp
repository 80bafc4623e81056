#include "tools/lab/events/wiring.h"

#include <utility>

namespace ibconform::lab {

Wiring::Wiring(const Inventory& first, std::map<Guid, Guid> stand_ins)
    : stand_ins_(std::move(stand_ins)) {
  for (const RecordedNode& node : first.nodes) {
    for (const RecordedPort& port : node.ports) {
      const PortAddress end{node.guid, port.number};
      if (!port.peer || numbers_.contains(end)) continue;
      numbers_[end] = numbers_[*port.peer] = first_.size();
      first_.push_back({end, *port.peer});
      modes_.push_back(port.link());
    }
  }
  cables_ = first_;
  links_.assign(first_.begin(), first_.end());
}

PortAddress& Wiring::far_end_from(PortAddress end) {
  return first_[numbers_.at(end)].near == end ? cable_at(end).far : cable_at(end).near;
}

void Wiring::swap(PortAddress one, PortAddress other) {
  std::swap(far_end_from(one), far_end_from(other));
}

void Wiring::set_power(Guid node, bool on) {
  if (on) {
    off_.erase(node);
  } else if (off_.insert(node).second) {
    to_erase_.insert(installed(node));
  }
}

void Wiring::replace(Guid node) {
  to_erase_.insert(installed(node));
  if (replaced_.erase(node) == 0) replaced_.insert(node);
}

void Wiring::restore() {
  while (!replaced_.empty()) replace(*replaced_.begin());
  off_.clear();
  cables_ = first_;
}

std::optional<Wiring::Cable> Wiring::link_of(const Cable& cable) const {
  if (cable.cut || !has_power(cable.near.node) || !has_power(cable.far.node)) return std::nullopt;
  return Cable{{installed(cable.near.node), cable.near.port},
               {installed(cable.far.node), cable.far.port}};
}

void Wiring::apply(Lab& lab, Work& work) {
  for (size_t number = 0; number < cables_.size(); ++number) {
    std::optional<Cable>& link = links_[number];
    if (!link || link == link_of(cables_[number])) continue;
    lab.remove_cable(link->near);
    work.bounced.insert({link->near, link->far});
    link.reset();
  }
  for (const Guid node : std::exchange(to_erase_, {})) {
    lab.erase(node);
    work.erased.insert(node);
  }
  for (size_t number = 0; number < cables_.size(); ++number) {
    std::optional<Cable>& link = links_[number];
    if (link) continue;
    link = link_of(cables_[number]);
    if (!link) continue;
    lab.add_cable(link->near, link->far, modes_[number]);
    work.bounced.insert({link->near, link->far});
  }
}

}  // namespace ibconform::lab
