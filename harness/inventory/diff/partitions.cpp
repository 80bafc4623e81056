// P_Key tables, by membership and by index.
#include "harness/fabric/pkey_tables.h"
#include "harness/inventory/diff/comparison.h"

namespace ibconform::diffing {
namespace {

void compare_table(Comparison& comparison, const PortPair& port) {
  const std::vector<PKey>& was = *port.before.pkeys;
  const std::vector<PKey>& is = *port.after.pkeys;
  ChangeItem item = comparison.item(port, "P_Keys", pkey_table_text(was), pkey_table_text(is));
  if (item.before == item.after) return;
  const std::string steps = membership_change(was, is);
  for (const MembershipStep& step : membership_steps(was, is)) {
    if (!item.partition) item.partition = PKey{step.partition};
    if (step.kind == MembershipStep::left) item.nuance = Nuance::left_partition;
    if (step.kind == MembershipStep::made_limited && item.nuance == Nuance::none)
      item.nuance = Nuance::made_limited;
  }
  // Partitions list ports by GUID, so a replacement is easily left out of them.
  const auto cause = comparison.log.unless_accepted(comparison.cause_at(port.at.node));
  if (steps.empty()) {
    comparison.log.add_under(cause, ChangeKind::pkey_index, "P_Keys moved to other indexes", item);
  } else {
    comparison.log.add_under(cause, ChangeKind::pkey_membership, steps, item);
  }
}

}  // namespace

void compare_partitions(Comparison& comparison) {
  comparison.both_have(ChangeClass::partitions, "P_Key tables, which need the SA key",
                       [](const Inventory& inventory) {
                         return inventory.recorded_by && inventory.recorded_by->trusted;
                       });
  for (const PortPair& port : comparison.ports) {
    if (changed(port.before.pkeys, port.after.pkeys)) compare_table(comparison, port);
  }
}

}  // namespace ibconform::diffing
