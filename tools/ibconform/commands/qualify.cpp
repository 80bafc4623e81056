// ibconform qualify: everything, on built-in fabrics, for those who develop or package an SM.
#include <fmt/format.h>

#include <algorithm>

#include "harness/base/interrupt.h"
#include "harness/base/terminal.h"
#include "harness/base/text.h"
#include "harness/results/candidate.h"
#include "harness/results/qualification.h"
#include "harness/runner/catalogue.h"
#include "reports/json/results_file.h"
#include "reports/json/results_json.h"
#include "tools/ibconform/cli/deviation_flags.h"
#include "tools/ibconform/cli/report_flags.h"
#include "tools/ibconform/qualify/trial.h"
#include "tools/lab/process/checksum.h"
#include "tools/lab/process/pool.h"
#include "tools/lab/process/preload.h"
#include "tools/lab/sm/subnet_manager.h"

namespace ibconform {
namespace {

// A lab waits for its SM's timers for most of the time.
constexpr unsigned jobs_for_each_core = 5;

std::string scenario_table(const Qualification& qualification) {
  auto rows = scenario_rows(qualification);
  rows.insert(rows.begin(), scenario_columns());
  size_t width = 0;
  for (const auto& row : rows) width = std::max(width, row[0].size());
  std::string text;
  for (const auto& row : rows) {
    text += fmt::format("{:<{}}  {:<7}  {:>5}  {:>6}  {:>7}\n", row[0], width, row[1], row[2],
                        row[3], row[4]);
  }
  return text;
}

struct Qualify {
  TrialOptions options;
  std::vector<std::string> scenario_globs;
  std::string keep;
  bool list = false;
  unsigned jobs = jobs_for_each_core * lab::usable_cores();
  unsigned patience = 30;
  DeviationFlags deviations;
  ReportFlags reports;

  void declare(Flags& flags) {
    flags.add("--opensm", options.lab.opensm, "The OpenSM program to qualify").value_name("PATH");
    flags.add("--scenario", scenario_globs, "Run only the scenarios that match; may be repeated")
        .value_name("GLOB");
    flags.add("--list", list, "List the scenarios");
    flags.add("--filter", options.run.filters, "Run only the checks that match; may be repeated")
        .value_name("GLOB");
    flags.add("--fail-fast", options.run.fail_fast, "Stop at the first failure");
    flags.add("--seed", options.run.seed, "Choose another sample of ports (default 1)");
    deviations.declare(flags);
    flags.add("-j,--jobs", jobs, "How many labs run at once (default 5 for each core)")
        .between(1, 1000);
    flags.add("--patience", patience, "How long the SM may take to start or end (default 30)")
        .value_name("SECONDS")
        .between(1, 3600);
    flags.add("--fault", options.lab.faults, "Put this fault into the SA's answers, as in `lab`")
        .value_name("NAME");
    flags.add("--keep", keep, "Copy each lab's logs and files to a folder in this one")
        .value_name("DIR");
    reports.declare(flags);
  }

  std::vector<lab::Scenario> chosen_scenarios() const {
    std::vector<lab::Scenario> all = lab::built_in_scenarios();
    for (const std::string& glob : scenario_globs) {
      const auto matches = [&](const lab::Scenario& each) { return glob_matches(glob, each.name); };
      if (std::ranges::none_of(all, matches)) {
        throw UsageError("--scenario " + glob + " matches none; see ibconform qualify --list");
      }
    }
    std::erase_if(all, [&](const lab::Scenario& each) {
      const auto matches = [&](const std::string& glob) { return glob_matches(glob, each.name); };
      return (!scenario_globs.empty() && std::ranges::none_of(scenario_globs, matches)) ||
             !has_something_to_check(each, options.run.filters);
    });
    if (all.empty()) throw UsageError("none of these scenarios runs a check that --filter names");
    return all;
  }

  void validate_filters() const {
    const std::vector<CaseResult> cases = every_case();
    for (const std::string& glob : options.run.filters) {
      const auto is_named = [&](const CaseResult& each) { return is_named_by(each, {glob}); };
      if (std::ranges::none_of(cases, is_named)) {
        throw UsageError("--filter " + glob + " matches no check; see ibconform list");
      }
    }
  }

  // Private, because the SMs' options hold keys.
  void make_keep_folder() const {
    namespace fs = std::filesystem;
    std::error_code error;
    if (fs::create_directory(keep, error)) fs::permissions(keep, fs::perms::owner_all, error);
    if (!fs::is_directory(keep, error) || !fs::is_empty(keep, error)) {
      throw UsageError(fmt::format("--keep: {} must be an empty folder, or a new one", keep));
    }
  }

  Candidate identify() const {
    const lab::Path program = lab::find_opensm(options.lab.opensm).program;
    Candidate candidate{.path = printable(program.string()),
                        .sha256 = lab::sha256_of_file(program)};
    const lab::Job ask{[&] { return banner_of_program(program); }, options.patience};
    lab::run_jobs({ask}, 1, [&](size_t, const lab::JobOutcome& outcome) {
      if (!outcome.failure.empty()) {
        throw CouldNotTest(fmt::format("{} --version: {}", candidate.path, outcome.failure));
      }
      candidate.version = outcome.bytes;
      return true;
    });
    return candidate;
  }

  std::string command_for(const lab::Scenario& scenario, const Candidate& candidate) const {
    std::string command = fmt::format("ibconform qualify --opensm {} --scenario {}",
                                      shell_word(candidate.path), scenario.name);
    if (options.run.seed != RunOptions().seed)
      command += fmt::format(" --seed {}", options.run.seed);
    for (const std::string& fault : options.lab.faults) command += " --fault " + shell_word(fault);
    for (const std::string& word : deviations.as_arguments()) command += ' ' + shell_word(word);
    return printable(command);
  }

  lab::Job job_for(const lab::Scenario& scenario, const Candidate& candidate) const {
    const auto work = [this, &scenario, &candidate] {
      TrialOptions own = options;
      own.run.deviations = deviations.for_sm(candidate.version, scenario.name).entries;
      if (!keep.empty()) own.lab.keep = lab::Path(keep) / scenario.name;
      return json_report({.results = try_scenario(scenario, own)});
    };
    return {work, 20 * options.patience};
  }

  static void take_outcome(Trial& trial, lab::JobOutcome outcome) {
    trial.not_run.clear();
    if (outcome.failure.empty()) {
      trial.results = parse_report({trial.name, std::move(outcome.bytes)}).results;
    } else {
      add_error(trial.results, "run.lab", "The lab can run the scenario", outcome.failure);
    }
    trial.results.facts.seconds = outcome.seconds;
  }

  // Returns why it stopped early, if it did not mean to.
  std::string run_all(const std::vector<lab::Scenario>& scenarios, const Candidate& candidate,
                      std::vector<Trial>& trials) const {
    const auto version = profile_of_banner(candidate.version).opensm;
    std::vector<lab::Job> work;
    std::vector<size_t> trial_of_job;
    for (const lab::Scenario& scenario : scenarios) {
      Trial& trial = trials.emplace_back(
          Trial{scenario.name, scenario.blueprint.summary, command_for(scenario, candidate)});
      if (version && version < parse_opensm_version(scenario.since)) {
        trial.not_run = "OpenSM has what that takes only since " + scenario.since;
        continue;
      }
      trial.not_run = "the run ended before that";
      work.push_back(job_for(scenario, candidate));
      trial_of_job.push_back(trials.size() - 1);
    }
    ProgressLine progress;
    size_t done = 0;
    size_t failed = 0;
    try {
      lab::run_jobs(work, jobs, [&](size_t job, lab::JobOutcome outcome) {
        Trial& trial = trials[trial_of_job[job]];
        take_outcome(trial, std::move(outcome));
        failed += count_with(trial.results.cases, Verdict::fail) > 0 ? 1 : 0;
        progress.show(fmt::format("{}/{} scenarios, {} failed", ++done, work.size(), failed));
        return failed == 0 || !options.run.fail_fast;
      });
    } catch (const Interrupted& stop) {
      return stop.what();
    }
    return "";
  }

  ExitStatus operator()() {
    validate_filters();
    const std::vector<lab::Scenario> scenarios = chosen_scenarios();
    if (list) {
      for (const lab::Scenario& each : scenarios) {
        fmt::print("{:<18}  {}\n", each.name, each.blueprint.summary);
      }
      return ExitStatus::clean;
    }
    lab::preload_shim();
    const auto start = lab::Clock::now();
    const RunFacts host = facts_of_this_host();
    options.patience = std::chrono::seconds(patience);
    deviations.read_inputs();
    Candidate candidate = identify();
    candidate.routing_engine = "that of each scenario";
    const KnownDeviations known = deviations.for_sm(candidate.version);
    if (!keep.empty()) make_keep_folder();

    std::vector<Trial> trials;
    const std::string incomplete = run_all(scenarios, candidate, trials);
    Report report{.command = "qualify",
                  .results = combined_results(trials, host),
                  .candidate = std::make_shared<Candidate>(candidate),
                  .qualification = std::make_shared<Qualification>(qualification_of(trials))};
    report.results.incomplete = incomplete;
    RunFacts& facts = report.results.facts;
    facts.sm = candidate.version;
    facts.level = Level::disruptive;
    facts.seed = options.run.seed;
    facts.seconds = std::chrono::duration<double>(lab::Clock::now() - start).count();
    known.describe_in(report.results);
    if (!reports.quiet) reports.print(scenario_table(*report.qualification));
    return reports.publish(report);
  }
};

Action declare_qualify(Flags& flags) {
  const auto command = std::make_shared<Qualify>();
  command->declare(flags);
  return [command] { return (*command)(); };
}

const CommandRegistration qualify_command({
    .name = "qualify",
    .summary = "Try a build of OpenSM with every check, on many simulated fabrics",
    .example = "  ibconform qualify --opensm /opt/new/sbin/opensm --junit qualify.xml\n"
               "  ibconform qualify --opensm /opt/new/sbin/opensm --scenario ftree --keep logs",
    .declare = declare_qualify,
});

}  // namespace
}  // namespace ibconform
