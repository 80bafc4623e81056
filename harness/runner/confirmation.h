// Decides whether a mismatch is the SA's doing or the fabric's. A host that comes or goes between
// two queries makes a correct SA disagree with itself, so a case that goes wrong is judged only
// after the tables have been fetched again, and is repeated if they may have changed under it.
#pragma once

#include <optional>

#include "harness/results/deviations.h"
#include "harness/runner/motion.h"

namespace ibconform {

// What happened between the tables that an attempt used and the fresh ones.
struct Weather {
  bool tables_changed = false;
  bool sm_was_active = false;  // It sent SMPs, or has lately.
  // It sent enough of them for a sweep, so a port may have left and come back unseen.
  bool sm_swept = false;
  bool sa_was_away = false;  // It restarted or moved, and may have forgotten our writes.
};

class Confirmation {
 public:
  static constexpr unsigned most_attempts = 8;

  Confirmation(const Motion& motion, const std::vector<Deviation>& deviations)
      : motion_(&motion), deviations_(&deviations) {}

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
  // The mismatches that were seen and are not in the conclusion.
  std::vector<Finding> forgiven() const;

 private:
  std::string sign_of(const Finding& finding) const;
  bool is_new(const Finding& finding) const;
  bool constant_warning() const;
  void weigh_on_a_still_fabric(const Weather& weather);
  void weigh_in_motion();
  void settle_on(CaseResult result);

  const Motion* motion_;
  const std::vector<Deviation>* deviations_;
  CaseResult latest_;
  std::optional<CaseResult> struck_;  // An outcome that the weather did not explain.
  bool struck_in_a_sweep_ = false;
  std::map<std::string, Finding> seen_;   // By sign, and without the known deviations.
  std::set<std::string> constant_signs_;  // Those that every attempt has had.
  unsigned first_reading_ = 0;            // Of the tables, after the first attempt.
  unsigned attempts_ = 0;
  bool awaits_weather_ = false;
  bool settled_ = false;
};

}  // namespace ibconform
