// --wait-ready and --expect-master: for use between the steps of a rolling upgrade.
#pragma once

#include "harness/inventory/diff/diff.h"
#include "harness/results/results.h"
#include "tools/ibconform/cli/connection.h"

namespace ibconform {

// A finding about the fabric, after which the command has no reason to go on.
class WrongMaster : public std::runtime_error {
 public:
  WrongMaster(const Subject& master, const std::string& expected);

  Results results() const;

 private:
  Finding finding_;
};

struct WaitReady {
  double seconds = 0;
  std::string master;
  // With these it also waits for the SMs that the record has. If they do not come, the session is
  // opened all the same, since the comparison will name them.
  const Inventory* record = nullptr;
  const DiffOptions* accepted = nullptr;
  bool only_compares = false;  // No check of the fabric's health follows.

  void declare(Flags& flags);
  bool is_asked_for() const { return seconds > 0 || !master.empty(); }
  // Opens a session once there is one master SM and the fabric has stopped changing; at once
  // without the flag. When the time is up, throws WrongMaster, or else CouldNotTest with the last
  // obstacle.
  std::unique_ptr<Session> open(const ConnectionFlags& connection, Level level) const;
};

}  // namespace ibconform
