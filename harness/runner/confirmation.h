// Decides whether one case's findings are the SA's doing or the fabric's. A host that comes or goes
// between two queries makes a correct SA disagree with itself. So a finding stands only once it has
// lasted, and one that goes away is forgiven only if its own object has changed. No I/O.
#pragma once

#include "harness/results/deviations.h"
#include "harness/runner/mismatch.h"

namespace ibconform {

struct Attempt {
  CaseResult result;
  Layouts consulted;
  size_t reply_bytes = 0;  // Of its own queries, without the tables.
  size_t table_bytes = 0;  // Of the tables that would be fetched only to repeat it.
};

// A finding that did not last.
struct Passing {
  Finding finding;
  bool excused = false;
};

class Confirmation {
 public:
  static constexpr unsigned most_attempts = 8;

  Confirmation(const std::vector<Deviation>& deviations, bool strict)
      : deviations_(&deviations), strict_(strict) {}

  void observe(Attempt attempt);
  // Judges the last attempt, if it went wrong, by what is known after waiting that long.
  void weigh(const Motion& motion, const Weather& weather, Clock::duration waited);
  // The same for the last time, when the tables have been read again. Then it is due a repeat.
  void close(const Motion& motion, const Weather& weather);

  bool attempted() const { return attempts_ > 0; }
  bool is_being_weighed() const { return being_weighed_; }
  // Whether the last weighing wants more time before the case is repeated.
  bool wants_time() const { return wants_time_; }
  bool settled() const { return settled_; }
  const CaseResult& latest() const { return latest_; }
  bool read_routes() const { return circumstances_.read_routes(); }
  // A few of the ports that the last attempt's findings name.
  std::set<Lid> suspects(const Motion& motion) const;

  // Final once settled(); before that, the most that can be said.
  CaseResult conclusion(const Motion& motion) const;
  // The findings that were seen and are not in the conclusion.
  std::vector<Passing> passing(const Motion& motion) const;

 private:
  struct Streak {
    unsigned attempts = 0;    // In a row, up to the last.
    bool given_time = false;  // The SM has since been at rest, or has had long enough.
    bool outlasted = false;   // It was seen again after that.
    bool watched = false;     // Its ports were asked about between two attempts.
  };
  // The part of a finding that the next attempt did not have.
  struct Gone {
    Finding finding;
    std::vector<Mismatch> mismatches;
    Circumstances circumstances;
    unsigned attempt;
  };
  enum class Outlook { stands, excused, open };

  bool is_new(const Finding& finding) const;
  bool is_grave(const Finding& finding) const;
  std::vector<Mismatch> mismatches(const Finding& finding) const;
  bool is_excused(const Gone& gone, const Motion& motion) const;
  bool is_restless(const Mismatch& mismatch, const Motion& motion) const;
  bool stands(const Mismatch& mismatch, bool grave, bool beside_mover, const Motion& motion) const;
  bool needs_no_repeat(const Finding& finding, const Motion& motion) const;
  Outlook outlook_of(const Finding& finding, const Motion& motion) const;
  bool needs_time(const Finding& finding, const Motion& motion) const;
  bool nothing_could_change(const Motion& motion, bool reread) const;
  void sift(const Motion& motion);
  void note_what_was_watched(const Motion& motion);
  void settle_without(const std::function<bool(const Finding&)>& is_left_out);

  const std::vector<Deviation>* deviations_;
  bool strict_;
  CaseResult latest_;
  size_t latest_bytes_ = 0;
  size_t latest_table_bytes_ = 0;
  Circumstances circumstances_;
  std::map<std::string, Streak> streaks_;  // By sign.
  std::vector<Gone> gone_;
  unsigned attempts_ = 0;
  bool being_weighed_ = false;
  bool wants_time_ = false;
  bool settled_ = false;
  bool gave_up_ = false;
};

}  // namespace ibconform
