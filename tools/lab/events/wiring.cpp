#include "tools/lab/events/wiring.h"

#include <utility>

namespace ibconform::lab {

Wiring::Wiring(Lab& lab, std::map<Guid, Guid> stand_ins)
    : lab_(lab), stand_ins_(std::move(stand_ins)) {
  for (const RecordedNode& node : lab.fabric().nodes) {
    for (const RecordedPort& port : node.ports) {
      const PortAddress end{node.guid, port.number};
      if (port.peer && !has_had_cable(end)) add({end, *port.peer}, port.link());
    }
  }
}

void Wiring::add(const Cable& cable, LinkMode link) {
  numbers_[cable.near] = numbers_[cable.far] = first_.size();
  first_.push_back(cable);
  cables_.push_back(cable);
  links_.push_back(link_of(cable));
  modes_.push_back(link);
}

bool Wiring::unplug(PortAddress socket) {
  return has_had_cable(socket) && !std::exchange(cable_at(socket).cut, true);
}

bool Wiring::plug(PortAddress socket) {
  if (!has_had_cable(socket)) return false;
  const size_t number = numbers_.at(socket);
  Cable& cable = cables_[number];
  if (is_taken(cable.near) || is_taken(cable.far)) return false;
  numbers_[cable.near] = numbers_[cable.far] = number;
  cable.cut = false;
  return true;
}

// The cable is a new one, so a link goes down even if only its speed changes.
void Wiring::connect(PortAddress one, PortAddress other, LinkMode link) {
  unplug(one);
  unplug(other);
  add({.near = one, .far = other, .cut = true}, link);
  plug(one);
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

void Wiring::apply(Work& work) {
  for (size_t number = 0; number < cables_.size(); ++number) {
    std::optional<Cable>& link = links_[number];
    if (!link || link == link_of(cables_[number])) continue;
    lab_.remove_cable(link->near);
    work.bounced.insert({link->near, link->far});
    link.reset();
  }
  for (const Guid node : std::exchange(to_erase_, {})) {
    lab_.network().erase(node);
    work.erased.insert(node);
  }
  for (size_t number = 0; number < cables_.size(); ++number) {
    std::optional<Cable>& link = links_[number];
    if (link) continue;
    link = link_of(cables_[number]);
    if (!link) continue;
    lab_.add_cable(link->near, link->far, modes_[number]);
    work.bounced.insert({link->near, link->far});
  }
}

}  // namespace ibconform::lab
