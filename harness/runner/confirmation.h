// Decides whether a mismatch is the SA's doing or the fabric's. A host that comes or goes between
// two queries makes a correct SA disagree with itself, so a case that goes wrong is judged only
// after the tables have been fetched again, and is repeated if they may have changed under it.
#pragma once

#include <optional>

#include "harness/runner/results.h"

namespace ibconform {

// What happened between the tables that an attempt used and the fresh ones.
struct Weather {
  bool tables_changed = false;
  bool sm_was_active = false;  // It sent SMPs, so the fabric may have changed and changed back.
  bool sa_was_away = false;    // It restarted or moved, and may have forgotten our writes.
  bool hosts_churn = false;    // Hosts have been seen to come or go in this run.
};

class Confirmation {
 public:
  static constexpr unsigned most_attempts = 8;

  // Takes the outcome of an attempt.
  void observe(CaseResult outcome);
  // Takes the weather of the last attempt, if that one awaits it.
  void weigh(const Weather& weather);

  bool attempted() const { return attempts_ > 0; }
  bool awaits_weather() const { return awaits_weather_; }
  bool settled() const { return settled_; }
  const CaseResult& latest() const { return latest_; }
  // Final once settled(); before that, the most that can be said.
  CaseResult conclusion() const;

 private:
  void settle_on(CaseResult result);

  CaseResult latest_;
  std::optional<CaseResult> struck_;         // An outcome that the weather did not explain.
  std::vector<std::string> constant_signs_;  // The findings that every attempt has had.
  unsigned attempts_ = 0;
  bool awaits_weather_ = false;
  bool settled_ = false;
};

}  // namespace ibconform
