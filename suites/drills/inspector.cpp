#include "suites/drills/inspector.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/interrupt.h"
#include "harness/base/text.h"
#include "harness/diagnosis/advice.h"
#include "harness/fabric/live_deadlock.h"
#include "harness/inventory/capture/capture.h"
#include "suites/drills/registrations.h"
#include "tools/lab/access/access.h"
#include "tools/lab/sm/remarks.h"

namespace ibconform::drills {
namespace {

Invariant invariant_of(const Check& check) {
  return std::ranges::find_if(
             borrowed_checks(),
             [&](const auto& entry) { return glob_matches(entry.first, check.id); })
      ->second;
}

// These engines keep routes apart by their SLs, which therefore change with the routes.
bool deals_out_sls(const lab::SubnetManager& sm) {
  const std::string engine = lab::routing_engine_in(lab::remarks_in(sm.said()));
  return engine == "lash" || engine == "dfsssp" || engine == "nue";
}

// Other invariants judge what the ports hold, step by step. Here the SA need only agree with them.
void leave_out_addresses(Inventory& listed, const Inventory& first, const lab::Scene& now) {
  for (const PortAddress port : now.present) {
    if (!listed.port(port) || !first.port(port)) continue;
    RecordedPort& own = listed.at(port);
    const RecordedPort& held = now.hardware.at(port);
    if (own.lid == held.lid) {
      own.lid = first.at(port).lid;
      own.lmc = first.at(port).lmc;
    }
    while (own.pkeys && !own.pkeys->empty() && !is_valid(own.pkeys->back())) own.pkeys->pop_back();
    if (own.pkeys == held.pkeys) own.pkeys = first.at(port).pkeys;
  }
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
      {Invariant::master, second_master_symptom},
      {Invariant::master, hidden_key_symptom},
      {Invariant::master, "no master"},
      {Invariant::master, second_master_symptom},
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
    : stage_(stage),
      setting_(setting),
      addresses_(stage, setting.changes),
      pkeys_(stage, setting.changes) {}

void Inspector::run_borrowed_checks(Fabric& fabric, Breaches& breaches) {
  RunOptions options{.hardware = true,
                     .m_key = stage_.master()->setup.settings.number("m_key"),
                     .deviations = setting_.deviations};
  options.routing_engine = overlaid({{"routing_engine", "minhop"}}, stage_.master()->setup.settings)
                               .at("routing_engine");
  for (const auto& [glob, invariant] : borrowed_checks()) options.filters.push_back(glob);
  if (!setting_.advises_a_site) {
    options.lab = lab::access_to(stage_.lab());
    options.sm = std::make_shared<SmConfiguration>(options.lab->sm_files());
  }
  const Results results = Run(fabric, options).check();
  if (!results.incomplete.empty()) throw CouldNotTest(results.incomplete);
  for (const CaseResult& result : results.cases) {
    if (result.verdict == Verdict::error) throw CouldNotTest(result.name() + ": " + result.reason);
    if (result.check.scope == Scope::run) continue;
    const Invariant invariant = invariant_of(result.check);
    if (result.verdict == Verdict::skipped) {
      if (result.lack == Lack::certainty) gaps_[invariant] = result.reason;
      continue;
    }
    std::vector<Finding>& findings = breaches[invariant];
    for (Finding finding : result.findings) {
      const Verdict weight = weight_of(finding, result, setting_.deviations);
      const bool guessed = setting_.engine_is_a_guess && result.check.id == "route.deadlock";
      if (weight == Verdict::known) continue;
      finding.advisory = weight == Verdict::warning || guessed;
      finding.remedy = remedy_for(result, finding);
      findings.push_back(std::move(finding));
    }
  }
}

void Inspector::compare_with_first(Fabric& fabric, Inspection& inspection) const {
  DiffOptions options = setting_.changes;
  if (setting_.engine_is_a_guess) options.ignored.insert(ChangeClass::routing);
  Inventory listed = inventory_of(fabric);
  leave_out_addresses(listed, *first_inventory_, inspection.scene);
  inspection.breaches[Invariant::restored] = findings_of_diff(*first_inventory_, listed, options);
}

void Inspector::ask_sa(Inspection& inspection, bool is_first) {
  const lab::SmSetup& master = stage_.master()->setup;
  stage_.lab().enter(master.port);
  Client client(open_port({.device = "ibsim0", .number = master.port.port}),
                {.key = master.settings.number("sa_key"), .request_rate = 1e6});
  Fabric fabric(client, setting_.changes.names);
  Breaches& breaches = inspection.breaches;
  run_borrowed_checks(fabric, breaches);
  inspection.routes.emplace(traffic_and_trees_of(fabric));
  judge_trees(fabric, *inspection.routes, inspection.scene, breaches);
  judge_paths(fabric, inspection.scene, setting_.changes.names, breaches);
  judge_registrations(fabric, first_scene_, inspection.scene,
                      master.settings.is_on("drop_event_subscriptions"), breaches);
  if (is_first) {
    judge_broadcast_groups(partition_file_of(stage_), inspection.scene, breaches);
    first_inventory_ = inventory_of(fabric);
    if (deals_out_sls(*stage_.master())) forget_sls(*first_inventory_);
  } else if (stage_.is_as_at_first()) {
    compare_with_first(fabric, inspection);
  }
  requests_ += client.traffic().requests;
}

Inspection Inspector::inspect(bool is_first) {
  Inspection inspection{.scene = stage_.scene()};
  for (const Invariant held :
       {Invariant::alive, Invariant::master, Invariant::ports, Invariant::settles}) {
    inspection.breaches[held];
  }
  if (is_first) first_scene_ = inspection.scene;
  try {
    ask_sa(inspection, is_first);
  } catch (const CouldNotTest& error) {
    if (interrupted()) throw Interrupted();
    inspection.breaches[Invariant::settles].push_back(
        {.symptom = unchecked_symptom,
         .object = label_of(inspection.scene.hardware, stage_.master()->setup.port,
                            setting_.changes.names),
         .expected = "whole tables that agree with each other",
         .actual = printable(error.what())});
  }
  return inspection;
}

Inspection Inspector::first() {
  gaps_.clear();
  return inspect(true);
}

Inspection Inspector::after(const lab::Effect& effect, const lab::Scene& before) {
  addresses_.note(effect, before, stage_.scene());
  pkeys_.note(effect);
  if (stage_.master() == nullptr) return {.scene = stage_.scene()};
  Inspection inspection = inspect(false);
  const lab::Scene& now = inspection.scene;
  addresses_.judge(effect, now, inspection.breaches);
  pkeys_.judge(effect, now, inspection.breaches);
  const auto witness = stage_.cast().witness();
  if (witness && effect.same_master && !effect.bounced.contains(*witness) &&
      before.present.contains(*witness) && now.present.contains(*witness)) {
    judge_reports(*witness, before, now, setting_.changes.names, inspection.breaches);
  }
  return inspection;
}

void Inspector::accept(const lab::Scene& scene) {
  addresses_.accept(scene);
  pkeys_.accept(scene);
}

}  // namespace ibconform::drills
