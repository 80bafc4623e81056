// One port's P_Key table, and how two of them differ.
#pragma once

#include <string>
#include <vector>

#include "harness/wire/records.h"

namespace ibconform {

using PKeyTable = std::vector<PKey>;  // By index.

// Leaves no zeros at the table's end.
void add_pkey_block(PKeyTable& table, const PKeyTableRecord& block);

// "[0] 0x7fff limited, [1] 0x8010 full".
std::string pkey_table_text(const PKeyTable& table);
struct MembershipStep {
  enum Kind { left, made_limited, made_full, joined } kind;
  uint16_t partition;
};
std::vector<MembershipStep> membership_steps(const PKeyTable& before, const PKeyTable& after);
// "Left partition 0x0010, joined partition 0x0020 as a full member". Empty if only indexes differ.
std::string membership_change(const PKeyTable& before, const PKeyTable& after);
// The gravest of changes, since the port's connections in that partition break.
bool has_left_a_partition(const PKeyTable& before, const PKeyTable& after);

// A port that runs an SM, on the two sides of a failover.
struct SmPortKeys {
  PKeyTable as_master;
  PKeyTable as_standby;
};

// Whether SELF in one and the same partition file explains the difference. It makes the master a
// full member of the default partition. In another, the `other` SM's port must have done likewise.
bool self_explains(const SmPortKeys& port, const SmPortKeys& other);

}  // namespace ibconform
