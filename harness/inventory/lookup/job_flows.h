// The links that a job's traffic takes, when each rail carries traffic only to the same rail.
#pragma once

#include "harness/inventory/lookup/job.h"
#include "harness/routing/walk.h"

namespace ibconform {

struct JobFlows {
  struct Flow {
    const JobPort* from;
    const JobPort* to;
    std::vector<int> links;  // Between switches, by index of Graph::ports().
  };
  struct Bottleneck {
    int link;
    double gbps;                // That its flows would send.
    std::vector<size_t> flows;  // By index of `ring`.
  };

  // Each host sends to the next, as in a ring collective.
  std::vector<Flow> ring;
  std::vector<Bottleneck>
      bottlenecks;  // Where flows meet, or a link is too slow for one. Worst first.

  // Each host sends to all the others, at its line rate in all.
  int busiest = routing::none;
  double busiest_gbps = 0;
  size_t broken = 0;  // Ordered pairs of ports.
  size_t unseen = 0;
  std::optional<Flow> first_broken;
};

// Follows the routes to the first LID of each port. The result points into `rails`.
JobFlows flows_of_job(const Inventory& fabric, const routing::Graph& graph,
                      const std::vector<JobRail>& rails);

}  // namespace ibconform
