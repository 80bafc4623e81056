#include "tools/ibconform/rehearsal/drill_flags.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/interrupt.h"
#include "harness/base/terminal.h"
#include "harness/base/text.h"
#include "harness/runner/drill_run.h"
#include "harness/trials/drills.h"
#include "tools/ibconform/rehearsal/candidate.h"
#include "tools/ibconform/rehearsal/twin.h"

namespace ibconform {
namespace {

bool has_act(const lab::Drill& drill, const std::function<bool(const lab::Act&)>& wanted) {
  return std::ranges::any_of(
      drill.steps, [&](const lab::Step& step) { return std::ranges::any_of(step.acts, wanted); });
}

bool is_random(const lab::Drill& drill) {
  return has_act(drill, [](const lab::Act& act) { return act.verb == lab::Verb::random; });
}

bool loses_a_switch(const lab::Drill& drill) {
  return has_act(
      drill, [](const lab::Act& act) { return std::ranges::count(act.operands, "@switch") > 0; });
}

}  // namespace

void DrillFlags::declare(Flags& flags) {
  flags
      .add("--drill", patterns_,
           "Play the drills, or the drill files, that match; may be repeated. See `drills`")
      .value_name("GLOB");
  flags
      .add("--lose", plan_.lose,
           "The switch or host that dies in a drill, or `each` to rank every single failure; may "
           "be repeated")
      .value_name("NODE");
  flags.add("--from", old_program_, "The OpenSM that runs today, for a rolling upgrade")
      .value_name("OPENSM");
  flags.add("--from-config", old_config_, "The options of the OpenSM that runs today")
      .value_name("FILE");
  flags.add("--seed", plan_.seed, "Chooses the events of the drill `random` (default 1)");
  flags
      .add("--save-drill", saved_,
           "Where a failing random drill goes, cut down (default random-SEED.drill)")
      .output();
}

bool DrillFlags::names_a_check(const std::string& filter) {
  const std::string id = filter.substr(0, filter.find('/'));
  return std::ranges::any_of(drill_checks(),
                             [&](const Check& check) { return glob_matches(id, check.id); });
}

void DrillFlags::read_inputs(const lab::Blueprint& twin, const SmOptions& recorded,
                             const LabFlags& candidate) {
  loses_each_ = std::erase_if(plan_.lose, [](const std::string& name) {
                  return lower_case(name) == "each";
                }) > 0;
  const bool upgrades = !old_program_.empty() || !old_config_.empty();
  keys_are_a_guess_ = old_config_.empty() && candidate.config.empty();
  drills_ = lab::drills_named(patterns_);
  if (upgrades && std::ranges::none_of(drills_, &lab::Drill::from_old)) {
    drills_.push_back(lab::drills_named({"upgrade"}).at(0));
  }
  if (!plan_.lose.empty() && std::ranges::none_of(drills_, loses_a_switch)) {
    drills_.push_back(lab::drills_named({"switch-dies"}).at(0));
  }
  for (std::string& name : plan_.lose) {
    const Guid node = lab::find_named(twin.fabric, name).node;
    if (name.starts_with('@') || name.find_first_of(" ;#") != name.npos) name = to_text(node);
  }
  if (upgrades) {
    const lab::Site site = announce_site(old_config_, "");
    old_ = {
        lab::find_opensm(old_program_.empty() ? candidate.options.opensm : old_program_, "--from"),
        old_config_.empty() ? recorded : site.config.settings, site.config};
    older_ = identified(old_.opensm.program, old_program_.empty() ? "--opensm" : "--from");
    if (old_config_.empty()) {
      notes_.emplace_back(
          "The SM that runs today had the options that the inventory implies, and OpenSM's default "
          "keys: give --from-config");
    }
  } else if (!drills_.empty() && std::ranges::all_of(drills_, &lab::Drill::from_old)) {
    throw UsageError("the drill " + drills_[0].name + " needs --from or --from-config");
  }
  // Their mistakes show now, and not after the checks.
  for (const lab::Drill& drill : drills_) drill_job(drill, {.blueprint = twin}, plan_);
  if (twin.standbys.empty() && std::ranges::any_of(drills_, &lab::Drill::with_standby)) {
    notes_.emplace_back("The inventory has no standby SM, so the drills that need one added it");
  }
}

void DrillFlags::save_shortest(const lab::Drill& drill, const DrillSetting& setting,
                               Report& failure) const {
  if (failure.drills->drills[0].steps.empty()) return;
  lab::Drill shortest = shrunk(planned(drill, setting.blueprint, plan_), setting, failure);
  shortest.about =
      fmt::format("The fewest events of {} with seed {} that fail", drill.name, plan_.seed);
  const std::string path =
      saved_.empty() ? fmt::format("{}-{}.drill", drill.name, plan_.seed) : saved_;
  std::vector<std::string> events;
  for (const lab::Step& step : shortest.steps) events.push_back(step.text());
  std::string fate = "`--drill " + printable(path) + "` plays them again";
  try {
    write_file(path, file_text(shortest));
  } catch (const UsageError& error) {
    fate = printable(error.what());
  }
  failure.results.notes.push_back(fmt::format("The drill {} fails with only these events: {}. {}",
                                              drill.name, fmt::join(events, ", "), fate));
}

// No record says which sm_key the SMs have, and with a key of zero the two get along. So this is
// a warning until an options file says, and the rest of the drill is played in the way that works.
void DrillFlags::replay_without_key(const lab::Drill& drill, DrillSetting setting,
                                    Report& outcome) const {
  const auto is_of_master = [](const CaseResult& result) {
    return result.check.id == "drill.master";
  };
  const auto failed = std::ranges::find_if(outcome.results.cases, is_of_master);
  if (failed == outcome.results.cases.end() || failed->findings.empty() ||
      failed->findings[0].symptom != hidden_key_symptom) {
    return;
  }
  Finding warning = failed->findings[0];
  warning.advisory = true;
  warning.actual +=
      ". This is so with every sm_key but 0; --opensm-config would say which you have";
  setting.blueprint.settings["sm_key"] = "0";
  if (!setting.lab.keep.empty()) setting.lab.keep += "/drill-" + drill.name;
  lab::run_jobs({drill_job(drill, setting, plan_)}, 1, [&](size_t, const lab::JobOutcome& again) {
    outcome = drill_outcome(drill.name, again);
    return true;
  });
  for (CaseResult& result : outcome.results.cases) {
    if (!is_of_master(result)) continue;
    result.findings.push_back(warning);
    judge(result, setting.run.deviations);
  }
  outcome.proviso = "the upgrade needs sm_key 0 in the new SM's options, or it gives two masters";
  outcome.results.notes.push_back(
      not_checked("the drill " + drill.name +
                  " with OpenSM's default sm_key, which gives two masters. It was "
                  "played with `sm_key 0` in the new SM's options"));
}

// Plays a drill that failed again, to say more about it.
void DrillFlags::look_closer(const lab::Drill& drill, const DrillSetting& setting,
                             Report& outcome) const {
  if (keys_are_a_guess_) replay_without_key(drill, setting, outcome);
  if (!outcome.drills || !outcome.drills->drills.at(0).failed || !is_random(drill)) return;
  ProgressLine progress;
  progress.show("Cutting down the drill " + drill.name);
  save_shortest(drill, setting, outcome);
}

void DrillFlags::play(DrillSetting setting, Report& report) const {
  setting.old = old_;
  if (std::ranges::none_of(setting.run.filters, names_a_check)) setting.run.filters.clear();
  std::vector<const lab::Drill*> chosen;
  std::vector<lab::Job> jobs;
  std::vector<Note>& notes = report.results.notes;
  for (const lab::Drill& drill : drills_) {
    if (drill.from_old && old_.opensm.program.empty()) {
      notes.push_back(not_checked("the drill " + drill.name, "--from"));
      continue;
    }
    chosen.push_back(&drill);
    jobs.push_back(drill_job(drill, setting, plan_));
  }
  std::vector<Report> outcomes;
  for (const lab::Drill* drill : chosen) {
    outcomes.push_back(
        drill_outcome(drill->name, {.failure = "the run ended before this drill did"}));
  }
  try {
    ProgressLine progress;
    size_t done = 0;
    lab::run_jobs(
        jobs, labs_at_once(setting.blueprint.fabric),
        [&](size_t index, const lab::JobOutcome& outcome) {
          outcomes[index] = drill_outcome(chosen[index]->name, outcome);
          progress.show(fmt::format("{}/{} drills: {}", ++done, jobs.size(), chosen[index]->name));
          return true;
        });
    for (size_t index = 0; index < outcomes.size(); ++index) {
      look_closer(*chosen[index], setting, outcomes[index]);
    }
  } catch (const Interrupted& stop) {
    report.results.incomplete = stop.what();
  }
  DrillReport costs;
  for (Report& outcome : outcomes) {
    if (outcome.drills) costs.drills.push_back(outcome.drills->drills.at(0));
    if (!outcome.proviso.empty()) report.proviso = outcome.proviso;
    report.results.facts.requests += outcome.results.facts.requests;
    notes.insert(notes.end(), outcome.results.notes.begin(), outcome.results.notes.end());
    std::ranges::move(outcome.results.cases, std::back_inserter(report.results.cases));
  }
  notes.insert(notes.end(), notes_.begin(), notes_.end());
  sort_by_check(report.results);
  report.drills = std::make_shared<DrillReport>(std::move(costs));
  if (old_.opensm.program.empty()) return;
  const auto candidate = std::make_shared<Candidate>(*report.candidate);
  candidate->older = older_;
  report.candidate = candidate;
}

}  // namespace ibconform
