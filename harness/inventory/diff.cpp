#include "harness/inventory/diff.h"

#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/inventory/diff/comparison.h"

namespace ibconform {
namespace {

std::string describe(const Inventory& inventory) {
  return fmt::format("{} ({})", printable(inventory.origin), inventory.summary());
}

}  // namespace

Diff diff_inventories(const Inventory& before, const Inventory& after, const DiffOptions& options) {
  using namespace diffing;
  Comparison comparison(before, after, options);
  compare_nodes(comparison);
  comparison.pair_ports();
  for (const auto step :
       {compare_cabling, compare_links, compare_partitions, compare_sms, compare_addresses,
        compare_names, compare_settings, compare_qos, compare_groups, compare_paths, compare_sa}) {
    step(comparison);
  }

  Diff diff{.before = describe(before),
            .after = describe(after),
            .not_compared = std::move(comparison.not_compared),
            .notes = std::move(comparison.notes)};
  std::move(comparison.log).finish(diff);
  for (const Change& change : diff.changes) diff.not_compared.erase(class_of(change.kind));
  for (const ChangeClass category : options.ignored) {
    diff.not_compared[category] = "left out by --only or --ignore";
  }
  return diff;
}

}  // namespace ibconform
