// The blocks and entries of OpenSM's QoS policy file. Its layout is free: only keywords part them.
#pragma once

#include "harness/configuration/words.h"

namespace ibconform {

struct PolicyEntry {
  size_t line;
  std::string keyword;  // In lower case, without blanks or colon: "port-guid", or "any,pkey".
  std::vector<std::string> values;  // What lies between the commas, without blanks or quotes.
};

// A port-group, a qos-level, a qos-match-rule, or all of qos-ulps.
struct PolicyBlock {
  size_t line;
  std::string kind;
  std::vector<PolicyEntry> entries;
};

// Leaves out qos-setup, as OpenSM does nothing with it. Throws FileFlaw.
std::vector<PolicyBlock> policy_blocks_in(std::string_view content);

}  // namespace ibconform
