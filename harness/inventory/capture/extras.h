// The parts of an inventory that cost further requests, and that a CaptureScope may leave out.
#pragma once

#include <future>

#include "harness/fabric/fabric.h"
#include "harness/inventory/capture/assembly.h"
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

// Goes by the broadcast groups' trees, which need no key and cost one request for 32 groups.
void record_ipoib_ports(Fabric& fabric, Inventory& inventory, Assembly& assembly);

// The QoS tables of a few ports. All of them would be ports x ports records for every switch.
// Chooses ports by GUID, so that two recordings of one fabric choose the same. Returns false if
// the SA serves none of their tables.
bool record_qos_sample(Client& client, const Inventory& inventory, Assembly& assembly);

}  // namespace ibconform
