// The intent that a fabric meets, as a file to be edited.
#pragma once

#include "harness/inventory/reach/reach.h"

namespace ibconform::intent {

// Each rule is judged before it is written. One that does not hold is written as a comment.
std::string draft_of(const Inventory& fabric, const NameMap& node_names,
                     const PartitionNames& partition_names);

}  // namespace ibconform::intent
