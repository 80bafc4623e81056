// The flags of `rehearse` that choose drills, and what becomes of the drills that they choose.
#pragma once

#include "harness/trials/candidate.h"
#include "tools/ibconform/cli/command.h"
#include "tools/ibconform/cli/lab_flags.h"
#include "tools/ibconform/rehearsal/drill_runs.h"

namespace ibconform {

class DrillFlags {
 public:
  void declare(Flags& flags);
  // `recorded` has the options that the inventory implies. Throws UsageError.
  void read_inputs(const lab::Blueprint& twin, const SmOptions& recorded,
                   const LabFlags& candidate);
  bool asked_for() const {
    return !patterns_.empty() || !plan_.lose.empty() || !old_program_.empty() ||
           !old_config_.empty();
  }
  bool loses_each() const { return loses_each_; }  // That is no drill. It needs read_inputs().
  // Adds the cases that the filters leave, and the costs. No lab may be running. An interrupt
  // leaves the results incomplete, with what the drills have found by then.
  void play(DrillSetting setting, Report& report) const;

  const lab::SmBuild& old() const { return old_; }

  static bool names_a_check(const std::string& filter);

 private:
  void look_closer(const lab::Drill& drill, const DrillSetting& setting, Report& outcome) const;
  void replay_without_key(const lab::Drill& drill, DrillSetting setting, Report& outcome) const;
  void save_shortest(const lab::Drill& drill, const DrillSetting& setting, Report& failure) const;

  std::vector<std::string> patterns_;
  lab::PlanOptions plan_;
  std::string old_program_;
  std::string old_config_;
  std::string saved_;
  std::vector<lab::Drill> drills_;
  lab::SmBuild old_;
  Candidate::Program older_;
  bool keys_are_a_guess_ = false;
  bool loses_each_ = false;
  std::vector<std::string> notes_;
};

}  // namespace ibconform
