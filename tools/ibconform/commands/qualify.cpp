// ibconform qualify: everything, on built-in fabrics, for those who develop or package an SM.
#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/results/catalogue.h"
#include "tools/ibconform/cli/report_flags.h"
#include "tools/ibconform/qualify/against.h"
#include "tools/lab/process/pool.h"
#include "tools/lab/process/preload.h"

namespace ibconform {
namespace {

// A lab waits for its SM's timers for most of the time.
constexpr unsigned jobs_for_each_core = 5;

struct Qualify {
  Campaign campaign{.jobs = jobs_for_each_core * lab::usable_cores()};
  TrialOptions& options = campaign.options;
  std::vector<std::string> scenario_globs;
  bool list = false;
  unsigned patience = 30;
  AgainstFlags against;
  ReportFlags reports;

  void declare(Flags& flags) {
    flags.add("--opensm", options.lab.opensm, "The OpenSM program to qualify").value_name("PATH");
    against.declare(flags);
    flags.add("--scenario", scenario_globs, "Run only the scenarios that match; may be repeated")
        .value_name("GLOB");
    flags.add("--list", list, "List the scenarios");
    flags.add("--filter", options.run.filters, "Run only the checks that match; may be repeated")
        .value_name("GLOB");
    flags.add("--fail-fast", options.run.fail_fast, "Stop at the first failure");
    flags.add("--seed", options.run.seed,
              "Choose other ports, requests and drawn scenarios (default 1)");
    campaign.deviations.declare(flags);
    flags.add("-j,--jobs", campaign.jobs, "How many labs run at once (default 5 for each core)")
        .between(1, 1000);
    flags.add("--patience", patience, "How long the SM may take to bring a subnet up (default 30)")
        .value_name("SECONDS")
        .between(1, 3600);
    flags.add("--fault", options.lab.faults, "Put this fault into the SA's answers, as in `lab`")
        .value_name("NAME");
    flags.add("--keep", options.lab.keep, "Copy each lab's logs and files to a folder in this one")
        .value_name("DIR");
    reports.declare(flags);
  }

  bool is_chosen(const std::string& scenario) const {
    const auto matches = [&](const std::string& glob) { return glob_matches(glob, scenario); };
    return scenario_globs.empty() || std::ranges::any_of(scenario_globs, matches);
  }

  void validate_scenarios(const std::vector<lab::Scenario>& written) const {
    std::vector<std::string> names;
    for (const lab::Scenario& each : written) names.push_back(each.name);
    for (const lab::Recipe& recipe : lab::built_in_recipes())
      std::ranges::copy(recipe.names(), std::back_inserter(names));
    for (const std::string& glob : scenario_globs) {
      if (std::ranges::none_of(names, std::bind_front(glob_matches, glob))) {
        throw UsageError("--scenario " + glob + " matches none; see ibconform qualify --list");
      }
    }
  }

  std::vector<lab::Scenario> chosen_scenarios() const {
    std::vector<lab::Scenario> all = lab::built_in_scenarios();
    validate_scenarios(all);
    std::erase_if(all, [&](const lab::Scenario& each) {
      return !is_chosen(each.name) || !campaign.wants(each);
    });
    return all;
  }

  void print_list(const std::vector<lab::Scenario>& scenarios) const {
    const auto print = [](const lab::Scenario& each) {
      fmt::print("{:<18}  {}\n", each.name, each.blueprint.summary);
    };
    std::ranges::for_each(scenarios, print);
    for (const lab::DrawnScenario& each : against.drawn()) print(each.scenario);
  }

  void validate_filters() const {
    const std::vector<CaseResult>& cases = every_case();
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
    const std::string& keep = options.lab.keep;
    std::error_code error;
    if (fs::create_directory(keep, error)) fs::permissions(keep, fs::perms::owner_all, error);
    if (!fs::is_directory(keep, error) || !fs::is_empty(keep, error)) {
      throw UsageError(fmt::format("--keep: {} must be an empty folder, or a new one", keep));
    }
  }

  ExitStatus operator()() {
    validate_filters();
    const std::vector<lab::Scenario> scenarios = chosen_scenarios();
    against.draw_scenarios(campaign, std::bind_front(&Qualify::is_chosen, this));
    if (scenarios.empty() && against.drawn().empty()) {
      throw UsageError(
          "none of these scenarios runs a check that --filter names, and drawn ones need "
          "--against");
    }
    if (list) {
      print_list(scenarios);
      return ExitStatus::clean;
    }
    lab::preload_shim();
    const auto start = lab::Clock::now();
    const RunFacts host = facts_of_this_host();
    options.patience = std::chrono::seconds(patience);
    campaign.deviations.read_inputs();
    campaign.identify();
    against.read_inputs(campaign);
    const Candidate& candidate = campaign.candidate;
    const KnownDeviations known = campaign.deviations.for_sm(candidate.version);
    if (!options.lab.keep.empty()) make_keep_folder();

    std::vector<Trial> trials;
    const std::string incomplete = campaign.run(scenarios, trials);
    Report report{.command = "qualify",
                  .results = combined_results(trials, host),
                  .candidate = std::make_shared<Candidate>(candidate),
                  .qualification = std::make_shared<Qualification>(qualification_of(trials))};
    report.results.incomplete = incomplete;
    against.compare(campaign, scenarios, report);
    RunFacts& facts = report.results.facts;
    facts.sm = candidate.version;
    facts.level = Level::disruptive;
    facts.seed = options.run.seed;
    facts.seconds = std::chrono::duration<double>(lab::Clock::now() - start).count();
    known.describe_in(report.results);
    return reports.publish(report);
  }
};

const CommandRegistration qualify_command({
    .name = "qualify",
    .summary = "Try a build of OpenSM with every check, on many simulated fabrics",
    .example = "  ibconform qualify --opensm /opt/new/sbin/opensm --junit qualify.xml\n"
               "  ibconform qualify --opensm /opt/new/sbin/opensm --against /usr/sbin/opensm\n"
               "  ibconform qualify --opensm /opt/new/sbin/opensm --scenario ftree --keep logs",
    .declare = action_of<Qualify>,
    .job = Job::try_out,
});

}  // namespace
}  // namespace ibconform
