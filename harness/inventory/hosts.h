// The hosts of a fabric: a host has adapters, and an adapter has ports. No record says which
// adapters are in one host, so that is inferred from node descriptions and system image GUIDs.
#pragma once

#include <unordered_map>

#include "harness/fabric/name_map.h"
#include "harness/inventory/inventory.h"

namespace ibconform {

// What a description such as "node01.cluster mlx5_0" says, in lower case. Either part may be empty.
// A factory's description and "localhost" name no host.
struct AdapterName {
  std::string host;
  std::string device;
  bool is_unset = false;  // It was written before the host had a name.
};
AdapterName adapter_name_in(std::string_view description);

// "node01" for that adapter, and "leaf1" for a managed switch's "MF0;leaf1:MQM8700/U1".
std::string short_name_in(std::string_view description);
// What a user may write for a node: its description, the first word of that, and its short name.
std::vector<std::string> spellings_in(std::string_view description);

struct HostAdapter {
  const RecordedNode* node = nullptr;
  std::string device;  // As in "mlx5_0", which tells its rail. Empty if it is not known.
};

struct RecordedHost {
  std::string name;  // In lower case, and not safe to print. Empty if it is not known.
  std::vector<HostAdapter> adapters;  // In order of device.

  std::string label() const;  // Its name, or else the GUID of an adapter. Safe to print.
  std::vector<PortAddress> ports() const;
};

using HostSet = std::vector<const RecordedHost*>;

struct FoundHosts {
  HostSet hosts;                     // Each once, in the order of `HostIndex::all()`.
  std::vector<std::string> unknown;  // The names, globs and GUIDs that fit no host.
};

// Points into the inventory. Every adapter but the aggregation nodes is in exactly one host.
class HostIndex {
 public:
  // `names` stand in for descriptions that name no host.
  explicit HostIndex(const Inventory& fabric, const NameMap& names = {});

  const std::vector<RecordedHost>& all() const { return hosts_; }  // In order of name.
  const RecordedHost* with_guid(Guid node_or_port) const;          // Null if there is none.
  // Takes an adapter's description, or a list of names, Slurm ranges, globs and GUIDs. Throws a
  // UsageError for bad notation or too many names.
  FoundHosts find(std::string_view list) const;
  // The name that is spelt most like this one, or nothing. Looks at every host.
  std::string nearest(std::string_view name) const;

 private:
  HostSet matching(const std::string& word) const;

  std::vector<RecordedHost> hosts_;
  std::unordered_map<Guid, size_t> by_guid_;
};

// "gpu3", or "12 hosts: gpu[01-12]". A long list is cut short.
std::string describe_hosts(const HostSet& hosts);

}  // namespace ibconform
