// The flags of a command that a launcher, such as srun or clush, starts on many hosts at once.
#pragma once

#include "tools/ibconform/cli/report_flags.h"
#include "tools/ibconform/cli/wait_ready.h"

namespace ibconform {

struct HostFlags {
  std::optional<unsigned> given_count;
  std::string given_name;
  std::string results_folder;

  void declare(Flags& flags);
  // How many hosts share the request rate.
  unsigned count() const;
  std::string name() const;
  // Takes this host's share of the rate, and points --json at its own file.
  void apply(ConnectionFlags& connection, ReportFlags& reports) const;

  // Waits for this host's turn, connects, prints the port and the SM, and lets `work` fill in the
  // report. An SA that cannot be reached gives a report too.
  Report visit(const ConnectionFlags& connection, const WaitReady& wait, const ReportFlags& reports,
               Level level, const std::function<void(Session&, Report&)>& work) const;
};

}  // namespace ibconform
