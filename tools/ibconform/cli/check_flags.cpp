#include "tools/ibconform/cli/check_flags.h"

#include <fmt/core.h>

#include "harness/base/terminal.h"
#include "harness/base/text.h"
#include "harness/cabling/plan.h"
#include "harness/configuration/sm_configuration.h"
#include "harness/fabric/live_routes.h"
#include "harness/findings/adaptive_routing.h"
#include "harness/intent/intent.h"
#include "harness/inventory/capture/capture.h"
#include "harness/inventory/formats/routes_files.h"
#include "harness/inventory/sm_maker.h"
#include "harness/results/baseline.h"
#include "reports/html/html.h"
#include "reports/json/results_file.h"
#include "tools/ibconform/cli/retrace.h"
#include "tools/lab/sm/banner.h"

namespace ibconform {
namespace {

void apply(const KnownDeviations& known, RunOptions& options) {
  options.deviations = known.entries;
  options.may_be_nvidias_sm |= known.sm.is_vendors;
}

bool has_judged_routes(const Results& results) {
  return results.incomplete.empty() && std::ranges::any_of(results.cases, [](const auto& result) {
           return result.verdict != Verdict::skipped && result.verdict != Verdict::error &&
                  is_named_by(result, {"route.*", "intent.routing", "inventory.routing"});
         });
}

void note_adaptive_routing(const CheckFlags& checks, routing::Parts cabling, bool sa_is_nvidias,
                           Results& results) {
  const RoutingSm sm{checks.known.assumed ? SmProfile{} : checks.known.sm, sa_is_nvidias,
                     checks.options.sm.get()};
  if (const auto note = adaptive_routing_note(routing::Graph(std::move(cabling)), sm))
    results.notes.push_back(*note);
}

// The checks have read these tables, so the SA is asked only if they were found to be stale.
void note_adaptive_routing(const CheckFlags& checks, Fabric& fabric, bool sa_is_nvidias,
                           Results& results) {
  try {
    note_adaptive_routing(checks, cabling_of(fabric), sa_is_nvidias, results);
  } catch (const CouldNotTest&) {
    results.notes.emplace_back("Adaptive routing could not be ruled out.",
                               Note::Kind::adaptive_routing);
  }
}

}  // namespace

void CheckFlags::declare(Flags& flags) {
  declare_without_changes(flags);
  changes.declare(flags);
}

void CheckFlags::declare_without_changes(Flags& flags) {
  flags.add("--filter", options.filters, "Run only the checks that match; may be repeated")
      .value_name("GLOB");
  flags.add("--strict", options.strict, "Count warnings as failures");
  flags.add("--intent", intent_file, "Hold the fabric to what this TOML file says it should be")
      .value_name("FILE")
      .not_empty();
  flags.add("--cabling", cabling_file, "Hold the cables to this plan, a spreadsheet saved as CSV")
      .value_name("FILE")
      .not_empty();
  deviations.declare(flags);
  flags.add("--baseline", baseline, "Fail only for what is worse than in these JSON results")
      .value_name("FILE");
}

void CheckFlags::follow(std::shared_ptr<Replay> given) {
  replay = std::move(given);
  if (!replay) return;
  const Visit& visit = replay->visit();
  deviations.fall_back_on(visit.sm_profile);
  if (options.seed == RunOptions().seed) options.seed = visit.seed;
  options.exhaustive = options.exhaustive || visit.exhaustive;
  options.hardware = options.hardware || (visit.hardware && !options.sm);
}

void CheckFlags::read_inputs(const std::string& name_map) {
  deviations.read_inputs();
  options.may_be_nvidias_sm = !deviations.names_an_sm();
  identify_sm(replay ? replay->visit().sm_banner : lab::banner_of_lab_sm());
  options.diff_options =
      std::make_shared<DiffOptions>(changes.options(read_name_map(name_map), partition_names));
  if (!intent_file.empty())
    options.intent = std::make_shared<intent::Intent>(intent::read_intent(intent_file));
  if (!cabling_file.empty())
    options.cabling_plan = std::make_shared<cabling::Plan>(cabling::read_plan(cabling_file));
  if (!baseline.empty()) earlier = read_report(baseline);
}

void CheckFlags::identify_sm(const std::string& banner) {
  known = deviations.for_sm(banner);
  apply(known, options);
}

void CheckFlags::examine(Fabric& fabric, bool with_picture, Report& report) const {
  ProgressLine progress;
  size_t failures = 0;
  const bool is_nvidias =
      is_nvidias_sm(fabric.client().class_port_info()[ClassPortInfo::capability_mask2]);
  const KnownDeviations of_this_sm = is_nvidias ? deviations.for_nvidias_sa(known) : known;
  RunOptions shown = options;
  apply(of_this_sm, shown);
  shown.progress = [&](const CaseResult& result, size_t done, size_t total) {
    failures += counts_as_failure(result.verdict, options.strict) ? 1 : 0;
    progress.show(fmt::format("{}/{} cases, {} failed: {}", done, total, failures, result.name()));
  };
  std::optional<Retrace> retrace;
  if (replay) shown = retrace.emplace(fabric, *replay, shown).options_of_second_run();
  Run run(fabric, shown);
  report.results = retrace ? retrace->together_with(run.check()) : run.check();
  of_this_sm.describe_in(report.results);
  if (has_judged_routes(report.results))
    note_adaptive_routing(*this, fabric, is_nvidias, report.results);
  const InventoryComparison* compared = run.comparison();
  if (compared) report.partly_compared = compared->diff.unseen.partitions();
  if (compared && !compared->diff.reach.empty())
    report.reach = std::make_shared<std::vector<ReachChange>>(compared->diff.reach);
  if (!with_picture || !report.results.incomplete.empty()) return;
  try {
    auto record = compared ? compared->live : run.record();
    if (!record) record = std::make_shared<Inventory>(inventory_of(fabric, {.routing = false}));
    report.map = map_of(*record, options.inventory.get(), compared ? &compared->diff : nullptr,
                        options.diff_options->names);
  } catch (const CouldNotTest&) {
    // Tables that the checks found broken give no picture.
  }
}

void CheckFlags::examine(const std::shared_ptr<const Inventory>& record, bool with_picture,
                         Report& report) const {
  const KnownDeviations of_its_sm =
      is_nvidias_sm(*record) ? deviations.for_nvidias_sa(known) : known;
  RunOptions own = options;
  apply(of_its_sm, own);
  report.results = Run(record, own).check();
  if (of_its_sm.sm.is_vendors ||
      std::ranges::count(report.results.cases, Verdict::known, &CaseResult::verdict) > 0)
    of_its_sm.describe_in(report.results);
  if (has_judged_routes(report.results))
    note_adaptive_routing(*this, recorded_cabling(*record), is_nvidias_sm(*record), report.results);
  for (const std::string& doubt : record->doubts)
    report.results.notes.push_back(limit_note(printable(record->origin + ": " + doubt) + '.'));
  if (with_picture) report.map = map_of(*record, nullptr, nullptr, options.diff_options->names);
}

void CheckFlags::require_baseline_of(const std::string& command) const {
  if (baseline.empty() || earlier.command == command) return;
  throw UsageError(
      fmt::format("{} holds the results of {}, not of {}", baseline, earlier.command, command));
}

void CheckFlags::compare_with_baseline(Report& report) const {
  if (baseline.empty()) return;
  Comparison comparison = ibconform::compare_with_baseline(earlier.results, report.results);
  comparison.origin = printable(baseline) + ", from " + earlier.results.facts.started;
  report.baseline = std::make_shared<Comparison>(std::move(comparison));
}

}  // namespace ibconform
