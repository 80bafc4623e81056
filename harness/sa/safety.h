// Which level a request needs, and which requests are never sent. docs/reference/safety.md has the
// reasons.
#pragma once

#include "harness/sa/fabric_shape.h"
#include "harness/sa/level.h"
#include "harness/transport/mad_port.h"

namespace ibconform {

struct SafetyContext {
  const LocalPort& own_port;
  const FabricShape& shape;
  // Whether the group or service that a write names is this run's own.
  bool own_object = false;
  // The JoinState bits that this run may hold in the group that a write names.
  uint8_t held = 0;
};

// Whether judging a request takes the node table.
bool needs_shape(const Request& request);

// Why a request is never sent, at any level; empty if it may be.
std::string hazard(const Request& request, const SafetyContext& context);

Level level_needed(const Request& request, const SafetyContext& context);

}  // namespace ibconform
