// The flags that say where a command's report goes.
#pragma once

#include "harness/results/report.h"
#include "tools/ibconform/cli/command.h"

namespace ibconform {

struct ReportFlags {
  std::string junit;
  std::string json;
  std::string html;
  bool verbose = false;
  bool quiet = false;

  void declare(Flags& flags);
  // To standard output, or to standard error if a report goes to /dev/stdout.
  void print(const std::string& text) const;
  // Writes the files, prints the console report, and returns the command's exit status.
  ExitStatus publish(const Report& report) const;
};

// The results of a command that could not reach the SA.
Results unreachable(const std::string& reason);

}  // namespace ibconform
