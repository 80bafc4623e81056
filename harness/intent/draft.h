// The intent that a fabric meets, as a file to be edited.
#pragma once

#include "harness/inventory/reach/reach.h"

namespace ibconform::intent {

// Each rule is judged before it is written. One that does not hold is written as a comment.
std::string draft_of(const Inventory& fabric, const NameMap& node_names,
                     const PartitionNames& partition_names);

// Whether the text is a draft, just as it was written. Its last line has a checksum of the rest.
bool is_untouched_draft(std::string_view text);

}  // namespace ibconform::intent
