#include "tools/lab/drills/cast.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "harness/base/text.h"

namespace ibconform::lab {
namespace {

constexpr size_t most_hosts_at_once = 200;

// "@host" and "@host1" are both the first. Nothing if `name` is another role.
template <class T>
std::optional<T> nth(std::string_view name, std::string_view role, const std::vector<T>& players,
                     std::string_view one, std::string_view several) {
  if (!name.starts_with(role)) return std::nullopt;
  const auto number = name == role ? 1 : parse_number(name.substr(role.size())).value_or(0);
  if (number == 0) return std::nullopt;
  if (number > players.size()) throw Unfit{count_of(number, one, several)};
  return players[number - 1];
}

bool is_limited_in_default(const RecordedPort& port) {
  return port.pkeys && std::ranges::count(*port.pkeys, default_pkey) == 0;
}

}  // namespace

Cast::Cast(const Blueprint& blueprint, bool with_standby)
    : fabric_(blueprint.fabric), sms_{blueprint.sm} {
  for (const Standby& standby : standbys_to_run(blueprint)) sms_.push_back(standby.port);
  pick_hosts();
  if (with_standby && sms_.size() == 1) {
    if (hosts_.empty()) throw Unfit{"a host for a standby SM"};
    sms_.push_back(hosts_.front());
    pick_hosts();
  }
  // With one host, a drill has more use for it than a witness would.
  if (hosts_.size() > 1) {
    witness_ = std::ranges::min(hosts_, {}, [&](PortAddress port) {
      return std::pair(switch_at(port) != switch_at(sms_[0]),
                       is_limited_in_default(fabric_.at(port)));
    });
    std::erase_if(hosts_, [&](PortAddress port) { return port.node == witness_->node; });
  }
  pick_trunks();
  pick_tiers();
}

std::optional<Guid> Cast::switch_at(PortAddress end) const {
  if (end.port == 0) return end.node;
  const auto peer = fabric_.at(end).peer;
  return peer && fabric_.owner(*peer).is_switch() ? std::optional(peer->node) : std::nullopt;
}

bool Cast::runs_sm(Guid node) const {
  return std::ranges::count(sms_, node, &PortAddress::node) > 0;
}

Cast::Distances Cast::distances_from(const std::vector<Guid>& switches) const {
  Distances distances;
  for (const Guid start : switches) distances[start] = 0;
  for (std::deque<Guid> open(switches.begin(), switches.end()); !open.empty(); open.pop_front()) {
    for (const RecordedPort& port : fabric_.node(open.front())->ports) {
      if (!port.peer || !fabric_.owner(*port.peer).is_switch()) continue;
      if (distances.emplace(port.peer->node, distances[open.front()] + 1).second) {
        open.push_back(port.peer->node);
      }
    }
  }
  return distances;
}

void Cast::pick_hosts() {
  // A leaf's first host, then its second, and so on; the master's leaf comes last each time.
  std::map<std::tuple<size_t, bool, Guid>, PortAddress> by_turn;
  std::map<Guid, size_t> turns;
  std::set<Guid> seen;
  std::vector<PortAddress> reached = end_ports_reached_from(fabric_, sms_[0]);
  std::ranges::sort(reached);
  for (const PortAddress port : reached) {
    const RecordedNode& node = fabric_.owner(port);
    if (node.type != NodeType::adapter || node.is_aggregation_node() || runs_sm(port.node) ||
        !seen.insert(port.node).second) {
      continue;
    }
    const Guid leaf = fabric_.at(port).peer->node;
    by_turn[{turns[leaf]++, leaf == switch_at(sms_[0]), leaf}] = port;
  }
  hosts_.clear();
  for (const auto& [turn, port] : by_turn) hosts_.push_back(port);
}

bool Cast::has_other_trunks(PortAddress trunk) const {
  return std::ranges::all_of(std::array{trunk, *fabric_.at(trunk).peer}, [&](PortAddress end) {
    return std::ranges::count_if(fabric_.owner(end).ports, [&](const RecordedPort& port) {
             return port.peer && fabric_.owner(*port.peer).is_switch();
           }) > 1;
  });
}

void Cast::pick_trunks() {
  for (const RecordedNode& node : fabric_.nodes) {
    for (const RecordedPort& port : node.ports) {
      const PortAddress end{node.guid, port.number};
      if (node.is_switch() && port.peer && end < *port.peer &&
          fabric_.owner(*port.peer).is_switch()) {
        trunks_.push_back(end);
      }
    }
  }
  prefer_trunks({});
}

void Cast::prefer_trunks(const std::set<PortAddress>& ends) {
  std::stable_partition(trunks_.begin(), trunks_.end(),
                        [&](PortAddress end) { return ends.contains(end); });
  std::stable_partition(trunks_.begin(), trunks_.end(),
                        [&](PortAddress end) { return has_other_trunks(end); });
}

void Cast::pick_tiers() {
  std::map<Guid, size_t> hosts_on;
  for (const RecordedNode& node : fabric_.nodes) {
    if (node.is_switch() || node.is_aggregation_node()) continue;
    for (const RecordedPort& port : node.ports) {
      if (const auto leaf = switch_at({node.guid, port.number})) ++hosts_on[*leaf];
    }
  }
  std::vector<Guid> leaves;
  for (const auto& [leaf, count] : hosts_on) leaves.push_back(leaf);
  // The fullest switch that no SM hangs from, so that there is something left to check.
  const auto merit = [&](Guid node) {
    const auto carries = [&](PortAddress sm) { return switch_at(sm) == node; };
    return std::tuple(!carries(sms_[0]), std::ranges::none_of(sms_, carries), hosts_on[node]);
  };
  std::map<unsigned, Guid> best;
  for (const auto& [node, tier] : distances_from(leaves)) {
    Guid& chosen = best.try_emplace(tier, node).first->second;
    if (merit(node) > merit(chosen)) chosen = node;
  }
  for (const auto& [tier, node] : best) tiers_.push_back(node);
}

std::vector<PortAddress> Cast::divide() const {
  const auto home = switch_at(sms_[0]);
  if (!home || trunks_.empty()) throw Unfit{"two switches"};
  const Distances from_home = distances_from({*home});
  auto away = sms_.size() > 1 ? switch_at(sms_[1]) : std::nullopt;
  if (!away || away == home) {
    away = std::ranges::max_element(from_home, {}, &Distances::value_type::second)->first;
  }
  const Distances from_away = distances_from({*away});
  const auto is_away = [&](Guid node) {
    return from_away.contains(node) && from_away.at(node) < from_home.at(node);
  };
  std::vector<PortAddress> between;
  for (const PortAddress end : trunks_) {
    if (is_away(end.node) != is_away(fabric_.at(end).peer->node)) between.push_back(end);
  }
  return between;
}

size_t Cast::sm(const std::string& name) const {
  if (name == "@master") return 0;
  if (name == "@standby") return 1;
  if (name.starts_with('@')) throw UsageError(name + " is no SM; there are @master and @standby");
  const auto found = std::ranges::find(sms_, find_named(fabric_, name).node, &PortAddress::node);
  if (found == sms_.end()) throw UsageError(fmt::format("no SM runs at '{}'", name));
  return found - sms_.begin();
}

std::vector<Guid> Cast::nodes(const std::string& name) const {
  if (!name.starts_with('@')) return {find_named(fabric_, name).node};
  if (name == "@master" || name == "@standby") return {sms_.at(sm(name)).node};
  if (name == "@hosts") {
    if (hosts_.size() < 2) throw Unfit{"two hosts to spare"};
    std::vector<Guid> many(std::clamp<size_t>(hosts_.size() / 2, 2, most_hosts_at_once));
    for (size_t index = 0; index < many.size(); ++index) many[index] = hosts_[index].node;
    return many;
  }
  if (const auto host = nth(name, "@host", hosts_, "host to spare", "hosts to spare")) {
    return {host->node};
  }
  if (const auto node = nth(name, "@tier", tiers_, "switch", "tiers of switches")) return {*node};
  throw UsageError(name +
                   " is no node; there are @host, @hosts, @switch, @tier, @master, @standby");
}

PortAddress Cast::cable(const std::string& name) const {
  if (!name.starts_with('@')) return find_cabled(fabric_, name);
  if (name == "@master" || name == "@standby") {
    const PortAddress port = sms_.at(sm(name));
    if (port.port == 0) throw Unfit{"an SM that runs on a host"};
    return port;
  }
  if (const auto host = nth(name, "@host", hosts_, "host to spare", "hosts to spare")) return *host;
  if (const auto trunk =
          nth(name, "@trunk", trunks_, "cable between switches", "cables between switches")) {
    return *trunk;
  }
  throw UsageError(name + " is no cable; there are @trunk, @host, @master and @standby");
}

}  // namespace ibconform::lab
