// `rehearse --engines`: tries each routing engine on a twin of its own, and ranks them.
#pragma once

#include "harness/results/report.h"
#include "harness/trials/engines.h"
#include "tools/ibconform/cli/command.h"
#include "tools/ibconform/rehearsal/twin.h"

namespace ibconform {

class EngineFlags {
 public:
  void declare(Flags& flags);
  void read_inputs(const lab::Blueprint& twin);  // Throws UsageError.
  bool asked_for() const { return !list_.empty(); }
  // No lab may be running.
  void rank(const Choosing& setting, Report& report) const;
  void save_best(const Report& report) const;

 private:
  std::string list_;
  std::optional<unsigned> timeout_;
  std::string folder_;
  std::vector<std::string> engines_;
};

}  // namespace ibconform
