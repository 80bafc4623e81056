#include "harness/inventory/capture/routing_summary.h"

#include "harness/base/interrupt.h"
#include "harness/base/text.h"
#include "harness/fabric/live_routes.h"
#include "harness/routing/comparison.h"

namespace ibconform {

RoutingSummary::RoutingSummary(Fabric& fabric) {
  try {
    if (const size_t unread = fabric.unread_switches().size()) {
      obstacle_ = count_of(unread, "switch", "switches") + " may not be routed yet";
      return;
    }
    summary_ = std::async(std::launch::async, [parts = traffic_of(fabric)]() mutable {
      return summarise(measure(routing::Graph(std::move(parts))));
    });
  } catch (const SaSilent&) {
    throw;
  } catch (const Interrupted&) {
    throw;
  } catch (const CouldNotTest& error) {
    obstacle_ = printable(error.what());
  }
}

void RoutingSummary::record_in(Inventory& inventory) && {
  if (summary_.valid()) inventory.routing = summary_.get();
  if (!inventory.routing) inventory.not_recorded.push_back("Routing: " + obstacle_);
}

}  // namespace ibconform
