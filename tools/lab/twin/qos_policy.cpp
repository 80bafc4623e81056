// Writes a QoS policy from an inventory: a level and a rule for each path between members.
#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "harness/wire/link.h"
#include "tools/lab/twin/twin.h"

namespace ibconform::lab {
namespace {

// What the links between two ports let through, even on the worst of routes.
class Links {
 public:
  explicit Links(const Inventory& recorded) {
    for (const RecordedNode& node : recorded.nodes) {
      for (const RecordedPort& port : node.ports) {
        if (!port.peer) continue;
        const RecordedPort& peer = recorded.at(*port.peer);
        if (!node.is_switch()) ends_[port.guid] = least_of(of(port), of(peer));
        if (node.is_switch() && recorded.owner(*port.peer).is_switch())
          trunks_ = least_of(trunks_, of(port));
      }
    }
  }

  bool has(Guid port) const { return ends_.contains(port); }
  PathParameters least(Guid from, Guid to) const {
    return least_of(trunks_, least_of(ends_.at(from), ends_.at(to)));
  }

 private:
  static PathParameters of(const RecordedPort& port) {
    return {.mtu = port.mtu, .rate = rate_of(port.width, port.speed).value_or(Rate{})};
  }
  static PathParameters least_of(const PathParameters& a, const PathParameters& b) {
    return {.mtu = std::min(a.mtu, b.mtu), .rate = std::min(a.rate, b.rate)};
  }

  std::unordered_map<Guid, PathParameters> ends_;
  PathParameters trunks_{.mtu = Mtu::bytes_4096, .rate = all_rates().back()};
};

// The lines of a level that bring a path down from what its links allow.
std::string limits_of(const PathParameters& path, const PathParameters& links,
                      uint8_t subnet_timeout) {
  std::string lines;
  if (path.mtu < links.mtu) lines += fmt::format("mtu-limit: {}\n", raw(path.mtu));
  if (path.rate < links.rate) lines += fmt::format("rate-limit: {}\n", raw(path.rate));
  if (path.lifetime != subnet_timeout) lines += fmt::format("packet-life: {}\n", path.lifetime);
  return lines;
}

// The recording port's paths name no partition, so they get the default level.
uint8_t default_sl(const Inventory& recorded) {
  for (const RecordedNode& node : recorded.nodes) {
    for (const RecordedPort& port : node.ports) {
      if (port.path) return port.path->sl;
    }
  }
  return 0;
}

}  // namespace

std::string qos_policy_of(const Inventory& recorded, uint8_t subnet_timeout) {
  if (!recorded.partitions) return "";
  const Links links(recorded);
  std::map<uint16_t, uint8_t> sls = partition_sls(recorded);
  std::string groups, levels, rules;
  size_t count = 0;
  bool needed = false;
  // OpenSM wants an SL in every level, which overrules the partition's. So each path gets a level.
  for (const RecordedPartition& partition : *recorded.partitions) {
    for (const auto& [from, to, path] : partition.paths) {
      if (!path || !links.has(from) || !links.has(to)) continue;
      const std::string limits = limits_of(*path, links.least(from, to), subnet_timeout);
      needed |= !limits.empty() || (recorded.has_path_sls && path->sl != sls[partition.number]);
      groups += fmt::format(
          "port-group\nname: from{0}\nport-guid: {1}\nend-port-group\n"
          "port-group\nname: to{0}\nport-guid: {2}\nend-port-group\n",
          ++count, to_text(from), to_text(to));
      levels += fmt::format("qos-level\nname: path{}\nsl: {}\n{}end-qos-level\n", count, path->sl,
                            limits);
      rules += fmt::format(
          "qos-match-rule\nsource: from{0}\ndestination: to{0}\npkey: {1:#06x}\n"
          "qos-level-name: path{0}\nend-qos-match-rule\n",
          count, partition.number);
    }
  }
  if (!needed) return "";
  return fmt::format(
      "port-groups\n{}end-port-groups\n"
      "qos-levels\nqos-level\nname: DEFAULT\nsl: {}\nend-qos-level\n{}end-qos-levels\n"
      "qos-match-rules\n{}end-qos-match-rules\n",
      groups, default_sl(recorded), levels, rules);
}

}  // namespace ibconform::lab
