// Changing the lab from inside it: both ends of the socket of `ibconform lab-control`.
#pragma once

#include "tools/lab/control/actions.h"

namespace ibconform::lab {

// Has the lab perform an action; with `wait`, until the SM has taken the change in. Files are
// passed by content. It returns what the SM has said of them, or for exec the host's exact name.
// Throws UsageError or CouldNotTest.
std::string control(std::string_view action, const Words& operands, bool wait = true);

// Answers calls of control().
class Control {
 public:
  explicit Control(Lab& lab);

  // Serves until the program ends, and returns its status.
  int run(const Launch& launch);
  // Serves one call, if it comes in this time.
  void serve_for(std::chrono::milliseconds most);

 private:
  void serve();
  std::string perform(const Frame& request);
  void follow(Sequel::Kind sequel, bool wait);

  Lab& lab_;
  Wiring wiring_;
  Descriptor listener_;
};

}  // namespace ibconform::lab
