#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "harness/base/interrupt.h"
#include "harness/base/text.h"
#include "harness/inventory/capture/capture.h"
#include "harness/inventory/capture/partitions.h"
#include "harness/inventory/formats/inventory_file.h"
#include "harness/results/policy.h"
#include "harness/results/run_steps.h"
#include "tools/ibconform/cli/check_flags.h"
#include "tools/ibconform/cli/connection.h"
#include "tools/ibconform/cli/lab_flags.h"
#include "tools/ibconform/cli/partition_names.h"
#include "tools/ibconform/cli/report_flags.h"
#include "tools/ibconform/cli/twin_intent.h"
#include "tools/ibconform/cli/whole_view.h"
#include "tools/ibconform/qualify/against.h"
#include "tools/ibconform/rehearsal/candidate.h"
#include "tools/ibconform/rehearsal/drill_flags.h"
#include "tools/ibconform/rehearsal/engine_flags.h"
#include "tools/ibconform/rehearsal/failure_runs.h"
#include "tools/ibconform/rehearsal/source_notes.h"
#include "tools/lab/core/lab.h"
#include "tools/lab/process/preload.h"
#include "tools/lab/process/trouble.h"
#include "tools/lab/twin/twin.h"

namespace ibconform {
namespace {

// A rehearsal has no such flag.
void reword_hardware_skips(Results& results) {
  for (CaseResult& result : results.cases) {
    if (result.lack == Lack::hardware)
      result.skip(Lack::other, "only drills read the twin's hardware");
  }
}

struct Rehearse {
  std::string inventory;
  std::string name_map;
  LabFlags candidate;
  CheckFlags checks;
  DrillFlags drills;
  EngineFlags engines;
  ReportFlags reports;
  lab::Site site;
  std::shared_ptr<const intent::Intent> meant;
  uint64_t recorded_lmc = 0;
  lab::Clock::duration time_to_start{};
  std::optional<RoutedTwin> today;  // If there are choices to compare with it.

  void declare(Flags& flags) {
    flags.add("inventory", inventory, "What `snapshot` recorded, or ibnetdiscover's output")
        .value_name("FILE")
        .required();
    candidate.declare(flags);
    drills.declare(flags);
    engines.declare(flags);
    checks.declare(flags);
    flags.add("--node-name-map", name_map, "Names for nodes, by GUID").value_name("FILE");
    reports.declare(flags);
  }

  lab::Blueprint twin_of(const Inventory& recorded) {
    lab::Blueprint twin = lab::twin_of(recorded);
    const SmOptions implied = twin.settings;
    recorded_lmc = implied.number("lmc");
    // An options file is the whole configuration: one that forgets the LMC must show as a change.
    if (!candidate.config.empty()) {
      std::erase_if(twin.settings,
                    [](const auto& option) { return option.first != "sm_priority"; });
      twin.qos_policy.clear();
    }
    site = candidate.apply_to(twin);
    drills.read_inputs(twin, implied, candidate);
    engines.read_inputs(twin);
    return twin;
  }

  // Only a member of a partition is shown its groups.
  void ask_members(const lab::Lab& lab) {
    const auto options = std::make_shared<DiffOptions>(*checks.options.diff_options);
    for (const PortAddress member : lab::members_to_ask(*checks.options.inventory)) {
      try {
        add_own_broadcast_groups(session_at(lab, member, Level::read, name_map)->fabric,
                                 options->shown_to_members);
      } catch (const Interrupted&) {
        throw;
      } catch (const CouldNotTest&) {
        // The paths to its groups then stand in, as they do on the fabric.
      }
    }
    checks.options.diff_options = options;
  }

  void run_on_twin(lab::Blueprint twin, Report& report) {
    const PortAddress client = twin.client;
    const PortAddress sm_port = twin.sm;
    checks.options.routing_engine =
        overlaid({{"routing_engine", "minhop"}}, twin.settings).at("routing_engine");
    const std::vector<lab::Complaint> stray = lab::stray_guids(site, twin.fabric);
    lab::Lab lab(std::move(twin), candidate.options);
    std::string failure;
    const auto began = lab::Clock::now();
    try {
      lab.start();
    } catch (const CouldNotTest& error) {
      failure = error.what();
    }
    time_to_start = lab::Clock::now() - began;
    Candidate tested = candidate_of(lab.first_sm(), site);
    tested.twin_of = printable(inventory);
    tested.twin_size = lab.fabric().summary();
    report.candidate = std::make_shared<Candidate>(std::move(tested));
    // Here the program is known, and so is whether it was told to send no Reports.
    checks.options.may_be_nvidias_sm = site.config.settings.contains("reports");
    checks.identify_sm(report.candidate->version);
    const std::vector<lab::Remark> remarks = lab::remarks_in(lab.first_sm().said());
    auto complaints = lab::complaints_about(site, remarks);
    complaints.insert(complaints.end(), stray.begin(), stray.end());
    if (!failure.empty()) {
      // They may well be why.
      for (const auto& each :
           std::span(complaints).first(std::min<size_t>(complaints.size(), 10))) {
        failure += fmt::format("\n{}: {}", each.place, each.problem);
      }
      throw CouldNotTest(failure);
    }
    lab::stop_by_interrupt();
    try {
      if (engines.asked_for() || drills.loses_each()) today = read_routes(lab, site, name_map);
      ask_members(lab);
      const std::unique_ptr<Session> session = session_at(lab, client, Level::disruptive, name_map);
      const std::string sm = session->describe_sm();
      checks.examine(session->fabric, !reports.html.empty(), report);
      report.results.facts.sm = sm;
      if (std::ranges::count(session->fabric.client().local().pkeys, default_pkey) == 0 &&
          report.results.incomplete.empty()) {
        // A baseline was made without that view, so a warning of it need not be new.
        add_whole_view(session_at(lab, sm_port, Level::read, name_map)->fabric, checks.options,
                       checks.baseline.empty() ? Verdict::warning : Verdict::fail, report.results);
      }
      if (meant && report.results.incomplete.empty()) {
        RunOptions with_intent = checks.options;
        with_intent.intent = meant;
        add_intent_cases(session_at(lab, sm_port, Level::read, name_map)->fabric, with_intent,
                         report.results);
      }
      if (!candidate.options.keep.empty()) keep_inventory(lab, client);
    } catch (const CouldNotTest& error) {
      report.results = unreachable(error.what());
    }
    add_configuration(report.results, complaints, lab::is_understood(remarks));
  }

  // A scan records no SM, so there the candidate's defaults are all that is being rehearsed.
  bool engine_is_a_guess() const {
    return candidate.config.empty() && checks.options.inventory->knows.sa_records;
  }

  // What is wrong with today's engine must not fail the search for a better one.
  bool only_ranks_engines() const {
    return engines.asked_for() && !drills.asked_for() && !drills.loses_each() &&
           checks.options.filters.empty() && !checks.has_expectations() && checks.baseline.empty();
  }

  void compare_choices(const lab::Blueprint& twin, Report& report) const {
    const Choosing setting{.twin = twin,
                           .site = site,
                           .lab = candidate.options,
                           .run = checks.options,
                           .name_map = name_map,
                           .today = *today,
                           .time_to_start = time_to_start,
                           .engine_is_a_guess = engine_is_a_guess()};
    try {
      if (engines.asked_for()) engines.rank(setting, report);
      if (drills.loses_each()) rank_failures(setting, meant.get(), report);
    } catch (const Interrupted& stop) {
      report.results.incomplete = stop.what();
    }
  }

  // Each of these has labs of its own.
  void play_the_rest(const lab::Blueprint& twin, Report& report) const {
    const auto began = lab::Clock::now();
    if (today) compare_choices(twin, report);
    if (drills.asked_for() && report.results.incomplete.empty()) {
      drills.play({.blueprint = twin,
                   .lab = candidate.options,
                   .run = checks.options,
                   .engine_is_a_guess = engine_is_a_guess()},
                  report);
    }
    if (report.candidate->older && report.results.incomplete.empty())
      compare_on_twin(twin, candidate.options, drills.old(), report);
    report.results.facts.seconds +=
        std::chrono::duration<double>(lab::Clock::now() - began).count();
  }

  std::string why_hosts_are_absent() const {
    const auto& viewpoint = checks.options.inventory->recorded_by;
    if (viewpoint && !viewpoint->sees_every_port()) {
      return "the recording port could not see every host; record at a full member of the default "
             "partition to have these checked";
    }
    return checks.changes.allow_hosts_off ? "--allow-hosts-off is given" : "";
  }

  void add_configuration(Results& results, const std::vector<lab::Complaint>& complaints,
                         bool is_understood) const {
    CaseResult result = configuration_case(complaints, why_hosts_are_absent(), results.notes);
    judge(result, checks.options.deviations);
    if (!is_understood) {
      withhold_pass(result, "what the candidate objects to, and which engine routed",
                    results.notes);
    }
    if (!is_reported(result, checks.options)) return;
    if (reports.quiet && counts_as_failure(result.verdict, checks.options.strict)) {
      fmt::print(stderr, "{} fails:\n", result.check.id);
      print_complaints(complaints);
    }
    const auto place = std::ranges::find_if(
        results.cases, [&](const CaseResult& other) { return other.check.id > result.check.id; });
    results.cases.insert(place, std::move(result));
  }

  void keep_inventory(const lab::Lab& lab, PortAddress host) const {
    try {
      write_file(
          lab.folder() / "twin.json",
          inventory_json(capture_inventory(session_at(lab, host, Level::read, name_map)->fabric)));
    } catch (const CouldNotTest& error) {
      fmt::print(stderr, "The twin's inventory is not kept: {}\n", printable(error.what()));
    }
  }

  ExitStatus rehearse() {
    RunOptions others{.filters = checks.options.filters};
    std::erase_if(others.filters, [](const std::string& glob) {
      return glob_matches(glob, configuration_check.id) || glob_matches(glob, engines_check.id) ||
             glob_matches(glob, failure_check::routes.id) ||
             glob_matches(glob, failure_check::intent.id);
    });
    if (drills.asked_for()) std::erase_if(others.filters, DrillFlags::names_a_check);
    validate_selection(others);
    Inventory recorded = read_inventory(inventory);
    lab::Blueprint twin = twin_of(recorded);
    if (const lab::SiteFile* file = site.file(lab::partitions_role))
      checks.partition_names = partition_names_in(*file);
    checks.read_inputs(name_map);
    if (only_ranks_engines()) checks.options.filters = {"rehearse.*"};
    if (const auto given = std::exchange(checks.options.intent, nullptr)) {
      meant = intent_for_twin(*given, recorded,
                              {!candidate.config.empty(), !candidate.partitions.empty()});
    }
    const Results cabling =
        checks.options.cabling_plan ? cabling_cases(recorded, checks.options) : Results{};
    checks.options.cabling_plan = nullptr;
    fmt::print(stderr, "Rehearsing on a twin of {}: {}\n", printable(inventory),
               recorded.summary());
    lab::Expectation expected = lab::expectation_for(
        std::move(recorded), twin, {!candidate.config.empty(), !candidate.partitions.empty()});
    checks.options.inventory = std::make_shared<Inventory>(std::move(expected.inventory));

    Report report{.command = "rehearse"};
    try {
      lab::heeding_trouble([&] { run_on_twin(twin, report); });
      if (report.results.incomplete.empty()) play_the_rest(twin, report);
    } catch (const lab::LabTrouble& trouble) {
      report = {.command = "rehearse", .results = {facts_of_this_host()}};
      add_error(report.results, run_step::lab, trouble.what());
    } catch (const CouldNotTest& error) {
      report.results = unreachable(error.what());
    }
    add_cases(cabling, report.results);
    for (const std::string& limit : expected.limits) {
      report.results.notes.emplace_back("The twin does not reproduce " + limit,
                                        Note::Kind::twin_limit);
    }
    add_source_notes({inventory, *checks.options.inventory, recorded_lmc}, candidate, site,
                     report.results.notes);
    if (candidate.config.empty()) {
      report.results.notes.emplace_back(
          "The twin was routed by the candidate's default engine, which says nothing of any other",
          Note::Kind::twin_limit, "--opensm-config");
    }
    if (engine_is_a_guess()) excuse_default_engine(report.results);
    reword_hardware_skips(report.results);
    drop_what_the_twin_skips(checks.earlier.results, report.results);
    checks.compare_with_baseline(report);
    const ExitStatus status = reports.publish(report);
    engines.save_best(report);
    return status;
  }
};

Action declare_rehearse(Flags& flags) {
  const auto command = std::make_shared<Rehearse>();
  command->declare(flags);
  return [command] {
    lab::preload_shim();
    return static_cast<ExitStatus>(
        lab::supervise([&] { return static_cast<int>(command->rehearse()); }));
  };
}

const CommandRegistration rehearse_command({
    .name = "rehearse",
    .summary = "Try an SM or its configuration on a simulated twin of a recorded fabric",
    .example =
        "  ibconform rehearse before.json --opensm /opt/new/sbin/opensm\n"
        "  ibconform rehearse before.json --opensm-config opensm.conf --partitions new.conf\n"
        "  ibconform rehearse before.json --opensm-config opensm.conf --engines all\n"
        "  ibconform rehearse before.json --opensm-config opensm.conf --lose each\n"
        "  ibconform rehearse before.json --drill '*' --from /usr/sbin/opensm --opensm new/opensm",
    .declare = declare_rehearse,
    .job = Job::try_out,
});

}  // namespace
}  // namespace ibconform
