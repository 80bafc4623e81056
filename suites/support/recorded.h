// For checks that judge a file and the live fabric alike. Live, record() reads every table and is
// thrown by any contradiction among them; these read only the tables that they name.
#pragma once

#include "harness/inventory/capture/growing_record.h"
#include "harness/runner/check.h"

namespace ibconform {

// The file, or else the nodes, ports and links of the live fabric.
const Inventory& topology();

GrowingRecord& growing_record();
// The same inventory with one more part, as in topology_with<&GrowingRecord::add_sms>(). A file has
// that part or lacks it.
template <void (GrowingRecord::*add)()>
const Inventory& topology_with() {
  if (!is_live()) return record();
  return *per_tables().get([] {
    (growing_record().*add)();
    return &topology();
  });
}

// Gives back `thing`, unless it is null, empty or false as the file does not hold `what`.
template <class T>
T need_recorded(T&& thing, std::string_view what) {
  return need<T>(std::forward<T>(thing), "a snapshot, with " + std::string(what), Lack::sight);
}
// These two skip the case for a file that lacks them.
const std::vector<RecordedSm>& recorded_sms();
const std::vector<RecordedPartition>& recorded_partitions();  // Needs the key.
// The port GUID of the SM that the recording port uses, or zero if that is not in view.
Guid sm_port_in_use();

const NameMap& node_names();
// As fabric().label() gives it.
Subject label_at(PortAddress address);
Subject label_of_port(Guid port_guid);
const RecordedPort* end_port_with(Guid port_guid);  // Null if there is none.

// Where a port's capabilities are: in port 0 of a switch, and elsewhere in the port itself.
const PortInfoRecord& capabilities_at(PortAddress address);

struct PartitionMember {
  const RecordedNode* node;
  const RecordedPort* port;
  bool full;
  size_t index;  // In its P_Key table; of the full key, if it has both.

  PortAddress address() const { return {node->guid, port->number}; }
  bool is_host() const { return !node->is_switch() && !node->is_aggregation_node(); }
};
using PartitionMembers = std::vector<PartitionMember>;

// By partition: the full members, and then the others, each in order of GUID. Without the SA key,
// only the recording port is known to be in any.
const std::map<uint16_t, PartitionMembers>& partition_members();
PartitionMembers host_members_of(PKey key);
std::vector<Subject> labels_of(const PartitionMembers& members);

}  // namespace ibconform
