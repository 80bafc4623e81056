#include "harness/trials/host_losses.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/inventory/lookup/node_names.h"

namespace ibconform {

HostLosses host_losses(const Inventory& fabric, const HostIndex& hosts, const NameMap& names,
                       const std::set<PortAddress>& had, const std::set<PortAddress>& lost) {
  const auto is_kept = [&](PortAddress port) { return had.contains(port) && !lost.contains(port); };
  const auto is_cabled = [&](PortAddress port) { return fabric.at(port).peer.has_value(); };
  HostLosses losses;
  std::set<const RecordedHost*> named;
  for (const PortAddress port : lost) {
    const RecordedNode& node = fabric.owner(port);
    if (node.is_switch() || node.is_aggregation_node()) continue;
    const RecordedHost* host = hosts.with_guid(port.node);
    const std::vector<PortAddress> ports = host ? host->ports() : std::vector{port};
    std::string name = shown_name(node, names);
    if (name.empty()) name = to_text(node.guid);
    if (node.port_count > 1) name += fmt::format(":{}", port.port);
    if (std::ranges::any_of(ports, is_kept)) {
      losses.rails_lost.push_back(name);
    } else if (std::ranges::count_if(ports, is_cabled) <= 1) {
      losses.cut_off.push_back(name);
    } else if (named.insert(host).second) {
      losses.cut_off.push_back(host->label());
    }
  }
  std::ranges::sort(losses.cut_off);
  std::ranges::sort(losses.rails_lost);
  return losses;
}

}  // namespace ibconform
