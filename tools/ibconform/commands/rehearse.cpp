#include <fmt/core.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/inventory/formats/inventory_file.h"
#include "harness/results/baseline.h"
#include "harness/runner/run.h"
#include "reports/html/html.h"
#include "reports/json/results_file.h"
#include "tools/ibconform/cli/diff_flags.h"
#include "tools/ibconform/cli/lab_flags.h"
#include "tools/ibconform/cli/report_flags.h"
#include "tools/lab/lab.h"
#include "tools/lab/twin/twin.h"

namespace ibconform {
namespace {

using Words = std::vector<std::string>;

void add_each(Words& command, const char* flag, const Words& values) {
  for (const std::string& value : values) command.push_back(fmt::format("{}={}", flag, value));
}

// A check that only the real fabric lets run has not got worse on the twin.
Results without_what_the_twin_skips(Results baseline, const Results& twin) {
  std::set<std::string> skipped;
  for (const CaseResult& result : twin.cases) {
    if (result.verdict == Verdict::skipped) skipped.insert(result.name());
  }
  std::erase_if(baseline.cases,
                [&](const CaseResult& result) { return skipped.contains(result.name()); });
  return baseline;
}

// OpenSM carries on after a bad line or a routing engine that fails, and no SA record shows either.
void add_start_up_case(Results& results, const Words& complaints) {
  CaseResult result{
      .check = {.id = "rehearse.configuration",
                .statement = "The candidate takes its files, and routes as it is told to"},
      .verdict = complaints.empty() ? Verdict::pass : Verdict::fail};
  for (const std::string& complaint : complaints) {
    result.findings.push_back({.symptom = "configuration not followed",
                               .object = "the candidate SM",
                               .expected = "a start without complaints",
                               .actual = complaint});
  }
  const auto place = std::ranges::find_if(
      results.cases, [&](const CaseResult& other) { return other.check.id > result.check.id; });
  results.cases.insert(place, std::move(result));
}

// The lab's folder is gone by the time that anyone reads the report.
void rename_in(Results& results, const std::string& path, const std::string& name) {
  const auto rename = [&](std::string& text) {
    for (size_t at = 0; (at = text.find(path, at)) != std::string::npos; at += name.size()) {
      text.replace(at, path.size(), name);
    }
  };
  rename(results.incomplete);
  for (std::string& note : results.notes) rename(note);
  for (CaseResult& result : results.cases) {
    rename(result.reason);
    for (Finding& finding : result.findings) rename(finding.actual);
  }
}

struct Rehearse {
  std::string inventory;
  std::string baseline;
  std::string name_map;
  bool strict = false;
  RunOptions selection;
  Words deviations;
  LabFlags candidate;
  DiffFlags changes;
  ReportFlags reports;

  void declare(Flags& flags) {
    flags.add("inventory", inventory, "What `snapshot` recorded, or ibnetdiscover's output")
        .value_name("FILE")
        .required();
    candidate.declare(flags);
    flags.add("--baseline", baseline, "Fail only for what is worse than in production's results")
        .value_name("FILE");
    flags.add("--filter", selection.filters, "Run only the checks that match; may be repeated")
        .value_name("GLOB");
    flags.add("--strict", strict, "Count warnings as failures");
    flags.add("--deviations", deviations, "Add a list of known deviations; may be repeated")
        .value_name("FILE");
    flags.add("--node-name-map", name_map, "Names for nodes, by GUID").value_name("FILE");
    changes.declare(flags);
    reports.declare(flags);
  }

  lab::Blueprint twin_of(const Inventory& recorded) const {
    lab::Blueprint twin = lab::twin_of(recorded);
    // An options file is the whole configuration: one that forgets the LMC must show as a change.
    if (!candidate.config.empty()) {
      std::erase_if(twin.settings,
                    [](const auto& option) { return option.first != "sm_priority"; });
    }
    candidate.apply_to(twin);
    return twin;
  }

  // The connection flags also overrule this machine's ibdiag.conf.
  static Words own_command(const lab::Lab& lab, const std::string& name, unsigned port) {
    return {lab::own_program(),
            name,
            "-C",
            "ibsim0",
            "-P",
            std::to_string(port),
            "--smkey-file",
            lab.folder() / "smkey",
            "--rate=100000"};
  }

  Words suite_command(const lab::Lab& lab, unsigned port) const {
    Words command = own_command(lab, "run", port);
    command.insert(command.end(), {"--disruptive", "--inventory", lab.folder() / "expected.json",
                                   "--json", lab.folder() / "results.json"});
    add_each(command, "--filter", selection.filters);
    add_each(command, "--deviations", deviations);
    add_each(command, "--only", changes.only);
    add_each(command, "--ignore", changes.ignore);
    add_each(command, "--accept", changes.accept_files);
    if (!name_map.empty()) add_each(command, "--node-name-map", {name_map});
    if (changes.allow_hosts_off) command.emplace_back("--allow-hosts-off");
    if (strict) command.emplace_back("--strict");
    return command;
  }

  Report run_on_twin(lab::Blueprint twin, const Inventory& expected,
                     const DiffOptions& diff_options) const {
    const unsigned port = twin.client.port;
    lab::Lab lab(std::move(twin), candidate.options);
    const Words complaints = lab.master()->complaints();
    write_file(lab.folder() / "expected.json", inventory_json(expected));
    const lab::Descriptor log = lab::open_log(lab.folder() / "run.log");
    const auto run = [&](const Words& command) {
      const int status = lab.run(command, log.get());
      if (status > 128) throw lab::Stopped{status - 128};
    };

    const lab::Path snapshot = lab.folder() / "twin.json";
    if (!reports.html.empty() || !candidate.options.keep.empty()) {
      Words command = own_command(lab, "snapshot", port);
      command.insert(command.end(), {"-o", snapshot});
      run(command);
    }
    run(suite_command(lab, port));
    if (!exists(lab.folder() / "results.json")) {
      throw CouldNotTest("the checks did not run on the twin");
    }
    Report report = read_report(lab.folder() / "results.json");
    add_start_up_case(report.results, complaints);
    rename_in(report.results, printable((lab.folder() / "expected.json").string()),
              printable(inventory));
    if (!candidate.partitions.empty()) {
      rename_in(report.results, printable((lab.folder() / "partitions.conf").string()),
                printable(candidate.partitions));
    }
    rename_in(report.results, printable((lab.folder() / "").string()), "the lab's ");
    if (!reports.html.empty() && exists(snapshot)) {
      const Inventory now = read_inventory(snapshot);
      const Diff diff = diff_inventories(expected, now, diff_options);
      report.map = map_of(now, &expected, &diff, diff_options.names);
    }
    return report;
  }

  void add_source_notes(Results& results, const Inventory& recorded) const {
    if (!recorded.groups && candidate.partitions.empty()) {
      results.notes.push_back(printable(inventory) +
                              " says nothing of groups, so the twin has a usual IPoIB broadcast "
                              "group, not yours: give --partitions");
    }
    if (recorded.source == InventorySource::snapshot) return;
    for (const std::string& doubt : recorded.not_recorded) {
      results.notes.push_back(printable(inventory) + ": " + doubt);
    }
  }

  ExitStatus rehearse() const {
    validate_selection(selection);
    load_deviations(deviations, catalogue());
    const DiffOptions diff_options = changes.options(read_name_map(name_map));
    const Report production = baseline.empty() ? Report{} : read_report(baseline);
    Inventory recorded = read_inventory(inventory);
    lab::Blueprint twin = twin_of(recorded);
    fmt::print(stderr, "Rehearsing on a twin of {}: {}\n", printable(inventory),
               recorded.summary());
    const lab::Expectation expected = lab::expectation_for(
        std::move(recorded), twin, {!candidate.config.empty(), !candidate.partitions.empty()});

    Report report;
    try {
      report = run_on_twin(std::move(twin), expected.inventory, diff_options);
    } catch (const CouldNotTest& error) {
      report.results = unreachable(error.what());
    }
    report.command = "rehearse";
    for (const std::string& limit : expected.limits) {
      report.results.notes.push_back("The twin does not reproduce " + limit);
    }
    add_source_notes(report.results, expected.inventory);
    if (!baseline.empty()) {
      Comparison comparison = compare_with_baseline(
          without_what_the_twin_skips(production.results, report.results), report.results);
      comparison.origin = printable(baseline) + ", from " + production.results.facts.started;
      report.baseline = std::make_shared<Comparison>(std::move(comparison));
    }
    return reports.publish(report);
  }
};

Action declare(Flags& flags) {
  const auto command = std::make_shared<Rehearse>();
  command->declare(flags);
  return [command] {
    return static_cast<ExitStatus>(
        lab::supervise([&] { return static_cast<int>(command->rehearse()); }));
  };
}

const CommandRegistration registration({
    .name = "rehearse",
    .summary = "Try an SM or its configuration on a simulated twin of a recorded fabric",
    .example = "  ibconform rehearse before.json --opensm /opt/new/sbin/opensm\n"
               "  ibconform rehearse before.json --opensm-config opensm.conf --partitions new.conf",
    .declare = declare,
});

}  // namespace
}  // namespace ibconform
