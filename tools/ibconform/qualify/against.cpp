#include "tools/ibconform/qualify/against.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/text.h"
#include "tools/ibconform/rehearsal/candidate.h"
#include "tools/lab/behaviour/known_records.h"
#include "tools/lab/drills/plan.h"

namespace ibconform {
namespace {

bool has_failed_to_start(const Results& results, const std::string& scenario) {
  return std::ranges::any_of(results.cases, [&](const CaseResult& result) {
    return result.scenario == scenario && result.verdict == Verdict::fail &&
           result.check.id == qualify_check::starts.id;
  });
}

void fail_scenarios(const BuildDifferences& differences, std::vector<Qualification::Row> drawn,
                    Report& report) {
  const auto qualification = std::make_shared<Qualification>(*report.qualification);
  std::ranges::move(drawn, std::back_inserter(qualification->scenarios));
  for (Qualification::Row& row : qualification->scenarios) {
    for (const BuildDifference& each : differences.all) {
      if (each.accepted || std::ranges::count(each.scenarios, row.name) == 0) continue;
      row.verdict = Verdict::fail;
      ++row.cases;
      ++row.failed;
    }
    if (row.verdict == Verdict::skipped && differences.compared.contains(row.name))
      row.verdict = Verdict::pass;
  }
  report.qualification = qualification;
}

}  // namespace

void AgainstFlags::declare(Flags& flags) {
  flags.add("--against", program_, "Also fail for whatever this OpenSM does differently")
      .value_name("OPENSM")
      .not_empty();
  flags.add("--accept", accept_files_, "Accept the differences in this file; may be repeated")
      .value_name("FILE");
}

void AgainstFlags::read_inputs(const Campaign& campaign) {
  if (program_.empty()) {
    if (!accept_files_.empty()) throw UsageError("--accept needs --against");
    return;
  }
  for (const std::string& path : accept_files_) {
    std::ranges::move(parse_meant_differences(read_text_file(path, 4 * mebibyte)),
                      std::back_inserter(meant_));
  }
  older_ = identified(lab::find_opensm(program_, "--against").program, "--against",
                      campaign.options.patience);
}

void AgainstFlags::draw_scenarios(const Campaign& campaign,
                                  const std::function<bool(const std::string&)>& is_chosen) {
  if (program_.empty()) return;
  for (const lab::Recipe& recipe : lab::built_in_recipes()) {
    for (const std::string& name : recipe.names()) {
      if (is_chosen(name)) drawn_.push_back(draw_scenario(recipe, name, campaign.options.run.seed));
    }
  }
}

std::string AgainstFlags::command_for(const Campaign& campaign,
                                      const lab::Scenario& scenario) const {
  return fmt::format("{} --against {} --filter {}", campaign.command_for(scenario),
                     shell_word(older_.path), same_behaviour_check.id);
}

Pairing AgainstFlags::pairing_for(const Campaign& campaign, const lab::Scenario& scenario) const {
  lab::LabOptions of_new = campaign.options.lab;
  of_new.patience = campaign.options.patience;
  lab::LabOptions of_old = of_new;
  of_old.opensm = program_;
  of_old.faults.clear();
  return {scenario.name,
          command_for(campaign, scenario),
          std::make_shared<Pairing::Side>(Pairing::Side{scenario.blueprint, of_old}),
          std::make_shared<Pairing::Side>(Pairing::Side{scenario.blueprint, of_new}),
          {.dice = lab::Dice(campaign.options.run.seed).of(scenario.name),
           .numbers = lab::numbers_in_policy(scenario.blueprint),
           .with_dumps = true}};
}

// Those without events come first, as they are the quickest to repeat.
std::vector<Pairing> AgainstFlags::pairings_for(const Campaign& campaign,
                                                const std::vector<lab::Scenario>& scenarios,
                                                Report& report) const {
  std::vector<Pairing> all;
  std::vector<std::string> left_out;
  const auto is_left_out = [&](const lab::Scenario& scenario) {
    if (!is_too_old(older_.version, scenario) && !is_too_old(campaign.candidate.version, scenario))
      return false;
    left_out.push_back(scenario.name);
    return true;
  };
  for (const lab::Scenario& scenario : scenarios) {
    if (is_left_out(scenario)) continue;
    const Pairing quiet = all.emplace_back(pairing_for(campaign, scenario));
    if (has_failed_to_start(report.results, scenario.name)) continue;
    for (const lab::Drill& drill : drills_for(scenario, {})) {
      try {
        const auto ready = planned(drill, scenario.blueprint, {.seed = campaign.options.run.seed});
        all.emplace_back(quiet).script.drill = ready;
      } catch (const lab::Unfit&) {
        // The drill's own cases say what the fabric lacks.
      }
    }
  }
  for (const lab::DrawnScenario& drawn : drawn_) {
    if (is_left_out(drawn.scenario)) continue;
    lab::Script& script = all.emplace_back(pairing_for(campaign, drawn.scenario)).script;
    script.drill = drawn.drill;
    script.revisions = drawn.revisions;
    script.restart_options = drawn.restart_options;
    script.with_writes = drawn.with_writes;
  }
  if (!left_out.empty()) {
    report.results.notes.push_back(
        not_checked("whether the builds differ in scenarios that one is too old for: " +
                    list_of(left_out, 20)));
  }
  std::stable_partition(all.begin(), all.end(),
                        [](const Pairing& each) { return !each.script.drill; });
  return all;
}

void AgainstFlags::note_unused_lines(const BuildDifferences& differences, Results& results) const {
  std::vector<std::string> unused;
  for (const MeantDifference& meant : meant_) {
    const auto is_covered = [&](const BuildDifference& each) {
      return std::ranges::any_of(each.scenarios, [&](const std::string& scenario) {
        return meant.covers(each.name(), scenario);
      });
    };
    if (std::ranges::none_of(differences.all, is_covered)) unused.push_back(meant.place);
  }
  if (!unused.empty()) {
    results.notes.emplace_back("No difference was found for " + list_of(unused, 10));
  }
}

void AgainstFlags::compare(const Campaign& campaign, const std::vector<lab::Scenario>& scenarios,
                           Report& report) const {
  Results& results = report.results;
  if (program_.empty() || !results.incomplete.empty()) return;
  const bool fail_fast = campaign.options.run.fail_fast;
  if (fail_fast && count_with(results.cases, Verdict::fail) > 0) {
    return results.notes.push_back(
        not_checked("whether the builds differ, as --fail-fast ended the run before that"));
  }
  BuildDifferences differences =
      compare_builds(pairings_for(campaign, scenarios, report),
                     {.jobs = campaign.jobs, .fail_fast = fail_fast, .meant = meant_}, results);
  differences.older = older_;
  if (differences.samples == 0 && results.incomplete.empty()) {
    results.incomplete = "no scenario could be compared";
  }
  std::ranges::move(cases_of(differences), std::back_inserter(results.cases));
  sort_by_check(results);
  note_unused_lines(differences, results);
  std::vector<Qualification::Row> rows;
  for (const lab::DrawnScenario& drawn : drawn_) {
    const lab::Scenario& scenario = drawn.scenario;
    rows.push_back({scenario.name, scenario.blueprint.summary, command_for(campaign, scenario)});
  }
  fail_scenarios(differences, std::move(rows), report);
  report.differences = std::make_shared<BuildDifferences>(std::move(differences));
}

void compare_on_twin(const lab::Blueprint& twin, const lab::LabOptions& options,
                     const lab::SmBuild& old, Report& report) {
  // It decides nothing, and a twin may be large.
  constexpr size_t runs = 4;
  constexpr size_t large = 5000;
  Pairing::Side newer{twin, options};
  newer.options.keep.clear();
  Pairing::Side older = newer;
  older.options.opensm = old.opensm.program;
  older.options.faults.clear();
  older.blueprint.site = old.site;
  older.blueprint.settings = overlaid(
      old.settings, {{"sm_priority", std::to_string(twin.settings.number("sm_priority"))}});
  const Pairing pairing{.older = std::make_shared<Pairing::Side>(std::move(older)),
                        .newer = std::make_shared<Pairing::Side>(std::move(newer)),
                        .script = {.numbers = lab::numbers_in_policy(twin)}};
  Results own;
  BuildDifferences differences = compare_builds(
      {pairing}, {.runs = runs, .jobs = twin.fabric.nodes.size() > large ? 2U : 4U}, own);
  differences.older = report.candidate->older.value();
  report.results.incomplete = own.incomplete;
  for (const CaseResult& error : own.cases) {
    report.results.notes.push_back(not_checked("what the upgrade changes, as " + error.reason));
  }
  if (own.cases.empty() && own.incomplete.empty()) {
    report.differences = std::make_shared<BuildDifferences>(std::move(differences));
  }
}

}  // namespace ibconform
