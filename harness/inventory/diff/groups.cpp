// Broadcast and configured groups, in the recording port's partitions and in the others.
#include <fmt/core.h>

#include "harness/base/text.h"
#include "harness/inventory/diff/parameters.h"

namespace ibconform::diffing {
namespace {

Values group_values(const RecordedGroup& group) {
  Values values = values_of(group.parameters);
  values.insert(values.end(), {{"Q_Key", fmt::format("{:#010x}", group.qkey)},
                               {"TClass", std::to_string(group.tclass)},
                               {"FlowLabel", fmt::format("{:#x}", group.flow_label)},
                               {"HopLimit", std::to_string(group.hop_limit)}});
  return values;
}

std::string group_title(const RecordedGroup& group) {
  return fmt::format("{}group {} of partition {:#06x}",
                     is_ipoib_broadcast(group.mgid) ? "IPoIB broadcast " : "", to_text(group.mgid),
                     partition_of(group.parameters.pkey));
}

void report_one_sided(Comparison& comparison, const RecordedGroup& group, ChangeKind kind) {
  const bool missing = kind == ChangeKind::group_missing;
  ChangeItem item{to_text(group.mgid), "group", "absent", "absent"};
  (missing ? item.before : item.after) =
      fmt::format("{}, {}", to_text(group.parameters.mtu), to_text(group.parameters.rate));
  comparison.log.add({kind, (missing ? "Missing " : "New ") + group_title(group), {item}});
}

// A port is shown only the groups of its own partitions.
bool lists_groups_of(const Inventory& inventory, PKey partition) {
  return inventory.groups && (!inventory.recorded_by || inventory.recorded_by->holds(partition));
}

void report_one_sided_groups(Comparison& comparison, const Side& side, ChangeKind kind) {
  for (const RecordedGroup& group : *side.inventory.groups) {
    if (group.configured && !side.other.group(group.mgid) &&
        lists_groups_of(side.other, group.parameters.pkey)) {
      report_one_sided(comparison, group, kind);
    }
  }
}

void compare_group(Comparison& comparison, const SubnetTimeouts& timeouts, RecordedGroup was,
                   const RecordedGroup& is) {
  if (timeouts.explain(was.parameters, is.parameters))
    was.parameters.lifetime = is.parameters.lifetime;
  const Values before = group_values(was);
  const Values after = group_values(is);
  Change change{ChangeKind::group_changed, "Changed " + group_title(is)};
  for (size_t index = 0; index < before.size(); ++index) {
    if (before[index] == after[index]) continue;
    change.items.push_back(
        {to_text(is.mgid), before[index].first, before[index].second, after[index].second});
  }
  if (change.items.empty()) return;
  const ChangeLog::Cause cause = comparison.log.add(std::move(change));
  if (is_ipoib_broadcast(is.mgid))
    comparison.group_causes[partition_of(is.parameters.pkey)] = cause;
}

// Why an inventory does not tell whether a partition has a broadcast group; empty if it does.
std::string why_unseen(const Inventory& inventory, uint16_t number) {
  if (lists_groups_of(inventory, PKey{number})) return "";
  const std::string origin = printable(inventory.origin);
  if (!inventory.partitions) return why_no_partitions(inventory);
  const RecordedPartition* partition = inventory.partition(number);
  if (!partition) return origin + " shows no member";
  if (partition->hidden_group || partition->lacks_group) return "";
  return partition->group_unseen.empty() ? origin + " lacks them" : partition->group_unseen;
}

// The record could not hold the Q_Key, so an unusual one may be new, or may always have been so.
void doubt_qkey(Comparison& comparison, const RecordedGroup& is) {
  if (is.qkey == usual_ipoib_qkey) return;
  comparison.log.add(
      {ChangeKind::group_changed,
       "Unusual Q_Key, which may be new, for the " + group_title(is),
       {{to_text(is.mgid), "Q_Key", fmt::format("not recorded; usually {:#010x}", usual_ipoib_qkey),
         fmt::format("{:#010x}", is.qkey)}},
       Standing::minor});
}

// For a partition that one of the two recording ports is not in.
void compare_hidden_group(Comparison& comparison, const SubnetTimeouts& timeouts, uint16_t number) {
  const Inventory& before = comparison.before.inventory;
  const Inventory& after = comparison.after.inventory;
  const auto shown = comparison.options.shown_to_members.find(number);
  const bool from_member = shown != comparison.options.shown_to_members.end();
  std::string why = why_unseen(before, number);
  if (why.empty() && !from_member) why = why_unseen(after, number);
  if (!why.empty()) {
    comparison.unseen.by_what["all groups, as " + why].insert(number);
    return;
  }
  const RecordedGroup* was = before.broadcast_group(number);
  const RecordedGroup* is = after.broadcast_group(number);
  if (from_member) is = shown->second ? &*shown->second : nullptr;
  comparison.unseen.add_hidden_groups(number, was && is);
  if (was && !is) report_one_sided(comparison, *was, ChangeKind::group_missing);
  if (is && !was) report_one_sided(comparison, *is, ChangeKind::group_added);
  if (!was || !is) return;
  RecordedGroup known = *is;
  known.parameters = was->parameters;
  known.tclass = was->tclass;
  compare_group(comparison, timeouts, known, *is);
  if (from_member && !before.group(was->mgid)) doubt_qkey(comparison, *is);
}

// From the P_Key tables, which older inventories have too.
std::set<uint16_t> partitions_in(const Inventory& inventory) {
  std::set<uint16_t> numbers;
  for (const RecordedNode& node : inventory.nodes) {
    for (const RecordedPort& port : node.ports) {
      if (!port.pkeys) continue;
      for (const PKey key : *port.pkeys) numbers.insert(partition_of(key));
    }
  }
  numbers.erase(0);
  return numbers;
}

void compare_hidden_groups(Comparison& comparison, const SubnetTimeouts& timeouts) {
  const Inventory& before = comparison.before.inventory;
  const Inventory& after = comparison.after.inventory;
  if (!before.recorded_by || !after.recorded_by || !comparison.log.wants(ChangeKind::group_changed))
    return;
  std::set<uint16_t> numbers = partitions_in(before);
  if (!before.recorded_by->trusted) numbers.merge(partitions_in(after));
  for (const uint16_t number : numbers) {
    if (lists_groups_of(before, PKey{number}) && lists_groups_of(after, PKey{number})) continue;
    compare_hidden_group(comparison, timeouts, number);
  }
}

}  // namespace

void compare_groups(Comparison& comparison) {
  const SubnetTimeouts timeouts(comparison);
  compare_hidden_groups(comparison, timeouts);
  if (!comparison.both_have(
          ChangeClass::groups, "multicast groups",
          [](const Inventory& inventory) { return inventory.groups.has_value(); })) {
    return;
  }
  report_one_sided_groups(comparison, comparison.before, ChangeKind::group_missing);
  report_one_sided_groups(comparison, comparison.after, ChangeKind::group_added);
  for (const RecordedGroup& was : *comparison.before.inventory.groups) {
    const RecordedGroup* is = comparison.after.inventory.group(was.mgid);
    if (is && (was.configured || is->configured)) compare_group(comparison, timeouts, was, *is);
  }
}

}  // namespace ibconform::diffing
