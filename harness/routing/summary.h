// The figures of a routing as an inventory keeps them.
#pragma once

#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "harness/wire/types.h"

namespace ibconform::routing {

// Of the routes between hosts.
enum class CreditLoop : uint8_t {
  unknown,
  none,
  avoided_by_lanes,  // So the routing engine, and not the site, chooses the SLs of paths.
  present,
};
inline constexpr std::array credit_loop_names = {"unknown", "none", "avoided_by_lanes", "present"};

// Coarse, so that routes that are only dealt out anew give the same values.
struct Summary {
  unsigned hosts = 0;
  unsigned links = 0;
  unsigned most_hops = 0;
  unsigned mean_hops_tenths = 0;
  unsigned links_in_use_percent = 0;  // In steps of 5.
  unsigned overload_percent = 0;      // 100, 150, 200, 300, 400, 600 and so on.
  unsigned bandwidth_percent = 0;     // Under random pairings, in steps of 10.
  CreditLoop credit_loop = CreditLoop::unknown;
  // For each place where routes break, the port GUIDs of a source and a destination that it parts.
  std::optional<std::vector<std::pair<Guid, Guid>>> broken;

  bool operator==(const Summary&) const = default;
};

}  // namespace ibconform::routing
