// What `run`, `audit` and `rehearse` share: which checks run, against what, and what counts as a
// failure.
#pragma once

#include "harness/results/report.h"
#include "harness/runner/run.h"
#include "tools/ibconform/cli/deviation_flags.h"
#include "tools/ibconform/cli/diff_flags.h"

namespace ibconform {

class Replay;

struct CheckFlags {
  RunOptions options;
  DiffFlags changes;
  DeviationFlags deviations;
  KnownDeviations known;
  std::string intent_file;
  std::string cabling_file;
  PartitionNames partition_names;  // For read_inputs().
  std::string baseline;
  Report earlier;  // The baseline's.
  std::shared_ptr<Replay> replay;

  void declare(Flags& flags);
  bool has_expectations() const { return !intent_file.empty() || !cabling_file.empty(); }
  void declare_without_changes(Flags& flags);  // For a command that compares with no record.
  // Under --replay, checks as the visit did where no flag says otherwise. Call it after the SM's
  // files are read, and before read_inputs().
  void follow(std::shared_ptr<Replay> given);
  // Completes `options` and `earlier`, but for the inventory. Throws UsageError.
  void read_inputs(const std::string& name_map);
  // Takes the deviations of the SM whose program names itself so, unless --sm is given.
  void identify_sm(const std::string& banner);
  // Makes one run, with a progress line, and puts its results in the report.
  void examine(Fabric& fabric, bool with_picture, Report& report) const;
  void examine(const std::shared_ptr<const Inventory>& record, bool with_picture,
               Report& report) const;
  void require_baseline_of(const std::string& command) const;
  void compare_with_baseline(Report& report) const;
};

}  // namespace ibconform
