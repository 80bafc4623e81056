// --sm and --deviations: which breaches are known.
#pragma once

#include "harness/results/deviations.h"
#include "harness/results/sm_profile.h"
#include "tools/ibconform/cli/command.h"

namespace ibconform {

// Every case that a command can report, without verdicts.
const std::vector<CaseResult>& every_case();

struct KnownDeviations {
  SmProfile sm;
  bool assumed = false;  // Nothing says which SM it is.
  std::vector<Deviation> entries;
  std::vector<std::string>
      notes;  // On the site's entries that have ended, or say more than is tested.

  // Says in the results whose deviations applied.
  void describe_in(Results& results) const;
};

class DeviationFlags {
 public:
  void declare(Flags& flags);
  // As if --sm had named it, unless that was given.
  void fall_back_on(const std::string& profile) {
    if (profile_.empty()) profile_ = profile;
  }
  void read_inputs();
  // --sm decides; without it `banner`, with which the SM's program names itself; and if that is
  // empty, the assumed SM. Throws UsageError for a bad flag or file.
  KnownDeviations for_sm(const std::string& banner, const std::string& scenario = "") const;
  // For an SM whose SA says that it is NVIDIA's, where `so_far` came from for_sm(). --sm decides.
  KnownDeviations for_nvidias_sa(const KnownDeviations& so_far) const;
  bool names_an_sm() const { return !profile_.empty(); }
  // The flags that were given, for another command line.
  std::vector<std::string> as_arguments() const;

 private:
  KnownDeviations of(const SmProfile& sm, const std::string& scenario) const;

  std::string profile_;
  std::vector<std::string> paths_;
  std::vector<TextFile> files_;
};

}  // namespace ibconform
