#include <fmt/core.h>

#include <future>

#include "harness/base/text.h"
#include "harness/findings/change_findings.h"
#include "harness/inventory/capture/capture.h"
#include "harness/inventory/formats/inventory_file.h"
#include "harness/inventory/same_fabric.h"
#include "harness/runner/epilogue.h"
#include "reports/console/diff_report.h"
#include "reports/html/html.h"
#include "reports/json/diff_json.h"
#include "reports/json/results_json.h"
#include "reports/junit/junit.h"
#include "reports/metrics/metrics.h"
#include "tools/ibconform/cli/diff_flags.h"
#include "tools/ibconform/cli/partition_names.h"
#include "tools/ibconform/cli/report_flags.h"
#include "tools/ibconform/cli/wait_ready.h"

namespace ibconform {
namespace {

struct DiffCommand {
  std::string before_path;
  std::string after_path;
  std::string partition_file;
  bool strict = false;
  ReportFlags reports;
  DiffFlags choices;
  WaitReady wait;
  ConnectionFlags connection;

  void declare(Flags& flags) {
    flags
        .add("before", before_path,
             "An inventory, ibnetdiscover's output, a .lst file or an osmtest.dat")
        .value_name("FILE")
        .required();
    flags.add("after", after_path, "The same; without it, the live fabric").value_name("FILE");
    choices.declare(flags);
    declare_partition_names(flags, partition_file);
    flags.add("--strict", strict, "Count minor changes, such as renames, as findings");
    reports.declare(flags);
    wait.declare(flags);
    connection.declare(flags);
    connection.declare_no_routes(flags);
  }

  std::pair<Inventory, Inventory> read_both(const DiffOptions& options, RunFacts& facts) const {
    if (!after_path.empty()) {
      auto after = std::async(std::launch::async, read_inventory, after_path);
      Inventory before = read_inventory(before_path);
      return {std::move(before), after.get()};
    }
    Inventory before = read_inventory(before_path);
    const std::unique_ptr<Session> session =
        WaitReady{wait.seconds, wait.master, &before, &options, true}.open(connection, Level::read);
    if (!reports.quiet) fmt::print(stderr, "{}\n\n", trim(session->describe()));
    Inventory after = capture_inventory(session->fabric, {.routing = before.routing.has_value()});
    add_session_facts(facts, session->client);
    return {std::move(before), std::move(after)};
  }

  // JUnit and the metrics show a diff as the inventory checks of a run would.
  ReportFlags::Files files_of(const Report& report, const Diff* diff) const {
    return {{reports.junit, [&report] { return junit_report(report); }},
            {reports.prometheus, [this, &report, diff] {
               return metrics_report(report, reports.metrics_name(), diff);
             }}};
  }

  ExitStatus compare() const {
    const Clock::time_point start = Clock::now();
    RunFacts facts = facts_of_this_host();
    const DiffOptions options =
        choices.options(read_name_map(connection.name_map),
                        read_partition_names(partition_file, after_path.empty()));
    const std::pair<Inventory, Inventory> sides = read_both(options, facts);
    require_same_fabric(Population(sides.first), Population(sides.second));
    const Diff diff = diff_inventories(sides.first, sides.second, options);
    facts.strict = strict;
    facts.seconds = std::chrono::duration<double>(Clock::now() - start).count();
    const Report report{.command = "diff", .results = {facts, cases_of(diff)}};
    ReportFlags::Files files = files_of(report, &diff);
    files.emplace_back(reports.json, [&] { return diff_json(diff, strict); });
    files.emplace_back(reports.html, [&] {
      return diff_html(diff, sides.first, sides.second, options.names, strict);
    });
    reports.publish(files, diff_verdict(diff, strict),
                    [&](ConsoleStyle style) { return diff_text(diff, strict, style); });
    return exit_status(diff, strict);
  }

  ExitStatus operator()() const {
    if (wait.is_asked_for() && !after_path.empty()) {
      throw UsageError(
          "--wait-ready and --expect-master are for the live fabric: leave out the second file");
    }
    try {
      return compare();
    } catch (const WrongMaster& wrong) {
      return reports.publish({.command = "diff", .results = wrong.results()});
    } catch (const CouldNotTest& error) {
      // Else the last run's files would go on saying that all is well.
      const Report report{.command = "diff", .results = unreachable(error.what())};
      ReportFlags::Files files = files_of(report, nullptr);
      files.emplace_back(reports.json, [&] { return json_report(report); });
      files.emplace_back(reports.html, [&] { return html_report(report); });
      for (const auto& [path, text] : files) {
        if (!path.empty()) write_file(path, text());
      }
      throw;
    }
  }
};

const CommandRegistration diff_command(
    {"diff", "Say what changed between two inventories, or since one was recorded",
     "  ibconform diff before.json after.json\n"
     "  ibconform diff before.json --smkey-file key --wait-ready 300 --accept planned.txt",
     action_of<DiffCommand>});

}  // namespace
}  // namespace ibconform
