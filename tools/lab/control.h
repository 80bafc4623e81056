// Changing the lab from inside it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ibconform::lab {

bool inside_lab();

struct SpareHost {
  std::string name;  // For "unplug" and "plug".
  uint64_t port_guid;
};

// A host that checks may unplug; nothing outside a lab, or in one that has none.
std::optional<SpareHost> spare_host();

// Performs an action of `ibconform lab-control`, as in {"unplug", name}, and returns what it has
// to say. With `wait`, that is once the SM has taken the change in. Files are passed by content.
// Throws UsageError or CouldNotTest.
std::string control(const std::vector<std::string>& words, bool wait = true);

}  // namespace ibconform::lab
