#include "tools/ibconform/qualify/campaign.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/interrupt.h"
#include "harness/base/terminal.h"
#include "harness/base/text.h"
#include "reports/json/results_file.h"
#include "reports/json/results_json.h"
#include "tools/lab/process/checksum.h"
#include "tools/lab/process/pool.h"
#include "tools/lab/sm/subnet_manager.h"

namespace ibconform {
namespace {

constexpr const char* not_reached = "the run ended before that";

// One lab's share of a scenario.
struct Task {
  size_t trial;
  lab::Job job;
  std::function<Results(lab::JobOutcome)> results_of;
};

std::string command_for(const Campaign& campaign, const lab::Scenario& scenario) {
  std::vector<std::string> words{"ibconform",  "qualify",    "--opensm", campaign.candidate.path,
                                 "--scenario", scenario.name};
  if (const unsigned seed = campaign.options.run.seed; seed != RunOptions().seed) {
    words.insert(words.end(), {"--seed", std::to_string(seed)});
  }
  for (const std::string& fault : campaign.options.lab.faults) {
    words.insert(words.end(), {"--fault", fault});
  }
  std::ranges::copy(campaign.deviations.as_arguments(), std::back_inserter(words));
  std::ranges::transform(words, words.begin(), shell_word);
  return printable(fmt::format("{}", fmt::join(words, " ")));
}

TrialOptions options_for(const Campaign& campaign, const lab::Scenario& scenario) {
  TrialOptions own = campaign.options;
  own.run.deviations =
      campaign.deviations.for_sm(campaign.candidate.version, scenario.name).entries;
  if (!own.lab.keep.empty()) own.lab.keep += '/' + scenario.name;
  return own;
}

Results results_of_checks(lab::JobOutcome outcome) {
  if (outcome.failure.empty()) return parse_report({"a job", std::move(outcome.bytes)}).results;
  Results results;
  add_error(results, "run.lab", "The lab can run the scenario", outcome.failure);
  return results;
}

void add_tasks(const Campaign& campaign, const lab::Scenario& scenario, size_t trial,
               std::vector<Task>& tasks) {
  const auto check = [&campaign, &scenario] {
    return json_report({.results = try_scenario(scenario, options_for(campaign, scenario))});
  };
  if (has_something_to_check(scenario, campaign.options.run.filters)) {
    tasks.push_back({trial, {check, 20 * campaign.options.patience}, results_of_checks});
  }
}

void add_part(Trial& trial, Results part) {
  // That is how a job says that the program lacks an option.
  if (!part.incomplete.empty()) {
    trial.not_run = part.incomplete;
    return;
  }
  if (trial.not_run == not_reached) trial.not_run.clear();
  add_figures(trial.results.facts, part.facts);
  std::ranges::move(part.cases, std::back_inserter(trial.results.cases));
  std::ranges::move(part.notes, std::back_inserter(trial.results.notes));
}

}  // namespace

bool Campaign::wants(const lab::Scenario& scenario) const {
  std::vector<Task> tasks;
  add_tasks(*this, scenario, 0, tasks);
  return !tasks.empty();
}

void Campaign::identify() {
  const lab::Path program = lab::find_opensm(options.lab.opensm).program;
  candidate = {.path = printable(program.string()),
               .sha256 = lab::sha256_of_file(program),
               .routing_engine = "that of each scenario"};
  const lab::Job ask{[&] { return banner_of_program(program); }, options.patience};
  lab::run_jobs({ask}, 1, [&](size_t, const lab::JobOutcome& outcome) {
    if (!outcome.failure.empty()) {
      throw CouldNotTest(fmt::format("{} --version: {}", candidate.path, outcome.failure));
    }
    candidate.version = outcome.bytes;
    return true;
  });
  const auto version = profile_of_banner(candidate.version).opensm;
  options.may_lack_options = version && version < assumed_sm.opensm;
}

std::string Campaign::run(const std::vector<lab::Scenario>& scenarios,
                          std::vector<Trial>& trials) const {
  make_memory_errors_show();
  const auto version = profile_of_banner(candidate.version).opensm;
  std::vector<Task> tasks;
  for (const lab::Scenario& scenario : scenarios) {
    const bool too_old = version && version < parse_opensm_version(scenario.since);
    if (!too_old) add_tasks(*this, scenario, trials.size(), tasks);
    trials.push_back({.name = scenario.name,
                      .about = scenario.blueprint.summary,
                      .command = command_for(*this, scenario),
                      .not_run = too_old ? "OpenSM has what that takes only since " + scenario.since
                                         : not_reached});
  }
  std::vector<lab::Job> work;
  for (const Task& task : tasks) work.push_back(task.job);

  ProgressLine progress;
  size_t done = 0;
  size_t failed = 0;
  try {
    lab::run_jobs(work, jobs, [&](size_t index, lab::JobOutcome outcome) {
      Trial& trial = trials[tasks[index].trial];
      trial.results.facts.seconds += outcome.seconds;
      Results part = tasks[index].results_of(std::move(outcome));
      failed += count_with(part.cases, Verdict::fail);
      add_part(trial, std::move(part));
      progress.show(fmt::format("{}/{} labs, {} failed", ++done, work.size(), failed));
      return failed == 0 || !options.run.fail_fast;
    });
  } catch (const Interrupted& stop) {
    return stop.what();
  }
  return "";
}

}  // namespace ibconform
