#include "harness/runner/run.h"

#include <fmt/core.h>

#include <cstdio>

#include "harness/base/interrupt.h"
#include "harness/base/text.h"
#include "harness/inventory/inventory_file.h"
#include "reports/terminal.h"
#include "suites/inventory.h"
#include "tools/ibconform/connection.h"
#include "tools/ibconform/diff_flags.h"
#include "tools/ibconform/report_flags.h"
#include "tools/ibconform/wait_ready.h"

namespace ibconform {
namespace {

struct Run {
  ConnectionFlags connection;
  ReportFlags reports;
  DiffFlags changes;
  WaitReady wait;
  RunOptions options;
  std::string inventory;
  bool writes = false;
  bool disruptive = false;
  std::vector<std::string> deviation_files;
  std::string m_key;
  std::string m_key_file;

  void declare(Flags& flags) {
    flags.add("--inventory", inventory, "Also compare the fabric with this record of it")
        .value_name("FILE");
    flags.add("--writes", writes,
              "Also join groups, register services and subscribe; each is undone");
    flags.add("--disruptive", disruptive,
              "Also run what can disturb a fabric; for a lab or a maintenance window");
    flags.add("--filter", options.filters, "Run only the checks that match; may be repeated")
        .value_name("GLOB");
    flags.add("--require", options.required, "Exit 3 if a check that matches is skipped")
        .value_name("GLOB");
    flags.add("--strict", options.strict, "Count warnings as failures");
    flags.add("--fail-fast", options.fail_fast, "Stop at the first failure");
    flags.add("--seed", options.seed, "Choose another sample of ports (default 1)");
    flags.add("--exhaustive", options.exhaustive, "Ask about every port instead of a sample");
    flags.add("--deviations", deviation_files, "Add a list of known deviations; may be repeated")
        .value_name("FILE");
    flags.add("--hardware", options.hardware,
              "Compare the SA with the hardware, by read-only SMPs to every node");
    const auto key = flags.add("--m-key", m_key, "The M_Key for --hardware").value_name("KEY");
    flags.add("--m-key-file", m_key_file, "Read the M_Key from a file")
        .value_name("FILE")
        .excludes(key);
    changes.declare(flags);
    wait.declare(flags);
    reports.declare(flags);
    connection.declare(flags);
    connection.declare_writing(flags);
  }

  Level level() const {
    if (disruptive) return Level::disruptive;
    return writes ? Level::write : Level::read;
  }

  void read_inputs() {
    validate_selection(options);
    options.deviations = load_deviations(deviation_files, catalogue());
    options.m_key = connection.m_key(m_key, m_key_file);
    if (!inventory.empty()) {
      options.diff_options =
          std::make_shared<DiffOptions>(changes.options(read_name_map(connection.name_map)));
      options.inventory = std::make_shared<Inventory>(read_inventory(inventory));
    } else if (changes.any_given()) {
      throw UsageError("--only, --ignore, --accept and --allow-hosts-off need --inventory");
    }
  }

  Results check(Session& session) {
    ProgressLine progress;
    size_t failures = 0;
    options.progress = [&](const CaseResult& result, size_t done, size_t total) {
      failures += counts_as_failure(result.verdict, options.strict) ? 1 : 0;
      progress.show(
          fmt::format("{}/{} cases, {} failed: {}", done, total, failures, result.name()));
    };
    return run_checks(session.fabric, options);
  }

  ExitStatus operator()() {
    reports.check();
    read_inputs();
    Report report;
    std::unique_ptr<Session> session;
    try {
      session = wait.open(connection, level());
      catch_interrupts();
      fmt::print("{}\n", trim(session->describe()));
      std::fflush(stdout);
    } catch (const CouldNotTest& error) {
      report.results = unreachable(error.what());
      return reports.publish(report);
    }
    report.results = check(*session);
    add_inventory_notes(report.results);
    return reports.publish(report);
  }
};

Action declare(Flags& flags) {
  const auto run = std::make_shared<Run>();
  run->declare(flags);
  return [run] { return (*run)(); };
}

const CommandRegistration registration(
    {"run", "Check the SA. Read-only unless --writes or --disruptive is given",
     "  ibconform run\n"
     "  ibconform run --smkey-file key --writes --junit results.xml",
     declare});

}  // namespace
}  // namespace ibconform
