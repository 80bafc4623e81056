// OpenSM dies of a query that reaches block 0 of the linear forwarding table of a switch that it
// has discovered but not yet routed. So each such query, and each repeat of one, goes out only on
// the heels of proof that its LID is held by one switch, and that this switch is routed.
#pragma once

#include <functional>

#include "harness/sa/fabric_shape.h"
#include "harness/transport/mad_port.h"

namespace ibconform {

// Whether a query could reach block 0 of some switch's linear forwarding table.
bool reaches_first_block(const Request& request);

class SwitchGuard {
 public:
  using Ask = std::function<AnyReply(const Request&)>;
  SwitchGuard(const FabricShape& shape, Ask ask) : shape_(shape), ask_(std::move(ask)) {}

  // Throws SwitchNotRouted unless the switch at `lid` is routed at this moment.
  void require_routed(Lid lid, Gid here);

 private:
  size_t switches_holding(Lid lid);
  bool has_path(Gid source, Lid source_lid, Gid destination) const;

  const FabricShape& shape_;
  Ask ask_;
  std::vector<Lid> census_;  // The LID of each switch that the SM knows, routed or not.
  Clock::time_point census_taken_;
};

}  // namespace ibconform
