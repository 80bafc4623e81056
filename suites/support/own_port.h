// This port as the owner of what the write checks create.
#pragma once

#include "suites/support/record_tables.h"

namespace ibconform {

Gid own_gid();
// The valid entries of this port's P_Key table, one for each partition. Skips if there is none.
std::vector<PKey> own_pkeys();
bool is_own_partition(PKey key);
// A full-member key of a partition that this port is not in.
PKey foreign_pkey();

// The run's tag, then a number that this run has not used.
uint64_t fresh_id();

// Needs the key.
bool is_in_partition(const EndPort& port, PKey key);
// Sampled hosts, other than this one, that are in its first partition. Skips if there is none.
std::vector<const EndPort*> partners();

// A few partitions that other ports are in and this port is not; none without the key.
std::vector<PKey> others_partitions();

}  // namespace ibconform
