// The findings of one step that a later inspection no longer shows. OpenSM does some of its work
// after it has logged that the subnet is up, and that work alone excuses them.
#pragma once

#include "suites/drills/invariants.h"

namespace ibconform::drills {

// The same for the same breach in another inspection.
using BreachKey = std::tuple<Invariant, std::string, std::string, bool>;
BreachKey key_of(Invariant invariant, const Finding& finding);

class Doubts {
 public:
  // The work of the SMs, as SmTraffic counts it, around one inspection.
  struct Work {
    uint64_t before = 0;
    uint64_t after = 0;
    bool was_sweeping = false;
  };

  // Call it for each inspection in turn.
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

}  // namespace ibconform::drills
