// Gathers the evidence that each Confirmation asks for, at the least cost to the SM.
#pragma once

#include "harness/runner/confirmation.h"

namespace ibconform {

class Confirmer {
 public:
  explicit Confirmer(Fabric& fabric) : fabric_(fabric), watch_(fabric) {}

  WeatherWatch& watch() { return watch_; }

  // Makes an attempt. If it goes wrong, the ports that it names are looked at before they change.
  void attempt(Confirmation& confirmation, const std::function<CaseResult()>& body);
  // Settles those that can be. If any is left, waits as long as it needs and renews the tables.
  void review(std::vector<Confirmation*> confirmations);

 private:
  Fabric& fabric_;
  WeatherWatch watch_;
};

// For a command whose cases all come from one analysis: repeats that until each is confirmed, and
// adds what changed meanwhile to the results. `analyse` writes into `results`.
void confirm_analysis(Fabric& fabric, bool strict, Results& results,
                      const std::function<void()>& analyse);

}  // namespace ibconform
