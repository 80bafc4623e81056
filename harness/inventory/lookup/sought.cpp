#include "harness/inventory/lookup/sought.h"

#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/inventory/planes.h"

namespace ibconform {
namespace {

Sought sought_hosts(Sought::Kind kind, FoundHosts found) {
  Sought sought{.kind = kind, .hosts = std::move(found)};
  for (const RecordedHost* host : sought.hosts.hosts) {
    for (const HostAdapter& adapter : host->adapters) sought.nodes.push_back({adapter.node->guid});
  }
  return sought;
}

// "node[1]" is also how ibnetdiscover writes a port, so a name is tried as a node's first.
Sought seek_list(const HostIndex& hosts, const std::string& list, const Naming& naming) {
  FoundHosts found = hosts.find(list);
  if (!found.hosts.empty() || naming.is_partial)
    return sought_hosts(Sought::Kind::job, std::move(found));
  const std::string near = found.unknown.empty() ? "" : hosts.nearest(found.unknown[0]);
  throw UnknownName(fmt::format("{} has no host that matches '{}'{}", naming.place, printable(list),
                                near.empty() ? "" : "\nThe nearest name is " + near + '.'));
}

Sought seek_one(const Inventory& fabric, const HostIndex& hosts, const std::string& name,
                const Naming& naming) {
  std::vector<Named> nodes;
  try {
    nodes = find_nodes(fabric, name, {naming.place, naming.names, naming.by_lid});
  } catch (const UnknownName&) {
    if (name.find_first_of("[*?,") != name.npos) {
      Sought listed = seek_list(hosts, name, naming);
      if (!listed.nodes.empty()) return listed;
    }
  }
  const RecordedHost* host = nodes.size() > 1 ? hosts.with_guid(nodes[0].node) : nullptr;
  if (host && std::ranges::all_of(
                  nodes, [&](const Named& each) { return hosts.with_guid(each.node) == host; }))
    return sought_hosts(Sought::Kind::host, {{host}, {}});
  const auto is_in_the_box = [&](const Named& each) {
    return are_in_one_box(*fabric.node(nodes[0].node), *fabric.node(each.node));
  };
  if (nodes.size() > 1 && std::ranges::all_of(nodes, is_in_the_box) && has_planes(fabric))
    return {Sought::Kind::node, std::move(nodes)};
  return {Sought::Kind::node, {find_node(fabric, name, naming)}};
}

}  // namespace

Sought seek(const Inventory& fabric, const HostIndex& hosts, const std::vector<std::string>& names,
            const Naming& naming) {
  std::vector<Sought> parts;
  for (const std::string& name : names) parts.push_back(seek_one(fabric, hosts, name, naming));
  if (parts.size() == 1) return parts[0];
  if (parts.size() == 2 && std::ranges::count(parts, Sought::Kind::node, &Sought::kind) == 2)
    return {Sought::Kind::pair, {parts[0].nodes[0], parts[1].nodes[0]}};
  std::set<const RecordedHost*> all;
  std::vector<std::string> unknown;
  for (size_t index = 0; index < parts.size(); ++index) {
    for (const Named& named : parts[index].nodes) all.insert(hosts.with_guid(named.node));
    if (all.contains(nullptr)) {
      throw UsageError(fmt::format(
          "'{}' is no host. For a route to it, name one adapter of the host, as in 'node01 mlx5_0'",
          printable(names[index])));
    }
    unknown.insert(unknown.end(), parts[index].hosts.unknown.begin(),
                   parts[index].hosts.unknown.end());
  }
  return sought_hosts(Sought::Kind::job, {{all.begin(), all.end()}, std::move(unknown)});
}

}  // namespace ibconform
