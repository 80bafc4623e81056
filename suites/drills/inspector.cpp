#include "suites/drills/inspector.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/interrupt.h"
#include "harness/base/text.h"
#include "harness/fabric/live_deadlock.h"
#include "harness/inventory/capture/capture.h"
#include "harness/results/advice.h"
#include "harness/results/change_findings.h"
#include "suites/drills/registrations.h"

namespace ibconform::drills {
namespace {

Invariant invariant_of(const Check& check) {
  return std::ranges::find_if(
             borrowed_checks(),
             [&](const auto& entry) { return glob_matches(entry.first, check.id); })
      ->second;
}

bool is_on(const lab::SmSettings& settings, const std::string& option) {
  return settings.contains(option) && settings.at(option) == "TRUE";
}

// These engines keep routes apart by their SLs, which therefore change with the routes.
bool deals_out_sls(const lab::SmSettings& settings) {
  const auto engines = settings.find("routing_engine");
  return engines != settings.end() &&
         std::ranges::any_of(std::array{"lash", "dfsssp", "nue"}, [&](const char* engine) {
           return engines->second.find(engine) != std::string::npos;
         });
}

void forget_sls(Inventory& inventory) {
  inventory.has_path_sls = false;
  for (RecordedNode& node : inventory.nodes) {
    for (RecordedPort& port : node.ports) port.settings.forget(PortInfoRecord::master_sm_sl);
  }
}

}  // namespace

Breaches breaches_of(const lab::Unrest& unrest, const Inventory& hardware, const NameMap& names) {
  constexpr std::pair<Invariant, const char*> by_kind[] = {
      {Invariant::alive, "an SM died"},
      {Invariant::master, "a second master"},
      {Invariant::master, hidden_key_symptom},
      {Invariant::master, "no master"},
      {Invariant::master, "a second master"},
      {Invariant::master, "the master does not hand over"},
      {Invariant::master, "an SM is stuck"},
      {Invariant::settles, "the subnet does not come up"},
      {Invariant::ports, "a port with a link is not Active"}};
  const auto& [invariant, symptom] = by_kind[static_cast<size_t>(unrest.kind)];
  std::string actual = unrest.actual;
  std::ranges::replace(actual, '\n', ' ');
  const Finding finding{.symptom = symptom,
                        .object = label_of(hardware, unrest.port, names),
                        .expected = unrest.expected,
                        .actual = printable(actual)};
  return {{invariant, {finding}}};
}

Inspector::Inspector(lab::Stage& stage, const Setting& setting)
    : stage_(stage), setting_(setting), addresses_(stage, setting.changes) {}

void Inspector::run_borrowed_checks(Fabric& fabric, bool is_first, Breaches& breaches) {
  RunOptions options{.hardware = true,
                     .m_key = lab::number_in(stage_.master()->setup.settings, "m_key", 0),
                     .deviations = setting_.deviations};
  for (const auto& [glob, invariant] : borrowed_checks()) options.filters.push_back(glob);
  if (setting_.sm_access) options.sm = setting_.sm_access(stage_.lab());
  const Results results = Run(fabric, options).check();
  if (!results.incomplete.empty()) throw CouldNotTest(results.incomplete);
  for (const CaseResult& result : results.cases) {
    if (result.verdict == Verdict::error) throw CouldNotTest(result.name() + ": " + result.reason);
    if (result.check.id.starts_with("run.")) continue;
    const Invariant invariant = invariant_of(result.check);
    if (result.verdict == Verdict::skipped) {
      if (result.reason.starts_with("could not")) gaps_[invariant] = result.reason;
      continue;
    }
    std::vector<Finding>& findings = breaches[invariant];
    for (Finding finding : result.findings) {
      const Verdict weight = weight_of(finding, result, setting_.deviations);
      const std::tuple key(result.check.id, finding.symptom, weight);
      const bool guessed = setting_.engine_is_a_guess && result.check.id == "route.deadlock";
      const bool is_excused = is_first && !(setting_.must_begin_sound && weight == Verdict::fail);
      if (is_excused) at_first_.insert(key);
      if (is_excused && weight == Verdict::fail) {
        gaps_[invariant] = result.check.id + " fails before the first step";
      }
      if (weight == Verdict::known || at_first_.contains(key)) continue;
      finding.advisory = weight == Verdict::warning || guessed;
      finding.remedy = remedy_for(result, finding);
      findings.push_back(std::move(finding));
    }
  }
}

void Inspector::compare_with_first(Fabric& fabric, Breaches& breaches) const {
  DiffOptions options = setting_.changes;
  if (setting_.engine_is_a_guess) options.ignored.insert(ChangeClass::routing);
  std::vector<Finding>& findings = breaches[Invariant::restored];
  for (const Change& change :
       addresses_.changes(*first_inventory_, inventory_of(fabric), options)) {
    findings.push_back(finding_of(change));
  }
}

void Inspector::ask_sa(Inspection& inspection, bool is_first) {
  const lab::SmSetup& master = stage_.master()->setup;
  stage_.lab().enter(master.port);
  Client client(open_port({.device = "ibsim0", .number = master.port.port}),
                {.key = lab::number_in(master.settings, "sa_key", 1), .request_rate = 1e6});
  Fabric fabric(client, setting_.changes.names);
  Breaches& breaches = inspection.breaches;
  run_borrowed_checks(fabric, is_first, breaches);
  inspection.routes.emplace(traffic_and_trees_of(fabric));
  judge_trees(fabric, *inspection.routes, inspection.scene, breaches);
  judge_registrations(fabric, first_scene_, inspection.scene,
                      is_on(master.settings, "drop_event_subscriptions"), breaches);
  if (is_first) {
    first_inventory_ = inventory_of(fabric);
    if (deals_out_sls(master.settings)) forget_sls(*first_inventory_);
  } else if (stage_.is_as_at_first()) {
    compare_with_first(fabric, breaches);
  }
  requests_ += client.traffic().requests;
}

Inspection Inspector::inspect(bool is_first) {
  Inspection inspection{.scene = stage_.scene()};
  for (const Invariant held :
       {Invariant::alive, Invariant::master, Invariant::ports, Invariant::settles}) {
    inspection.breaches[held];
  }
  if (is_first) {
    first_scene_ = inspection.scene;
    addresses_.begin(first_scene_);
  }
  try {
    ask_sa(inspection, is_first);
  } catch (const CouldNotTest& error) {
    if (interrupted()) throw Interrupted();
    inspection.breaches[Invariant::settles].push_back(
        {.symptom = "the SA cannot be checked",
         .object = label_of(inspection.scene.hardware, stage_.master()->setup.port,
                            setting_.changes.names),
         .expected = "whole tables that agree with each other",
         .actual = printable(error.what())});
  }
  return inspection;
}

Inspection Inspector::first() {
  at_first_.clear();
  gaps_.clear();
  return inspect(true);
}

Inspection Inspector::after(const lab::Effect& effect, const lab::Scene& before) {
  addresses_.note(effect, before, stage_.scene());
  if (stage_.master() == nullptr) return {.scene = stage_.scene()};
  Inspection inspection = inspect(false);
  const lab::Scene& now = inspection.scene;
  addresses_.judge(now, inspection.breaches);
  const auto witness = stage_.cast().witness();
  if (witness && effect.same_master && !effect.bounced.contains(*witness) &&
      before.present.contains(*witness) && now.present.contains(*witness)) {
    judge_reports(*witness, before, now, setting_.changes.names, inspection.breaches);
  }
  return inspection;
}

}  // namespace ibconform::drills
