#include "harness/fabric/routes.h"

namespace ibconform {
namespace {

constexpr size_t lid_space = 0x10000;
constexpr size_t lids_per_block = LinearForwardingRecord::lids_per_block;
constexpr size_t unicast_blocks = raw(first_multicast_lid) / lids_per_block;
constexpr uint8_t no_route = LinearForwardingRecord::no_route;

bool holds(const EndPort& port, Lid lid) { return raw(lid) - raw(port.lid()) < port.lid_count(); }

}  // namespace

Routes::Routes(std::span<const EndPort> end_ports, std::span<const PortInfoRecord> ports,
               std::span<const LinkRecord> links, std::span<const LinearForwardingRecord> tables)
    : end_ports_(end_ports), by_lid_(lid_space), switch_by_lid_(lid_space, none) {
  for (const EndPort& port : end_ports) {
    by_lid_[raw(port.lid())] = &port;
    if (!port.is_switch()) continue;
    switch_by_lid_[raw(port.lid())] = static_cast<int>(switches_.size());
    std::vector<Exit> exits(port.node[NodeRecord::num_ports] + 1U);
    exits[0].arrival = &port;
    switches_.push_back({&port, std::move(exits), {}});
  }
  for (const PortInfoRecord& port : ports) {
    const int at = switch_by_lid_[raw(port[PortInfoRecord::lid])];
    const uint8_t number = port[PortInfoRecord::port_num];
    // A base port 0 takes packets whatever state it reports.
    if (at != none && number != 0 && number < switches_[at].exits.size() &&
        port[PortInfoRecord::port_state] == PortState::down) {
      switches_[at].exits[number].end = RouteEnd::dead_port;
    }
  }
  for (const LinkRecord& link : links) add_link(link);
  for (Switch& each : switches_) each.sources.push_back(each.port0);

  for (const LinearForwardingRecord& block : tables) {
    const int at = switch_by_lid_[raw(block[LinearForwardingRecord::lid])];
    const size_t number = block[LinearForwardingRecord::block_num];
    if (at == none || number >= unicast_blocks) continue;
    blocks_.resize(std::max(blocks_.size(), (number + 1) * switches_.size()));
    blocks_[number * switches_.size() + at] =
        &block.bytes[LinearForwardingRecord::ports.offset / 8];
  }
}

void Routes::add_link(const LinkRecord& link) {
  const Hop near{link[LinkRecord::from_lid], link[LinkRecord::from_port]};
  Exit exit{.far = {link[LinkRecord::to_lid], link[LinkRecord::to_port]}};
  exit.next_switch = switch_by_lid_[raw(exit.far.lid)];
  if (exit.next_switch == none) exit.arrival = by_lid_[raw(exit.far.lid)];

  if (const int at = switch_by_lid_[raw(near.lid)]; at != none) {
    if (near.port > 0 && near.port < switches_[at].exits.size()) {
      switches_[at].exits[near.port] = exit;
    }
  } else if (const EndPort* host = by_lid_[raw(near.lid)]) {
    host_exits_[near.lid] = exit;
    if (exit.next_switch != none) switches_[exit.next_switch].sources.push_back(host);
  }
}

void Routes::mark_unread(Lid switch_lid) {
  if (const int at = switch_by_lid_[raw(switch_lid)]; at != none) switches_[at].unread = true;
}

uint8_t Routes::entry(int at, Lid destination) const {
  const size_t lid = static_cast<size_t>(destination);
  const size_t index = lid / lids_per_block * switches_.size() + at;
  const uint8_t* block = index < blocks_.size() ? blocks_[index] : nullptr;
  return block ? block[lid % lids_per_block] : no_route;
}

const Routes::Exit& Routes::exit_of(int at, uint8_t port) const {
  static const Exit absent_entry{.end = RouteEnd::no_entry};
  static const Exit absent_port{.end = RouteEnd::dead_port};
  static const Exit unseen;
  if (switches_[at].unread) return unseen;
  if (port == no_route) return absent_entry;
  const std::vector<Exit>& exits = switches_[at].exits;
  return port < exits.size() ? exits[port] : absent_port;
}

RouteEnd Routes::end_at(const Exit& exit, Lid destination) {
  if (!exit.arrival) return exit.end;
  return holds(*exit.arrival, destination) ? RouteEnd::arrived : RouteEnd::wrong_port;
}

bool Routes::forwarded(Lid lid) const {
  for (size_t at = 0; at < switches_.size(); ++at) {
    if (entry(static_cast<int>(at), lid) != no_route) return true;
  }
  return false;
}

Route Routes::walk(const EndPort& source, Lid destination) const {
  Route route;
  if (holds(source, destination)) return route;

  int at = switch_by_lid_[raw(source.lid())];
  if (at == none) {
    const auto cable = host_exits_.find(source.lid());
    if (cable == host_exits_.end()) return {RouteEnd::unseen};
    route.ports = {{source.lid(), source.number()}, cable->second.far};
    route.end = end_at(cable->second, destination);
    at = cable->second.next_switch;
  }
  for (size_t crossed = 0; at != none; ++crossed) {
    if (crossed == switches_.size()) return {RouteEnd::loop};
    const uint8_t port = entry(at, destination);
    const Exit& exit = exit_of(at, port);
    if (exit.far.lid != Lid{}) {
      route.ports.push_back({switches_[at].port0->lid(), port});
      route.ports.push_back(exit.far);
    }
    route.end = end_at(exit, destination);
    at = exit.next_switch;
  }
  return route;
}

// Routes to one LID form a forest over the switches, so each switch is resolved once for each LID.
class Routes::Surveyor {
 public:
  Surveyor(const Routes& routes, const PairFilter& matters)
      : routes_(routes), matters_(matters), fates_(routes.switches_.size()) {}

  void visit(const EndPort& port, Lid lid) {
    ++round_;
    std::map<Cause, RouteFault> found;
    const int count = static_cast<int>(fates_.size());
    for (int at = 0; at < count; ++at) {
      const Fate& fate = resolve(at, lid);
      if (fate.end == RouteEnd::unseen) continue;
      ++survey_.followed;
      if (fate.end == RouteEnd::arrived) continue;

      const Hop where{routes_.switches_[fate.at].port0->lid(), routes_.entry(fate.at, lid)};
      if (found.contains({fate.end, where})) continue;
      if (const EndPort* source = source_that_matters(at, port)) {
        found.insert({{fate.end, where}, {fate.end, where, false, 1, source, &port, lid}});
      }
    }
    if (!found.empty()) merge(found);
  }

  RouteSurvey result() && { return std::move(survey_); }

 private:
  using Cause = std::pair<RouteEnd, Hop>;
  struct Fate {
    unsigned round = 0;  // It is known only if this is the present round.
    bool on_trail = false;
    RouteEnd end = RouteEnd::arrived;
    int at = none;
  };

  int next_of(int at, Lid lid) const {
    return routes_.exit_of(at, routes_.entry(at, lid)).next_switch;
  }

  int lowest_in_loop(int start, Lid lid) const {
    int lowest = start;
    for (int at = next_of(start, lid); at != start; at = next_of(at, lid)) {
      lowest = std::min(lowest, at);
    }
    return lowest;
  }

  const Fate& resolve(int start, Lid lid) {
    Fate* const fates = fates_.data();
    if (fates[start].round == round_) return fates[start];

    Fate fate{round_};
    trail_.clear();
    for (int at = start;;) {
      fates[at] = {round_, true};
      trail_.push_back(at);
      const Exit& exit = routes_.exit_of(at, routes_.entry(at, lid));
      if (exit.next_switch == none) {
        fate = {round_, false, end_at(exit, lid), at};
        break;
      }
      at = exit.next_switch;
      if (fates[at].round != round_) continue;
      fate = fates[at].on_trail ? Fate{round_, false, RouteEnd::loop, lowest_in_loop(at, lid)}
                                : fates[at];
      break;
    }
    for (const int at : trail_) fates[at] = fate;
    return fates[start];
  }

  const EndPort* source_that_matters(int at, const EndPort& destination) const {
    for (const EndPort* source : routes_.switches_[at].sources) {
      if (source != &destination && matters_(*source, destination)) return source;
    }
    return nullptr;
  }

  void merge(const std::map<Cause, RouteFault>& found) {
    if (found.size() > 2 && found.size() * 4 > fates_.size()) {
      RouteFault fault = found.begin()->second;
      fault.everywhere = true;
      return add({fault.end, {fault.destination->lid(), 0}}, fault, by_destination_);
    }
    for (const auto& [cause, fault] : found) add(cause, fault, by_switch_);
  }

  void add(const Cause& cause, const RouteFault& fault, std::map<Cause, size_t>& places) {
    const auto [place, added] = places.try_emplace(cause, survey_.faults.size());
    if (added) {
      survey_.faults.push_back(fault);
    } else {
      ++survey_.faults[place->second].destinations;
    }
  }

  const Routes& routes_;
  const PairFilter& matters_;
  std::vector<Fate> fates_;
  std::vector<int> trail_;
  unsigned round_ = 0;
  RouteSurvey survey_;
  std::map<Cause, size_t> by_switch_;
  std::map<Cause, size_t> by_destination_;
};

RouteSurvey Routes::survey(const PairFilter& matters) const {
  Surveyor surveyor(*this, matters);
  for (const EndPort& port : end_ports_) {
    if (port.lid() == Lid{}) continue;
    for (unsigned offset = 0; offset < port.lid_count(); ++offset) {
      surveyor.visit(port, port.lid() + offset);
    }
  }
  return std::move(surveyor).result();
}

}  // namespace ibconform
