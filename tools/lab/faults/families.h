// The families of mutants. Each adds its own to the list.
#pragma once

#include "tools/lab/faults/fault.h"

namespace ibconform::faults {

using Faults = std::vector<Fault>;

void add_generated_faults(Faults& faults);
void add_selector_faults(Faults& faults);
void add_topology_faults(Faults& faults);
void add_path_faults(Faults& faults);
void add_multicast_faults(Faults& faults);
void add_registration_faults(Faults& faults);
void add_fabric_faults(Faults& faults);

// Shared by several families.

// "<suffix>.<status>": that refusal is given another status.
void add_changed_refusals(const Topic& topic, const std::string& suffix, const Test& applies,
                          const std::vector<Status>& statuses);
// The reply holds one more record, which `make_foreign` turns into one that should be hidden.
Effect leaking(RecordChange make_foreign);

bool creates_group(const Exchange& x);
bool joins_group(const Exchange& x);

// No lab has this partition.
constexpr PKey foreign_pkey{0xfbad};

}  // namespace ibconform::faults
