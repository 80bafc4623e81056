#include "tools/ibconform/report_flags.h"

#include <cstdio>

#include "harness/base/files.h"
#include "harness/runner/run.h"
#include "reports/console.h"
#include "reports/junit.h"
#include "reports/results_json.h"
#include "reports/terminal.h"

namespace ibconform {

void ReportFlags::declare(Flags& flags) {
  flags.add("--junit", junit, "Write the results as JUnit XML").value_name("FILE");
  flags.add("--json", json, "Write the results, with every finding, as JSON").value_name("FILE");
  flags.add("-v,--verbose", verbose, "List every case and every finding");
}

void ReportFlags::check() const {
  for (const std::string& path : {junit, json, html}) {
    if (!path.empty()) require_writable(path);
  }
}

ExitStatus ReportFlags::publish(const Report& report) const {
  if (!junit.empty()) write_file(junit, junit_report(report));
  if (!json.empty()) write_file(json, json_report(report));
  std::fputs(console_report(report, {colour_wanted(), verbose}).c_str(), stdout);
  return conclude(report).status;
}

Results unreachable(const std::string& reason) {
  Results results{.facts = facts_of_this_host()};
  add_error(results, "run.connect", "The SA can be reached from this host", reason);
  return results;
}

}  // namespace ibconform
