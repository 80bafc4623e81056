// The inventory's summary of the routes.
#pragma once

#include <future>

#include "harness/fabric/fabric.h"
#include "harness/inventory/inventory.h"
#include "harness/routing/deadlock.h"
#include "harness/routing/survey.h"

namespace ibconform {

// Reads the tables at once, and measures the routes while the caller goes on asking the SA.
class RoutingSummary {
 public:
  explicit RoutingSummary(Fabric& fabric);

  // Gives the inventory the summary, or the reason why there is none.
  void record_in(Inventory& inventory) &&;

 private:
  Fabric& fabric_;
  std::shared_future<routing::Graph> graph_;
  std::future<std::optional<routing::Summary>> summary_;
  std::future<routing::RouteSurvey> survey_;
  std::future<routing::LoopSearch> on_one_lane_;
  std::string obstacle_ = "no route between two hosts is in view";
};

}  // namespace ibconform
