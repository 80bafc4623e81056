#include "tools/ibconform/cli/check_flags.h"

#include <fmt/core.h>

#include "harness/base/terminal.h"
#include "harness/base/text.h"
#include "harness/inventory/capture/capture.h"
#include "harness/results/baseline.h"
#include "reports/html/html.h"
#include "reports/json/results_file.h"
#include "tools/lab/sm/banner.h"

namespace ibconform {

void CheckFlags::declare(Flags& flags) {
  flags.add("--filter", options.filters, "Run only the checks that match; may be repeated")
      .value_name("GLOB");
  flags.add("--strict", options.strict, "Count warnings as failures");
  deviations.declare(flags);
  changes.declare(flags);
  flags.add("--baseline", baseline, "Fail only for what is worse than in these JSON results")
      .value_name("FILE");
}

void CheckFlags::read_inputs(const std::string& name_map) {
  deviations.read_inputs();
  identify_sm(lab::banner_of_lab_sm());
  options.diff_options = std::make_shared<DiffOptions>(changes.options(read_name_map(name_map)));
  if (!baseline.empty()) earlier = read_report(baseline);
}

void CheckFlags::identify_sm(const std::string& banner) {
  known = deviations.for_sm(banner);
  options.deviations = known.entries;
}

void CheckFlags::examine(Fabric& fabric, bool with_picture, Report& report) const {
  ProgressLine progress;
  size_t failures = 0;
  RunOptions shown = options;
  shown.progress = [&](const CaseResult& result, size_t done, size_t total) {
    failures += counts_as_failure(result.verdict, options.strict) ? 1 : 0;
    progress.show(fmt::format("{}/{} cases, {} failed: {}", done, total, failures, result.name()));
  };
  Run run(fabric, shown);
  report.results = run.check();
  known.describe_in(report.results);
  const InventoryComparison* compared = run.comparison();
  if (compared) report.partly_compared = compared->diff.unseen.partitions();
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

void CheckFlags::compare_with_baseline(Report& report) const {
  if (baseline.empty()) return;
  Comparison comparison = ibconform::compare_with_baseline(earlier.results, report.results);
  comparison.origin = printable(baseline) + ", from " + earlier.results.facts.started;
  report.baseline = std::make_shared<Comparison>(std::move(comparison));
}

}  // namespace ibconform
