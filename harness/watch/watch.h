// Follows the SA through an upgrade or a failover, gently, and says what that cost.
#pragma once

#include "harness/fabric/name_map.h"
#include "harness/results/report.h"
#include "harness/sa/client.h"
#include "harness/watch/timeline.h"

namespace ibconform {

struct WatchPlan {
  std::optional<double> seconds;  // Without it, until an interrupt.
  std::optional<double> max_outage;
  NameMap names;
  std::function<PortState(const LocalPort&)> state_of;
  // Asked while the key is refused. It gives one only if that may have been mended.
  std::function<std::optional<uint64_t>()> mended_key;
  std::function<void(const Timeline&, const TimelineEvent&)> on_event;
  // Every few seconds, and soon after each event, with the timeline so far.
  std::function<void(const Timeline&)> on_progress;
};

// Of the facts it fills in those that the fabric gives. Throws KeyProblem if the key never works.
Report watch_fabric(std::unique_ptr<MadPort> port, const ClientOptions& options,
                    const WatchPlan& plan);

}  // namespace ibconform
