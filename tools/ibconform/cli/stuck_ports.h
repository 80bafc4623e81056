// Which of the ports that are not Active a gate must wait for.
#pragma once

#include "harness/fabric/fabric.h"
#include "harness/inventory/inventory.h"

namespace ibconform {

class StuckPorts {
 public:
  // With `only_compared`, nothing but the comparison with the record would report a port.
  StuckPorts(const Inventory* record, bool only_compared)
      : record_(record), only_compared_(only_compared) {}

  // Takes one look at the fabric. At the last, only a port that would go unreported is an obstacle.
  std::optional<std::string> obstacle(Fabric& fabric, bool last_look);
  // Those of the latest look that are no obstacle, in words; or nothing.
  const std::optional<std::string>& passed_over() const { return passed_over_; }

 private:
  bool holds_up(Fabric& fabric, const PortInfoRecord& port, Clock::time_point since,
                bool last_look) const;

  const Inventory* record_;
  bool only_compared_;
  std::optional<Clock::time_point> first_look_;
  std::map<PortId, Clock::time_point> since_;
  std::optional<std::string> passed_over_;
};

}  // namespace ibconform
