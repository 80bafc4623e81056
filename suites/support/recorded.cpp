#include "suites/support/recorded.h"

#include "harness/inventory/lookup/node_names.h"

namespace ibconform {
namespace {

const PortAddress* address_of_end_port(Guid port_guid) {
  const auto& addresses = per_tables().get([] {
    std::unordered_map<Guid, PortAddress> all;
    for (const RecordedNode& node : topology().nodes) {
      for (const RecordedPort& port : node.ports) {
        if (port.guid != Guid{}) all.emplace(port.guid, PortAddress{node.guid, port.number});
      }
    }
    return all;
  });
  const auto found = addresses.find(port_guid);
  return found == addresses.end() ? nullptr : &found->second;
}

void add_memberships(const RecordedNode& node, const RecordedPort& port,
                     std::map<uint16_t, PartitionMembers>& members) {
  for (size_t index = 0; index < port.pkeys->size(); ++index) {
    const PKey key = (*port.pkeys)[index];
    if (!is_valid(key)) continue;
    PartitionMembers& all = members[partition_of(key)];
    const PartitionMember member{&node, &port, is_full_member(key), index};
    if (all.empty() || all.back().port != &port) all.push_back(member);
    if (member.full && !all.back().full) all.back() = member;
  }
}

}  // namespace

GrowingRecord& growing_record() {
  return *per_tables().get([] { return std::make_unique<GrowingRecord>(fabric()); });
}

const Inventory& topology() { return is_live() ? growing_record().inventory() : record(); }

const std::vector<RecordedSm>& recorded_sms() {
  need_sa_records();
  return *need_recorded(topology_with<&GrowingRecord::add_sms>().sms, "the SMs");
}

const std::vector<RecordedPartition>& recorded_partitions() {
  need_key();
  return *need_recorded(topology_with<&GrowingRecord::add_partitions>().partitions,
                        "the partitions");
}

Guid sm_port_in_use() {
  if (!is_live()) return record().master() ? record().master()->port_guid : Guid{};
  const EndPort* port = fabric().find(sa().local().sm_lid);
  return port ? port->guid() : Guid{};
}

const NameMap& node_names() {
  static const NameMap none;
  return run_options().diff_options ? run_options().diff_options->names : none;
}

Subject label_at(PortAddress address) { return port_label(topology(), address, node_names()); }

Subject label_of_port(Guid port_guid) {
  const PortAddress* address = address_of_end_port(port_guid);
  return address ? label_at(*address) : NamedPort{.guid = port_guid};
}

const RecordedPort* end_port_with(Guid port_guid) {
  const PortAddress* address = address_of_end_port(port_guid);
  return address ? topology().port(*address) : nullptr;
}

const PortInfoRecord& capabilities_at(PortAddress address) {
  const RecordedNode& node = topology().owner(address);
  const RecordedPort* own = node.is_switch() ? node.port(0) : nullptr;
  return (own ? own : node.port(address.port))->settings.values;
}

const std::map<uint16_t, PartitionMembers>& partition_members() {
  return per_tables().get([] {
    std::map<uint16_t, PartitionMembers> members;
    for (const RecordedNode& node : topology_with<&GrowingRecord::add_pkeys>().nodes) {
      for (const RecordedPort& port : node.ports) {
        if (port.pkeys) add_memberships(node, port, members);
      }
    }
    for (auto& [number, all] : members) {
      std::sort(all.begin(), all.end(), [](const PartitionMember& a, const PartitionMember& b) {
        return a.full == b.full ? a.port->guid < b.port->guid : a.full;
      });
    }
    return members;
  });
}

PartitionMembers host_members_of(PKey key) {
  PartitionMembers hosts;
  const auto found = partition_members().find(partition_of(key));
  if (found != partition_members().end())
    std::ranges::copy_if(found->second, std::back_inserter(hosts), &PartitionMember::is_host);
  return hosts;
}

std::vector<Subject> labels_of(const PartitionMembers& members) {
  std::vector<Subject> labels;
  for (const PartitionMember& member : members) labels.push_back(label_at(member.address()));
  return labels;
}

}  // namespace ibconform
