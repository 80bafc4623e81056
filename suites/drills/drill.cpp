#include "suites/drills/drill.h"

#include "harness/base/interrupt.h"
#include "harness/diagnosis/advice.h"
#include "harness/fabric/live_deadlock.h"
#include "harness/findings/change_findings.h"
#include "harness/inventory/diff/side.h"
#include "harness/results/catalogue.h"

namespace ibconform::drills {
namespace {

std::vector<std::string>& borrowed_globs() {
  static std::vector<std::string> all;
  return all;
}

// One look's dealings with the SA.
struct Visit {
  std::unique_ptr<Client> client;
  std::optional<Fabric> fabric;
  std::vector<CaseResult> borrowed;
  std::optional<std::string> problem;

  void begin() {
    client = the_lab().client_at_master();
    fabric.emplace(*client, accepted_changes().names);
    run_borrowed_checks();
    moment().routes.emplace(traffic_and_trees_of(*fabric));
  }

  void run_borrowed_checks() {
    RunOptions options{
        .filters = borrowed_globs(),
        .hardware = true,
        .m_key = now().sm.number("m_key"),
        .deviations = run_options().deviations,
        .lab = run_options().lab,
        .routing_engine = overlaid({{"routing_engine", "minhop"}}, now().sm).at("routing_engine")};
    if (moment().is_of_scenario)
      options.sm = std::make_shared<SmConfiguration>(the_lab().sm_files());
    Results results = Run(*fabric, options).check();
    if (!results.incomplete.empty()) throw CouldNotTest(results.incomplete);
    for (CaseResult& result : results.cases) {
      if (result.verdict == Verdict::error)
        throw CouldNotTest(result.name() + ": " + result.reason);
      borrowed.push_back(std::move(result));
    }
  }
};

Visit& visit() {
  return *per_run().get([] { return std::make_unique<Visit>(); });
}

void adopt_findings(const CaseResult& result) {
  held();
  for (Finding finding : result.findings) {
    const Verdict weight = weight_of(finding, result, run_options().deviations);
    const bool guessed = moment().engine_is_a_guess && result.check.id == "route.deadlock";
    if (weight == Verdict::known) continue;
    finding.advisory = weight == Verdict::warning || guessed;
    finding.remedy = remedy_for(result, finding);
    report(std::move(finding));
  }
}

}  // namespace

Subject label_of(PortAddress port, const lab::Scene& scene) {
  return diffing::Side(scene.hardware, scene.hardware, accepted_changes().names).label(port);
}

std::vector<Finding> changes_between(const Inventory& before, const Inventory& after,
                                     const DiffOptions& options) {
  std::vector<Finding> findings;
  for (const Change& change : diff_inventories(before, after, options).changes) {
    if (change.standing != Standing::accepted) findings.push_back(finding_of(change));
  }
  return findings;
}

void report_all(const std::vector<Finding>& findings) {
  held();
  std::ranges::for_each(findings, report);
}

void ask_sa(const std::function<void(Fabric&)>& ask) {
  if (!has_master_at_rest() || visit().problem) return;
  try {
    if (!visit().client) visit().begin();
    ask(*visit().fabric);
  } catch (const CouldNotTest& error) {
    if (interrupted()) throw Interrupted();
    visit().problem = printable(error.what());
  }
}

std::optional<std::string> end_questions() {
  if (visit().client) moment().requests += visit().client->traffic().requests;
  return visit().problem;
}

Borrowed::Borrowed(std::initializer_list<std::string> globs) : globs_(globs) {
  borrowed_globs().insert(borrowed_globs().end(), globs);
}

void Borrowed::judge(const std::function<void()>& own) const {
  ask_sa([](Fabric&) {});
  const CaseResult* undecided = nullptr;
  for (const CaseResult& result : visit().borrowed) {
    if (!is_named_by(result, globs_)) continue;
    if (result.verdict != Verdict::skipped) adopt_findings(result);
    if (result.verdict == Verdict::skipped && result.lack == Lack::certainty) undecided = &result;
  }
  own();
  if (undecided != nullptr) skip(undecided->reason, Lack::certainty);
}

}  // namespace ibconform::drills
