// The flags that say where a command's report goes.
#pragma once

#include "harness/results/report.h"
#include "reports/console/console.h"
#include "tools/ibconform/cli/command.h"

namespace ibconform {

struct ReportFlags {
  std::string junit;
  std::string json;
  std::string html;
  std::string prometheus;
  bool verbose = false;
  bool quiet = false;

  void declare(Flags& flags);
  // To standard output, or to standard error if a report goes to /dev/stdout.
  void print(const std::string& text) const;
  // Writes the files, prints the console report, and returns the command's exit status.
  ExitStatus publish(const Report& report) const;

  // For a command that renders its own reports: each file's path, and what makes its text.
  using Files = std::vector<std::pair<std::string, std::function<std::string()>>>;
  void publish(const Files& files, const std::string& verdict_line,
               const std::function<std::string(ConsoleStyle)>& console) const;
  // The value of the metrics' label `report`.
  std::string metrics_name() const;
  // While a watch runs. A failure is left for publish() to meet.
  void refresh_metrics(const Timeline& timeline) const;
};

// The results of a command that could not reach the SA.
Results unreachable(const std::string& reason);

}  // namespace ibconform
