// Tells the virtual ports of VMs from the physical ports among which an SA lists them, port by
// port. Nothing in a record marks one, so docs/internals/record-checks.md gives the rules.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "harness/wire/path_records.h"
#include "harness/wire/table.h"
#include "harness/wire/topology_records.h"

namespace ibconform {

class Fabric;

bool supports_virtualization(const PortInfoRecord& port);
// True of nodes, ports and paths.
bool may_hold_virtual_ports(const Layout& layout);

class VirtualPorts {
 public:
  // Reads nothing but the port table unless some port supports virtualization.
  explicit VirtualPorts(Fabric& fabric);

  size_t count() const;
  // The LIDs that virtual ports have to themselves, and whether this port has a path to each.
  const std::map<Lid, bool>& own_lids() const { return own_lids_; }
  // Also true of a LID that only the forwarding tables show, as that of another tenant's VM.
  bool is_own_lid(Lid lid);
  // Whether a virtual port with a NodeRecord uses this LID of its physical port.
  bool share(Lid lid) const { return sharers_.contains(lid); }
  // Leaves their records out of a table of nodes, ports or paths.
  Table without(const Table& table) const;

 private:
  enum class Routed : uint8_t { unknown, elsewhere, to_a_host_of_vms };

  void mark_cabled_ports();
  void mark_ports_with_guid_tables();
  void widen_to_lmc_ranges();
  void find_own_lids();
  void find_sharers();
  Routed routed(Lid lid);
  std::vector<Routed> follow_routes();
  bool is_end(Lid lid, Gid gid) const;

  Fabric& fabric_;
  std::unordered_set<Lid> capable_;  // The physical ports that support virtualization.
  std::vector<bool> physical_;       // By LID.
  std::unordered_set<Guid> physical_guids_;
  bool has_guid_tables_ = false;
  std::optional<std::vector<Routed>> routes_;  // By LID.

  std::map<Lid, bool> own_lids_;
  std::unordered_set<Guid> sharing_guids_;
  std::unordered_map<Lid, size_t> sharers_;  // How many have a NodeRecord at a physical port's LID.
};

}  // namespace ibconform
