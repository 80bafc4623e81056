#include "tools/ibconform/cli/report_flags.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>

#include "harness/base/file_roles.h"
#include "harness/base/files.h"
#include "harness/base/terminal.h"
#include "harness/results/run_steps.h"
#include "harness/runner/run.h"
#include "reports/html/html.h"
#include "reports/json/results_json.h"
#include "reports/junit/junit.h"
#include "reports/metrics/metrics.h"

namespace ibconform {
namespace {

bool stdout_is_taken(const ReportFlags& flags) {
  return console_beside({flags.junit, flags.json, flags.html, flags.prometheus}) != stdout;
}

}  // namespace

void ReportFlags::declare(Flags& flags) {
  flags.add("--junit", junit, "Write the results as JUnit XML").output();
  flags.add("--json", json, "Write the results, with every finding, as JSON").output();
  flags.add("--html", html, "Write a self-contained HTML page").output();
  flags.add("--prometheus", prometheus, "Write metrics for node_exporter's textfile collector")
      .output();
  const auto all = flags.add("-v,--verbose", verbose, "List every case and every finding");
  flags.add("-q,--quiet", quiet, "Print only the verdict line").excludes(all);
}

void ReportFlags::print(const std::string& text) const {
  std::FILE* console = stdout_is_taken(*this) ? stderr : stdout;
  std::fputs(text.c_str(), console);
  std::fflush(console);
}

ExitStatus ReportFlags::publish(const Report& report) const {
  publish({{junit, [&] { return junit_report(report); }},
           {json, [&] { return json_report(report); }},
           {html, [&] { return html_report(report); }},
           {prometheus, [&] { return metrics_report(report, metrics_name()); }}},
          quiet ? console_verdict(report) : "",
          [&](ConsoleStyle style) { return console_report(report, style); });
  return conclude(report).status;
}

// A full disk must not cost the operator the console report, nor the other files.
void ReportFlags::publish(const Files& files, const std::string& verdict_line,
                          const std::function<std::string(ConsoleStyle)>& console) const {
  std::string failures;
  for (const auto& [path, text] : files) {
    try {
      if (!path.empty()) write_file(path, text());
    } catch (const UsageError& error) {
      failures += error.what() + std::string("\n");
    }
  }
  print(quiet ? verdict_line + '\n'
              : console({colour_wanted() && !stdout_is_taken(*this), verbose}));
  if (!failures.empty()) throw UsageError(failures);
}

std::string ReportFlags::metrics_name() const { return std::filesystem::path(prometheus).stem(); }

void ReportFlags::refresh_metrics(const Timeline& timeline) const {
  try {
    // A stream cannot take back what it was given.
    if (destination_of(prometheus).is_stream) return;
    write_file(prometheus, metrics_so_far(timeline, metrics_name()));
  } catch (const UsageError&) {
    // The file's age shows it, and the watch is worth more than its metrics.
  }
}

Results unreachable(const std::string& reason) {
  Results results{.facts = facts_of_this_host()};
  add_error(results, run_step::connect, reason);
  return results;
}

}  // namespace ibconform
