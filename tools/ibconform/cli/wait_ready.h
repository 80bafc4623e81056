// --wait-ready: for use between the steps of a rolling upgrade.
#pragma once

#include "harness/inventory/diff/diff.h"
#include "tools/ibconform/cli/connection.h"

namespace ibconform {

struct WaitReady {
  double seconds = 0;
  // With these it also waits for the SMs that the record has. If they do not come, the session is
  // opened all the same, since the comparison will name them.
  const Inventory* record = nullptr;
  const DiffOptions* accepted = nullptr;

  void declare(Flags& flags);
  // Opens a session once there is one master SM and the fabric has stopped changing; at once
  // without the flag. Throws CouldNotTest with the last obstacle when the time is up.
  std::unique_ptr<Session> open(const ConnectionFlags& connection, Level level) const;
};

}  // namespace ibconform
