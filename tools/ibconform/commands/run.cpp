#include "tools/ibconform/commands/run.h"

#include <fmt/core.h>

#include "harness/inventory/formats/inventory_file.h"
#include "harness/runner/epilogue.h"
#include "tools/ibconform/cli/check_flags.h"
#include "tools/ibconform/cli/host_flags.h"
#include "tools/ibconform/cli/other_ports.h"
#include "tools/ibconform/cli/partition_names.h"
#include "tools/ibconform/cli/site_flags.h"
#include "tools/lab/access/access.h"

namespace ibconform {
namespace {

struct RunCommand : CheckRun {
  ConnectionFlags connection;
  ReportFlags reports;
  HostFlags hosts;
  CheckFlags checks;
  SiteFlags site;
  WaitReady wait;
  RunOptions& options = checks.options;
  std::string inventory;
  bool light = false;
  bool writes = false;
  bool disruptive = false;

  void declare(Flags& flags) {
    flags.add("--inventory", inventory, "Also compare the fabric with this record of it")
        .value_name("FILE");
    flags.add("--writes", writes,
              "Also join groups, register services and subscribe; each is undone");
    flags.add("--disruptive", disruptive,
              "Also run what can disturb a fabric; for a lab or a maintenance window");
    checks.declare(flags);
    flags.add("--require", options.required, "Exit 3 if a check that matches is skipped")
        .value_name("GLOB");
    flags.add("--seed", options.seed, "Choose another sample of ports (default 1)");
    flags.add("--exhaustive", options.exhaustive, "Ask about every port instead of a sample");
    site.declare(flags, options,
                 "Compare the SA with the hardware, by read-only SMPs to every node");
    wait.declare(flags);
    connection.declare(flags);
    connection.declare_no_routes(flags);
    connection.declare_writing(flags);
    connection.declare_replay(flags);
  }

  Level level() const {
    if (disruptive) return Level::disruptive;
    return writes ? Level::write : Level::read;
  }

  void validate() const {
    if (light && (level() != Level::read || options.hardware || wait.is_asked_for() ||
                  !options.filters.empty() || !inventory.empty() || checks.has_expectations() ||
                  site.has_files())) {
      throw UsageError(
          "--light goes with none of --writes, --disruptive, --hardware, --wait-ready, "
          "--expect-master, --filter, --inventory, --intent, --cabling, --opensm-config and "
          "--partitions");
    }
    if (hosts.count() > 1 && (level() != Level::read || options.hardware)) {
      throw UsageError("--writes, --disruptive and --hardware are for one host at a time");
    }
  }

  RunOptions& read_inputs() override {
    validate();
    if (light)
      options.only = [](const CaseResult& each) { return each.check.scope == Scope::host; };
    validate_selection(options);
    connection.replay_from_start();
    site.read_inputs(connection, options);
    checks.follow(connection.replay);
    checks.partition_names = partition_names_of(options.sm.get(), !connection.replay);
    checks.read_inputs(connection.name_map);
    if (!inventory.empty()) {
      options.inventory = std::make_shared<Inventory>(read_inventory(inventory));
      wait.record = options.inventory.get();
      wait.accepted = options.diff_options.get();
    } else if (checks.changes.any_given()) {
      throw UsageError("--only, --ignore, --accept and the --allow flags need --inventory");
    }
    checks.require_baseline_of("run");
    return options;
  }

  void examine(Session& session, Report& report) {
    if (session.client.level() == Level::disruptive) options.lab = lab::access_from_inside();
    const bool has_view = light || !hosts.results_folder.empty();
    if (has_view && !connection.replay) report.view = view_from(session.client);
    if (options.exhaustive && !connection.replay) announce_exhaustive_run(session.fabric);
    checks.examine(session.fabric, !reports.html.empty() && !light, report);
    // A bundle's visit asks for the view after its run.
    if (has_view && connection.replay) report.view = view_from(session.client);
  }

  Report make() override {
    if (options.fail_fast && !checks.baseline.empty())
      throw UsageError("--baseline needs a whole run, so it cannot stop at the first failure");
    Report report = hosts.visit(connection, wait, reports, level(),
                                [this](Session& session, Report& own) { examine(session, own); });
    cover_other_ports(connection, checks, light, report);
    checks.compare_with_baseline(report);
    return report;
  }
};

Action declare_run(Flags& flags) {
  const auto run = std::make_shared<RunCommand>();
  run->declare(flags);
  flags.add("--fail-fast", run->options.fail_fast, "Stop at the first failure");
  flags.add("--light", run->light,
            "Ask only about this host, in about 20 small requests for each port");
  run->reports.declare(flags);
  run->hosts.declare(flags);
  return [run] {
    run->hosts.apply(run->connection, run->reports);
    run->read_inputs();
    return run->reports.publish(run->make());
  };
}

const CommandRegistration run_command(
    {"run", "Check the SA. Read-only unless --writes or --disruptive is given",
     "  ibconform run\n"
     "  ibconform run --smkey-file key --writes --junit results.xml\n"
     "  ibconform run --inventory before.json --baseline before-results.json --html after.html",
     declare_run});

}  // namespace

std::shared_ptr<CheckRun> declare_check_run(Flags& flags) {
  const auto run = std::make_shared<RunCommand>();
  run->declare(flags);
  return run;
}

}  // namespace ibconform
