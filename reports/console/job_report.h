// What `show` prints for the hosts of a job: why it may be slow.
#pragma once

#include "harness/inventory/lookup/job_flows.h"
#include "reports/console/node_report.h"

namespace ibconform {

struct ShownJob {
  FoundHosts found;
  std::vector<JobRail> rails;
  std::vector<KeptApart> apart;
  const routing::Graph* graph = nullptr;
  std::string why_no_graph;
  JobFlows flows;
};

std::string job_text(const ShownFabric& fabric, const ShownJob& job);

}  // namespace ibconform
