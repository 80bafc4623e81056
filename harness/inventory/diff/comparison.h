// The state that the steps of a diff share. Earlier steps find causes, and later steps list
// their symptoms under them.
#pragma once

#include "harness/inventory/diff/change_log.h"

namespace ibconform::diffing {

// A port that both inventories have.
struct PortPair {
  PortAddress was;
  PortAddress at;
  const RecordedPort& before;
  const RecordedPort& after;
  bool on_switch;
  bool same_peer;

  bool is_end_port() const { return !on_switch || at.port == 0; }
};

struct Comparison {
  Comparison(const Inventory& earlier, const Inventory& later, const DiffOptions& chosen);

  const DiffOptions& options;
  Side before;
  Side after;
  ChangeLog log;
  std::vector<PortPair> ports;
  // By the GUID of a node that is missing, new or a replacement.
  std::map<Guid, ChangeLog::Cause> node_causes;
  // By the later address of each port whose cable, width or speed changed.
  std::map<PortAddress, ChangeLog::Cause> link_causes;
  // By partition, where its broadcast group has other parameters.
  std::map<uint16_t, ChangeLog::Cause> group_causes;
  std::map<ChangeClass, std::string> not_compared;
  UnseenInPartitions unseen;
  std::vector<Note> notes;

  // Needs the replaced nodes to be paired first.
  void pair_ports();
  ChangeLog::Cause cause_at(Guid node) const;
  ChangeLog::Cause cause_at(PortAddress port) const;  // Its link's, else its node's.
  ChangeItem item(const PortPair& port, std::string field, std::string was, std::string is) const;
  // Notes that a class is not compared, unless `has` holds for both inventories.
  bool both_have(ChangeClass category, std::string_view what,
                 const std::function<bool(const Inventory&)>& has);
};

// Tables, port settings and the SA's capability are one change.
constexpr const char* qos_heading = "QoS changed";

// The steps, in order. Of the consequences of one cause, the gravest come first.
void compare_nodes(Comparison& comparison);
void compare_cabling(Comparison& comparison);
void compare_links(Comparison& comparison);
void compare_partitions(Comparison& comparison);
void compare_sms(Comparison& comparison);
void compare_addresses(Comparison& comparison);
void compare_names(Comparison& comparison);
void compare_settings(Comparison& comparison);
void compare_qos(Comparison& comparison);
void compare_groups(Comparison& comparison);
void compare_ipoib(Comparison& comparison);
void compare_paths(Comparison& comparison);
void compare_sa(Comparison& comparison);
void compare_routing(Comparison& comparison);

std::vector<ReachChange> compare_reach(const Comparison& comparison);

// Whether a value was recorded on both sides, and differs.
template <class T>
bool changed(const T& before, const T& after) {
  return before != T{} && after != T{} && before != after;
}

}  // namespace ibconform::diffing
