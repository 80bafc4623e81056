// Which QoS level OpenSM's policy file gives a path, by the rules of its manual.
#pragma once

#include "harness/configuration/words.h"
#include "harness/wire/types.h"

namespace ibconform {

struct QosLevel {
  std::optional<uint8_t> sl, mtu_limit, rate_limit, lifetime;
};

// What a path query may name beside its ends.
struct QosRequest {
  std::optional<uint64_t> service_id, qos_class, partition;

  auto operator<=>(const QosRequest&) const = default;
};

struct QosPolicy {
  using Ranges = std::vector<std::pair<uint64_t, uint64_t>>;
  // It matches a path that is within each of its lists that is not empty.
  struct Rule {
    Ranges sources, destinations, service_ids, qos_classes, partitions;
    QosLevel level;
  };

  std::vector<Rule> rules;  // The first that matches counts.
  QosLevel otherwise;
  std::vector<GuidMention> guids;
  // Not if it names ports other than by GUID, or has a level that limits partitions.
  bool is_modelled = true;

  const QosLevel& level_for(Guid source, Guid destination, const QosRequest& request) const;
  // Requests at both ends of each rule's ranges, and just outside them.
  std::vector<QosRequest> telling_requests() const;
};

QosPolicy parse_qos_policy(const TextFile& file);

}  // namespace ibconform
