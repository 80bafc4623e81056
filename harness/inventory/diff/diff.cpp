#include "harness/inventory/diff/diff.h"

#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/inventory/diff/comparison.h"
#include "harness/inventory/diff/failover.h"
#include "harness/inventory/formats/port_list.h"

namespace ibconform {
namespace {

std::string describe(const Inventory& inventory) {
  return fmt::format("{} ({})", printable(inventory.origin), inventory.summary());
}

void note_doubts(const Inventory& inventory, std::vector<Note>& notes) {
  for (const std::string& doubt : inventory.doubts) {
    notes.push_back(fmt::format("{}: {}", printable(inventory.origin), doubt));
  }
}

}  // namespace

Diff diff_inventories(const Inventory& before, const Inventory& after, const DiffOptions& options) {
  using namespace diffing;
  const auto aligned_before = with_nodes_of(after, before);
  const auto aligned_after = with_nodes_of(before, after);
  Comparison comparison(aligned_before ? *aligned_before : before,
                        aligned_after ? *aligned_after : after, options);
  note_doubts(before, comparison.notes);
  if (after.origin != before.origin) note_doubts(after, comparison.notes);
  compare_nodes(comparison);
  comparison.pair_ports();
  for (const auto step :
       {compare_cabling, compare_links, compare_partitions, compare_sms, compare_addresses,
        compare_names, compare_settings, compare_qos, compare_groups, compare_ipoib, compare_paths,
        compare_sa, compare_routing}) {
    step(comparison);
  }

  Diff diff{.before = describe(before),
            .after = describe(after),
            .reach = compare_reach(comparison),
            .not_compared = std::move(comparison.not_compared),
            .unseen = std::move(comparison.unseen),
            .notes = std::move(comparison.notes)};
  std::move(comparison.log).finish(diff);
  tie_to_failover(comparison.before, comparison.after, options, diff.changes);
  for (const Change& change : diff.changes) diff.not_compared.erase(class_of(change.kind));
  for (const ChangeClass category : options.ignored) {
    diff.not_compared[category] = "left out by --only or --ignore";
  }
  return diff;
}

}  // namespace ibconform
