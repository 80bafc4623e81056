#include "harness/routing/graph.h"

#include <algorithm>
#include <tuple>

#include "harness/base/text.h"

namespace ibconform::routing {
namespace {

constexpr size_t lid_space = 0x10000;
constexpr size_t unicast_lids = raw(first_multicast_lid);
constexpr uint8_t max_lmc = 7;
constexpr int max_planes = 8;

bool is_next_plane(const End& last, const End& end) {
  return !end.is_switch() && end.port > last.port &&
         std::tie(last.role, last.guid, last.node_guid, last.lid) ==
             std::tie(end.role, end.guid, end.node_guid, end.lid);
}

}  // namespace

Role role_of(NodeType type, bool is_aggregation_node) {
  if (type == NodeType::switch_node) return Role::switch_port;
  if (type == NodeType::router) return Role::router;
  return is_aggregation_node ? Role::aggregation_node : Role::host;
}

std::string to_text(Role role) {
  return std::array{"switch", "host", "router", "aggregation node"}[raw(role)];
}

Graph::Graph(Parts parts)
    : holders_(lid_space, none), rows_(lid_space), trees_(std::move(parts.trees)) {
  add_ends(std::move(parts.ends));
  add_cables(std::move(parts.cables));
  add_tables(parts.tables);
  for (const PortId hop : parts.down) {
    if (const int port = find(hop); port != none) ports_[port].down = true;
  }
  for (auto& [mlid, tree] : trees_) std::ranges::sort(tree.exits);
  list_hosts_and_neighbours();
  if (plane_count_ > 1) place_switches_in_planes();
}

void Graph::list_hosts_and_neighbours() {
  hosts_.assign(switch_count_, {});
  neighbours_.assign(switch_count_, {});
  for (int at = 0; at < switch_count_; ++at) {
    for (const Port& port : ports_of(at)) {
      if (port.to != none && ends_[port.to].is_host()) hosts_[at].push_back(port.to);
      if (port.trunk) neighbours_[at].push_back(port.to);
    }
  }
}

void Graph::add_ends(std::vector<End> ends) {
  std::ranges::sort(ends, {}, [](const End& end) {
    return std::tuple(!end.is_switch(), end.guid, end.port, end.lid);
  });
  for (End& end : ends) {
    if (end.lid == Lid{} || end.lid >= first_multicast_lid) continue;
    const int index = static_cast<int>(ends_.size());
    int& holder = holders_[raw(end.lid)];
    if (holder == none) {
      holder = index;
    } else if (is_next_plane(ends_.back(), end) && index - holder < max_planes) {
      plane_count_ = std::max(plane_count_, index - holder + 1);
    } else {
      continue;
    }
    end.lmc = std::min(end.lmc, max_lmc);
    end.name = printable(end.name);
    first_ports_.push_back(static_cast<int>(ports_.size()));
    if (end.is_switch()) {
      ++switch_count_;
      end.port = std::min<uint8_t>(end.port, no_route - 1);
      ports_.push_back({.at = {end.lid, 0}, .owner = index, .to = index});
      for (unsigned number = 1; number <= end.port; ++number) {
        ports_.push_back({.at = {end.lid, static_cast<uint8_t>(number)}, .owner = index});
      }
    } else {
      ports_.push_back({.at = {end.lid, end.port}, .owner = index});
    }
    ends_.push_back(std::move(end));
  }
  first_ports_.push_back(static_cast<int>(ports_.size()));
  for (const End& end : ends_) {
    for (unsigned offset = 1; offset < end.lid_count(); ++offset) {
      int& holder = holders_[raw(end.lid + offset)];
      if (holder == none) holder = holder_of(end.lid);
    }
  }
}

void Graph::add_cables(std::vector<Cable> cables) {
  for (Cable& cable : cables) {
    if (find(cable.one) < find(cable.other)) std::swap(cable.one, cable.other);
  }
  std::ranges::sort(cables, std::greater(), [&](const Cable& cable) {
    return std::tuple(find(cable.one), find(cable.other), cable.gbps, cable.other);
  });
  const auto taken = [&](int port) {
    return port != none && (ports_[port].far.lid != Lid{} || ports_[port].to != none);
  };
  const auto plug = [&](int from, int to, PortId far, double gbps) {
    if (from == none) return;
    Port& port = ports_[from];
    port.far = far;
    port.gbps = static_cast<float>(gbps);
    fastest_ = std::max<double>(fastest_, port.gbps);
    if (to == none) return;
    port.peer = to;
    port.to = ports_[to].owner;
    port.trunk = port.owner < switch_count_ && port.to < switch_count_;
  };
  for (const Cable& cable : cables) {
    const int one = find(cable.one);
    const int other = find(cable.other);
    if (one == other || taken(one) || taken(other)) continue;
    plug(one, other, cable.other, cable.gbps);
    plug(other, one, cable.one, cable.gbps);
  }
}

void Graph::add_tables(const std::map<Lid, Bytes>& tables) {
  std::vector<ByteView> by_switch(switch_count_);
  has_table_.resize(switch_count_);
  for (int at = 0; at < switch_count_; ++at) {
    const auto table = tables.find(ends_[at].lid);
    if (table == tables.end()) continue;
    has_table_[at] = true;
    by_switch[at] = ByteView(table->second).first(std::min(table->second.size(), unicast_lids));
    for (size_t lid = 0; lid < by_switch[at].size(); ++lid) {
      rows_[lid] |= by_switch[at][lid] != no_route;
    }
  }
  uint16_t last_row = 0;
  for (uint16_t& row : rows_) {
    if (row != 0) row = ++last_row;
  }
  const size_t width = switch_count_;
  entries_.assign((last_row + size_t{1}) * width, no_route);
  // A few rows at a time, so that they stay in the cache while each switch fills in its column.
  constexpr size_t band = 32;
  for (size_t first = 0; first < unicast_lids; first += band) {
    for (size_t at = 0; at < width; ++at) {
      const ByteView table = by_switch[at];
      for (size_t lid = first; lid < std::min(first + band, table.size()); ++lid)
        entries_[rows_[lid] * width + at] = table[lid];
    }
  }
}

int Graph::find(PortId hop) const {
  const int end = holder_of(hop.lid);
  if (end == none) return none;
  if (end < switch_count_) return exit(end, hop.port);
  if (plane_count_ == 1) return first_ports_[end];
  const std::span<const End> planes = planes_at(hop.lid);
  const auto plane = std::ranges::find(planes, hop.port, &End::port);
  return first_ports_[plane == planes.end() ? end : index_of(*plane)];
}

int Graph::entrance(int end) const {
  if (end < switch_count_) return first_ports_[end];
  const Port& port = ports_[first_ports_[end]];
  return port.to != none && port.to < switch_count_ ? port.peer : none;
}

int Graph::switch_of(int end) const {
  const int port = entrance(end);
  return port == none ? none : ports_[port].owner;
}

std::span<const Port> Graph::ports_of(int end) const {
  return std::span(ports_).subspan(first_ports_[end], first_ports_[end + 1] - first_ports_[end]);
}

ByteView Graph::entries(Lid lid) const {
  const size_t width = switch_count_;
  return ByteView(entries_).subspan(rows_[raw(lid)] * width, width);
}

std::vector<int> Graph::distances_from(std::vector<int> switches) const {
  std::vector<int> distances(switch_count_, none);
  for (const int at : switches) distances[at] = 0;
  for (size_t done = 0; done < switches.size(); ++done) {
    const int at = switches[done];
    for (const int next : neighbours_[at]) {
      if (distances[next] != none) continue;
      distances[next] = distances[at] + 1;
      switches.push_back(next);
    }
  }
  return distances;
}

}  // namespace ibconform::routing
