// Sums up the runs that check one drill. Each look at the lab is a Run of the checks that need a
// drill, and a step gets as many looks as it takes to be sure of it.
#pragma once

#include "harness/lab/moment.h"
#include "harness/runner/doubts.h"
#include "harness/runner/run.h"

namespace ibconform {

class DrillRun {
 public:
  // `options.lab` must have a moment.
  DrillRun(std::string drill, RunOptions options);

  // Checks the moment as it is. Returns how long to wait for another look, if the step needs one.
  std::optional<Clock::duration> look();
  // What stands once the step needs no other.
  Breaches& breaches() { return step_.breaches; }
  // Returns whether the step has failed.
  bool end_step(const DrillStep& step);
  // Forgets the checks that have found nothing so far, which no event has put to the test.
  void forget_passes();
  CaseResult& case_of(const std::string& check);

  // It has a case for each check that was put to the test.
  Results conclude(bool ended_early) &&;

 private:
  struct Step {
    int looks = 0;
    Clock::time_point began;
    Verdict previous = Verdict::pass;
    Doubts doubts;
    Breaches breaches;  // Of the last look.
  };

  CaseResult blank_case(const std::string& check) const;
  Verdict worst_of(const Breaches& breaches) const;
  void run_checks();
  void weigh_look();
  void settle_doubts();

  std::string drill_;
  RunOptions options_;
  const lab::Moment& moment_;
  std::shared_ptr<World> world_ = real_world();  // A lab runs in real time.
  Step step_;
  std::map<std::string, CaseResult> cases_;
  std::map<std::string, std::string> gaps_;  // Why a check could be made only in part.
  std::set<BreachKey> wrong_at_first_;
  size_t forgiven_ = 0;
};

std::vector<Check> drill_checks();

}  // namespace ibconform
