// Routing before and after: by a coarse summary, or route by route.
#pragma once

#include "harness/routing/figures.h"
#include "harness/routing/summary.h"

namespace ibconform::routing {

// Nothing if no route between two hosts could be followed.
std::optional<Summary> summarise(const Figures& figures);

// What has been added, removed, moved or given another speed since the record.
struct Recabling {
  size_t trunks = 0;  // Cables between switches.
  size_t hosts = 0;
};

struct Regression {
  std::string figure, before, after;  // For people: "links in use", "100%", "75%".
  bool explained = false;             // By the recabling.
};

// The figures that are clearly worse than the record.
std::vector<Regression> regressions(const Summary& record, const Summary& now, Recabling recabling);

// Only ports and switches that both graphs have are counted, and they are matched by GUID.
struct Movement {
  size_t routes = 0;  // From a host to one LID of another, where neither graph leaves it unseen.
  size_t routes_moved = 0;
  size_t entries = 0;  // Of one switch for one LID of any port.
  size_t entries_changed = 0;
};

Movement moved_routes(const Graph& before, const Graph& after);

// Parts of line rate under random pairings. The mean hides one starved leaf, so it also has the
// leaf whose hosts keep the least of what they had.
struct BandwidthLeft {
  double before = 1, after = 1;
  std::string leaf;  // Safe to print.
  double leaf_before = 1, leaf_after = 1;

  double kept() const { return std::min(after / before, 1.0); }
  double kept_at_leaf() const { return std::min(leaf_after / leaf_before, kept()); }
};

// Among the hosts that both have, paired in the same way, so that no difference comes by chance.
// Nothing unless both have a route between two of them.
std::optional<BandwidthLeft> bandwidth_left(const Graph& before, const Graph& after);

}  // namespace ibconform::routing
