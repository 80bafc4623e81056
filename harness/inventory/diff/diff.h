// What changed between two inventories, by cause. docs/reference/diff.md lists the classes and
// kinds.
#pragma once

#include <map>
#include <set>

#include "harness/base/note.h"
#include "harness/fabric/name_map.h"
#include "harness/fabric/subject.h"
#include "harness/inventory/reach/reach_change.h"

namespace ibconform {

enum class ChangeClass {
  nodes,
  cabling,
  links,
  addresses,
  names,
  partitions,
  groups,
  paths,
  qos,
  sm,
  sa,
  settings,
  routing,
};

enum class ChangeKind {
  node_missing,
  node_added,
  node_replaced,
  cable_missing,
  cable_added,
  cable_moved,
  link_degraded,
  link_improved,
  port_state,
  lids_reassigned,
  subnet_prefix,
  node_renamed,
  pkey_membership,
  pkey_index,
  group_missing,
  group_added,
  group_changed,
  ipoib_lost,
  path_missing,
  path_added,
  path_changed,
  qos_changed,
  sm_changed,
  sa_capabilities,
  setting_changed,
  routing_worse,
  route_broken,
  credit_loop,
};

enum class Standing {
  finding,
  minor,     // A finding only under --strict.
  accepted,  // Planned, or a host that may be off. Never a finding.
};

std::vector<ChangeClass> all_change_classes();
std::vector<ChangeKind> all_change_kinds();
ChangeClass class_of(ChangeKind kind);
std::string to_text(ChangeClass category);
std::string to_text(ChangeKind kind);
std::string to_text(Standing standing);

// One object that a change touches. All its text is safe to print.
struct ChangeItem {
  Subject object;     // A node, a port or a group.
  std::string field;  // What about it changed.
  Subject before;
  Subject after;
  // For drawing: the node (zero for a group or the SA), and both ends if it is about a cable.
  // A node that is gone is in the earlier inventory only.
  PortAddress at;
  std::optional<PortAddress> peer;
  bool consequence = false;  // It follows from the other items, as a host does from its switch.
  bool improvement = false;  // It can only help.
  Nuance nuance = Nuance::none;
  std::optional<PKey> partition;  // In which it changed.
};

struct Change {
  ChangeKind kind;
  Subject summary;                // One line, safe to print.
  std::vector<ChangeItem> items;  // Never empty.
  Standing standing = Standing::finding;
  std::string reason;  // Why it is accepted.
  std::string remedy;  // Where it can say more than the advice for its kind.

  bool is_improvement() const;  // All its items are.
};

// "joins 0x0200 limited", or "leaves 0x0021".
struct PlannedStep {
  bool joins = false;
  uint16_t partition = 0;
  std::optional<bool> as_full;
};

// A line of a file of planned changes.
struct PlannedChange {
  std::string what;    // A glob on the kind or the class.
  std::string object;  // A glob on a name, a GUID or an MGID.
  std::string place;   // File and line.
  // With one of these, it plans only memberships: those of the object, or any in that partition.
  std::vector<PlannedStep> steps;
  std::optional<uint16_t> partition;
};

struct DiffOptions {
  std::set<ChangeClass> ignored;
  std::vector<PlannedChange> planned;
  bool allow_hosts_off = false;
  bool allow_improvements = false;
  bool allow_failover = false;  // The recorded SMs may have changed places.
  NameMap names;
  PartitionNames partition_names;
  // The broadcast groups of the later side, as members of their partitions were shown them.
  std::map<uint16_t, std::optional<RecordedGroup>> shown_to_members;
};

struct Diff {
  std::string before;  // Where each side came from, and its size.
  std::string after;
  std::vector<Change> changes;     // In order of kind.
  std::vector<ReachChange> reach;  // What the changes of P_Keys come to, planned or not.
  // The classes of which nothing was compared, each with the reason.
  std::map<ChangeClass, std::string> not_compared;
  UnseenInPartitions unseen;
  std::vector<Note> notes;

  size_t count(Standing standing) const;
};

Diff diff_inventories(const Inventory& before, const Inventory& after, const DiffOptions& options);

// Could not test if no class was compared.
ExitStatus exit_status(const Diff& diff, bool strict);

}  // namespace ibconform
