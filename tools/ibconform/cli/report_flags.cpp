#include "tools/ibconform/cli/report_flags.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "harness/base/file_roles.h"
#include "harness/base/files.h"
#include "harness/base/terminal.h"
#include "harness/runner/run.h"
#include "reports/console/console.h"
#include "reports/html/html.h"
#include "reports/json/results_json.h"
#include "reports/junit/junit.h"

namespace ibconform {
namespace {

bool stdout_is_taken(const ReportFlags& flags) {
  return std::ranges::any_of(
      std::array{flags.junit, flags.json, flags.html}, [](const std::string& path) {
        return !path.empty() && destination_of(path).descriptor == STDOUT_FILENO;
      });
}

}  // namespace

void ReportFlags::declare(Flags& flags) {
  flags.add("--junit", junit, "Write the results as JUnit XML").output();
  flags.add("--json", json, "Write the results, with every finding, as JSON").output();
  flags.add("--html", html, "Write a self-contained HTML page").output();
  const auto all = flags.add("-v,--verbose", verbose, "List every case and every finding");
  flags.add("-q,--quiet", quiet, "Print only the verdict").excludes(all);
}

void ReportFlags::print(const std::string& text) const {
  std::FILE* console = stdout_is_taken(*this) ? stderr : stdout;
  std::fputs(text.c_str(), console);
  std::fflush(console);
}

// A full disk must not cost the operator the console report, nor the other files.
ExitStatus ReportFlags::publish(const Report& report) const {
  std::string failures;
  const auto write = [&](const std::string& path, std::string (*format)(const Report&)) {
    try {
      if (!path.empty()) write_file(path, format(report));
    } catch (const UsageError& error) {
      failures += error.what() + std::string("\n");
    }
  };
  write(junit, junit_report);
  write(json, json_report);
  write(html, html_report);
  const Conclusion conclusion = conclude(report);
  print(quiet ? conclusion.word + ": " + conclusion.detail + '\n'
              : console_report(report, {colour_wanted() && !stdout_is_taken(*this), verbose}));
  if (!failures.empty()) throw UsageError(failures);
  return conclusion.status;
}

Results unreachable(const std::string& reason) {
  Results results{.facts = facts_of_this_host()};
  add_error(results, "run.connect", "The SA can be reached from this host", reason);
  return results;
}

}  // namespace ibconform
