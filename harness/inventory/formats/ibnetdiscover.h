// The topology files that ibnetdiscover prints, and those written for ibsim in the same form.
#pragma once

#include <unordered_set>

#include "harness/base/files.h"
#include "harness/inventory/inventory.h"

namespace ibconform {

enum class ScanForm { none, topology, port_list };
ScanForm form_of_scan(const TextFile& file);

// Throws a UsageError that names the line.
Inventory parse_ibnetdiscover(const TextFile& file);

// Makes up locally administered GUIDs.
struct GuidPool {
  std::unordered_set<Guid> taken;
  uint64_t last = 0x0200000000100000;

  Guid take() {
    while (taken.contains(Guid{++last})) continue;
    return Guid{last};
  }
};

}  // namespace ibconform
