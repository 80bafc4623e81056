// After a takeover the ports are Active at once, but their hosts take seconds to join IPoIB again.
#pragma once

#include "harness/fabric/fabric.h"
#include "harness/inventory/inventory.h"

namespace ibconform {

class RejoiningHosts {
 public:
  // Takes one look at one broadcast group. Hosts that stay out for too long are no obstacle, since
  // the comparison will name them.
  std::optional<std::string> obstacle(Fabric& fabric, const Inventory& record);

 private:
  std::optional<Clock::time_point> first_missed_;
};

}  // namespace ibconform
