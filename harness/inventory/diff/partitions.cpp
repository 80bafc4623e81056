// P_Key tables, by membership and by index.
#include <fmt/format.h>

#include "harness/inventory/diff/comparison.h"

namespace ibconform::diffing {
namespace {

// Each partition of a table, and whether the port is a full member.
using Memberships = std::map<uint16_t, bool>;

Memberships memberships_of(const std::vector<PKey>& table) {
  Memberships all;
  for (const PKey key : table) {
    if (is_valid(key)) all[partition_of(key)] |= is_full_member(key);
  }
  return all;
}

// Ports with the same text make one change: "Left partition 0x0010, joined partition 0x0020".
std::string membership_change(const Memberships& before, const Memberships& after) {
  std::vector<std::string> steps;
  const auto step = [&](std::string_view what, uint16_t partition) {
    steps.push_back(fmt::format("{} partition {:#06x}", what, partition));
  };
  for (const auto& [partition, full] : before) {
    const auto now = after.find(partition);
    if (now == after.end()) {
      step("left", partition);
    } else if (now->second != full) {
      step(full ? "became a limited member of" : "became a full member of", partition);
    }
  }
  for (const auto& [partition, full] : after) {
    if (!before.contains(partition)) step("joined", partition);
  }
  std::string text = fmt::format("{}", fmt::join(steps, ", "));
  if (!text.empty()) text[0] = static_cast<char>(std::toupper(text[0]));
  return text;
}

std::string table_text(const std::vector<PKey>& table) {
  std::vector<std::string> entries;
  for (size_t index = 0; index < table.size(); ++index) {
    if (!is_valid(table[index])) continue;
    entries.push_back(fmt::format("[{}] {} {}", index, to_text(table[index]),
                                  is_full_member(table[index]) ? "full" : "limited"));
  }
  return entries.empty() ? "empty" : fmt::format("{}", fmt::join(entries, ", "));
}

void compare_table(Comparison& comparison, const PortPair& port) {
  const std::vector<PKey>& was = *port.before.pkeys;
  const std::vector<PKey>& is = *port.after.pkeys;
  ChangeItem item = comparison.item(port, "P_Keys", table_text(was), table_text(is));
  if (item.before == item.after) return;
  const std::string steps = membership_change(memberships_of(was), memberships_of(is));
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
