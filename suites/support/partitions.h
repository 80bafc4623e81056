// What the checks on the health of every partition share.
#pragma once

#include "harness/fabric/partitions.h"
#include "harness/runner/check.h"

namespace ibconform {

// Skips the case without the key.
const std::vector<LivePartition>& every_partition();
// The groups that the SA lists to this port. From a record they have no MLID.
std::vector<McMemberRecord> listed_groups();
// Those of this port's partitions and, with the key, of the others. It notes what it cannot see.
std::vector<McMemberRecord> broadcast_groups();

inline PKey full_key(const LivePartition& partition) {
  return as_full_member(PKey{partition.number});
}
// Without the bit for full membership, as in a partition file.
inline std::string partition_text(PKey key) { return to_text(PKey{partition_of(key)}); }
inline Subject partition_named(PKey key) { return Subject::partition(key); }
// The visible hosts that hold either key of it. Without the SA key, only this one is known to.
std::vector<const EndPort*> hosts_in(PKey key);
// Whether this port, or the one that made the record, holds this very key.
bool holds_key(PKey key);
// Whether no member of it can be hidden from this port.
bool sees_all_of(PKey key);

// "a, b, c and 4 more".
std::string first_few(const std::vector<Subject>& all);

}  // namespace ibconform
