#include "tools/ibconform/qualify/campaign.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/interrupt.h"
#include "harness/base/terminal.h"
#include "harness/base/text.h"
#include "harness/results/catalogue.h"
#include "harness/results/run_steps.h"
#include "harness/runner/drill_run.h"
#include "reports/json/results_file.h"
#include "reports/json/results_json.h"
#include "tools/ibconform/rehearsal/candidate.h"
#include "tools/ibconform/rehearsal/drill_runs.h"
#include "tools/lab/process/pool.h"
#include "tools/lab/sm/subnet_manager.h"

namespace ibconform {
namespace {

constexpr const char* not_reached = "the run ended before that";

// One lab's share of a scenario.
struct Task {
  Trial* trial;
  lab::Job job;
  std::function<Results(lab::JobOutcome)> results_of;
};

TrialOptions options_for(const Campaign& campaign, const lab::Scenario& scenario) {
  TrialOptions own = campaign.options;
  own.lab.patience = own.patience;
  own.run.diff_options = std::make_shared<DiffOptions>();
  own.run.deviations =
      campaign.deviations.for_sm(campaign.candidate.version, scenario.name).entries;
  if (!own.lab.keep.empty()) own.lab.keep += '/' + scenario.name;
  return own;
}

Results results_of_checks(lab::JobOutcome outcome) {
  if (outcome.failure.empty()) return parse_report({"a job", std::move(outcome.bytes)}).results;
  Results results;
  add_error(results, run_step::lab, outcome.failure);
  return results;
}

// An upgrade goes from the build to itself, which still tries each handover and restart.
std::string play_drill(const lab::Drill& drill, const lab::Scenario& scenario,
                       TrialOptions options) {
  const lab::Blueprint& blueprint = scenario.blueprint;
  if (!options.lab.keep.empty()) std::filesystem::create_directory(options.lab.keep += "-drills");
  const DrillSetting setting{
      .blueprint = blueprint,
      .lab = options.lab,
      .old = {lab::find_opensm(options.lab.opensm), blueprint.settings, blueprint.site},
      .run = options.run,
      .is_of_scenario = true};
  return drill_job(drill, setting, {.seed = options.run.seed}).work();
}

bool failed_to_start(const Trial& trial) {
  return std::ranges::any_of(trial.results.cases, [](const CaseResult& result) {
    return result.verdict == Verdict::fail && result.check.id == qualify_check::starts.id;
  });
}

// A job is forked when its turn comes, so it sees what `trial` has learnt by then.
void add_tasks(const Campaign& campaign, const lab::Scenario& scenario, Trial& trial,
               std::vector<Task>& tasks) {
  const std::vector<std::string>& filters = campaign.options.run.filters;
  const lab::Clock::duration limit = 20 * campaign.options.patience;
  if (filters.empty() || has_something_to_check(scenario, filters)) {
    const auto check = [&] {
      return json_report({.results = try_scenario(scenario, options_for(campaign, scenario))});
    };
    tasks.push_back({&trial, {check, limit}, results_of_checks});
  }
  for (const lab::Drill& drill : drills_for(scenario, filters)) {
    const auto play = [&, drill] {
      if (failed_to_start(trial)) return json_report({.results = {facts_of_this_host()}});
      return play_drill(drill, scenario, options_for(campaign, scenario));
    };
    const auto read = [name = drill.name](const lab::JobOutcome& outcome) {
      return drill_outcome(name, outcome).results;
    };
    tasks.push_back({&trial, {play, limit / 2}, read});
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

bool is_too_old(const std::string& banner, const lab::Scenario& scenario) {
  const auto version = profile_of_banner(banner).opensm;
  return version && version < parse_opensm_version(scenario.since);
}

std::vector<lab::Drill> drills_for(const lab::Scenario& scenario,
                                   const std::vector<std::string>& filters) {
  std::vector<lab::Drill> chosen;
  for (const std::string& name : scenario.drills) {
    const std::vector<TextFile> own = lab::drills_of_scenarios();
    const auto file = std::ranges::find(own, name, &TextFile::path);
    std::ranges::copy(
        file != own.end() ? std::vector{lab::parse_drill(*file)} : lab::drills_named({name}),
        std::back_inserter(chosen));
  }
  std::erase_if(chosen, [&](const lab::Drill& drill) {
    const auto is_asked_for = [&](const Check& check) {
      return is_named_by({check, drill.name}, filters);
    };
    return !filters.empty() && std::ranges::none_of(drill_checks(), is_asked_for);
  });
  return chosen;
}

std::string Campaign::command_for(const lab::Scenario& scenario) const {
  std::vector<std::string> words{"ibconform",    "qualify",    "--opensm",
                                 candidate.path, "--scenario", scenario.name};
  if (const unsigned seed = options.run.seed; seed != RunOptions().seed) {
    words.insert(words.end(), {"--seed", std::to_string(seed)});
  }
  for (const std::string& fault : options.lab.faults) {
    words.insert(words.end(), {"--fault", fault});
  }
  std::ranges::copy(deviations.as_arguments(), std::back_inserter(words));
  std::ranges::transform(words, words.begin(), shell_word);
  return printable(fmt::format("{}", fmt::join(words, " ")));
}

bool Campaign::wants(const lab::Scenario& scenario) const {
  std::vector<Task> tasks;
  Trial trial;
  add_tasks(*this, scenario, trial, tasks);
  return !tasks.empty();
}

void Campaign::identify() {
  make_memory_errors_show();
  const auto [path, banner, sha256] =
      identified(lab::find_opensm(options.lab.opensm).program, "--opensm", options.patience);
  candidate = {
      .path = path, .version = banner, .sha256 = sha256, .routing_engine = "that of each scenario"};
  const auto version = profile_of_banner(candidate.version).opensm;
  options.may_lack_options = version && version < assumed_sm.opensm;
}

std::string Campaign::run(const std::vector<lab::Scenario>& scenarios,
                          std::vector<Trial>& trials) const {
  std::vector<Task> tasks;
  trials.reserve(trials.size() + scenarios.size());  // The tasks point into it.
  for (const lab::Scenario& scenario : scenarios) {
    const bool too_old = is_too_old(candidate.version, scenario);
    trials.push_back({.name = scenario.name,
                      .about = scenario.blueprint.summary,
                      .command = command_for(scenario),
                      .not_run = too_old ? "OpenSM has what that takes only since " + scenario.since
                                         : not_reached});
    if (!too_old) add_tasks(*this, scenario, trials.back(), tasks);
  }
  std::vector<lab::Job> work;
  for (const Task& task : tasks) work.push_back(task.job);

  ProgressLine progress;
  size_t done = 0;
  size_t failed = 0;
  try {
    lab::run_jobs(work, jobs, [&](size_t index, lab::JobOutcome outcome) {
      Trial& trial = *tasks[index].trial;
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
