// The figures of a routing as an inventory keeps them.
#pragma once

namespace ibconform::routing {

// Coarse, so that routes that are only dealt out anew give the same values.
struct Summary {
  unsigned hosts = 0;
  unsigned links = 0;
  unsigned most_hops = 0;
  unsigned mean_hops_tenths = 0;
  unsigned links_in_use_percent = 0;  // In steps of 5.
  unsigned overload_percent = 0;      // 100, 150, 200, 300, 400, 600 and so on.
  unsigned bandwidth_percent = 0;     // Under random pairings, in steps of 10.

  bool operator==(const Summary&) const = default;
};

}  // namespace ibconform::routing
