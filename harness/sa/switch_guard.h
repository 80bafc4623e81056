// OpenSM dies of a query that reaches block 0 of the linear forwarding table of a switch that it
// has discovered but not yet routed. So each such query, and each repeat of one, goes out only on
// the heels of proof that its LID is held by one switch, and that this switch is routed.
#pragma once

#include <deque>
#include <functional>

#include "harness/sa/fabric_shape.h"
#include "harness/transport/world.h"

namespace ibconform {

// Whether a query could reach block 0 of some switch's linear forwarding table.
bool reaches_first_block(const Request& request);

// The answers to requests that left at the same moment.
struct Volley {
  Clock::time_point sent;
  std::vector<AnyReply> replies;
};

class SwitchGuard {
 public:
  // Gives nothing unless each request was answered the first time.
  using Ask = std::function<std::optional<Volley>(std::span<const Request>)>;
  SwitchGuard(World& world, const FabricShape& shape, Ask ask)
      : world_(world), shape_(shape), ask_(std::move(ask)) {}

  // Throws SwitchNotRouted unless the switch at `lid` is routed at this moment.
  void require_routed(Lid lid, Gid here);

 private:
  bool is_fresh(const Volley& proof);

  World& world_;
  const FabricShape& shape_;
  Ask ask_;
  std::deque<Clock::duration> round_trips_;  // Of the last few proofs.
};

}  // namespace ibconform
