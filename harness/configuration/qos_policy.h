// Which QoS level OpenSM's policy file gives a path.
#pragma once

#include <set>

#include "harness/configuration/words.h"
#include "harness/wire/types.h"

namespace ibconform {

struct QosLevel {
  std::optional<uint8_t> sl, mtu_limit, rate_limit, lifetime;
  // Ranges. If there are any, a path exists only in one of these partitions.
  std::vector<std::pair<uint64_t, uint64_t>> partitions;

  bool admits(uint16_t partition) const;
};

// What a path query may name beside its ends.
struct QosRequest {
  std::optional<uint64_t> service_id, qos_class, partition;

  auto operator<=>(const QosRequest&) const = default;
};

// All that a policy may know an end port by.
struct PolicyPort {
  Guid guid{};
  std::set<std::string> types;  // "ca", "switch" or "router"; and "self" for the master's.
  std::string name;             // As in "node01 mlx5_0/P1".
  std::set<uint16_t> partitions;
  std::set<std::string> partition_names;
};

struct QosPolicy {
  using Ranges = std::vector<std::pair<uint64_t, uint64_t>>;
  // It holds a port that is within any of its lists.
  struct PortGroup {
    Ranges guids, partitions;
    std::set<std::string> types, names, partition_names;

    bool holds(const PolicyPort& port) const;
  };
  // It matches a path that is within each of its lists that is not empty.
  struct Rule {
    std::vector<size_t> sources, destinations;  // Places in `groups`.
    Ranges service_ids, qos_classes, partitions;
    QosLevel level;

    // Requests at both ends of each of its ranges, and just outside them.
    std::set<QosRequest> telling_requests() const;
  };

  std::vector<PortGroup> groups;
  std::vector<Rule> rules;  // The first that matches counts.
  QosLevel otherwise;
  std::vector<GuidMention> guids;
  // Why OpenSM refuses the file. It then has no policy, and this one is empty but for `guids`.
  std::optional<FileFlaw> flaw;

  // Whether the port is in one of these groups, or there are none.
  bool admits(const std::vector<size_t>& places, const PolicyPort& port) const;
  bool names_ports_by_partition() const;
  const QosLevel& level_for(const PolicyPort& source, const PolicyPort& destination,
                            const QosRequest& request) const;
  std::set<QosRequest> telling_requests() const;
};

QosPolicy parse_qos_policy(const TextFile& file);

}  // namespace ibconform
