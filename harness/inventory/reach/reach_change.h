// What a change of P_Key tables does to who can reach whom.
#pragma once

#include "harness/inventory/reach/reach.h"

namespace ibconform {

// Pairs of hosts that could not talk in any partition and now can, or the reverse.
struct ReachChange {
  bool is_gain = false;
  PKey key{};  // That `from` have gained or lost.
  // Safe to print. `to` is empty if it is among `from` themselves.
  std::vector<std::string> from;
  std::vector<std::string> to;
  bool is_every_pair = true;  // Otherwise some of the pairs talk in another partition.
  std::string sentence;
};

struct HostKeys {
  const RecordedHost* host = nullptr;
  Memberships before;
  Memberships after;
};

// The gains, and then the losses. Of each, those of more hosts come first.
std::vector<ReachChange> reach_changes(const HostIndex& index, std::span<const HostKeys> hosts,
                                       const PartitionNames& names);

}  // namespace ibconform
