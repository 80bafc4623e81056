// The findings of a drill's step that a later look no longer shows. OpenSM does some of its work
// after it has logged that the subnet is up, and that work alone excuses them.
#pragma once

#include "harness/results/breaches.h"

namespace ibconform {

// The same for the same breach in another look.
using BreachKey = std::tuple<std::string, std::string, std::string, bool>;
BreachKey key_of(const std::string& check, const Finding& finding);

class Doubts {
 public:
  // The work of the SMs, as SmTraffic counts it, around one look.
  struct Work {
    uint64_t before = 0;
    uint64_t after = 0;
    bool was_sweeping = false;
  };

  // Call it for each look in turn.
  void weigh(const Breaches& breaches, const Work& work);

  // Those that went while the SMs did nothing: the SA is wrong now and then.
  const Breaches& unexplained() const { return unexplained_; }
  const Breaches& mended() const { return mended_; }

 private:
  struct Open {
    Finding finding;
    Work work;
  };

  std::map<BreachKey, Open> open_;
  Breaches unexplained_;
  Breaches mended_;
};

}  // namespace ibconform
