// A fabric as it was recorded. Zero or nothing in a member means "not recorded", and what is not
// recorded on both sides is never compared: to leave something out of a diff, clear it.
#pragma once

#include "harness/inventory/settings.h"

namespace ibconform {

struct PortAddress {
  Guid node{};
  uint8_t port = 0;

  auto operator<=>(const PortAddress&) const = default;
};

// What the SA gives for a path, or for a multicast group.
struct PathParameters {
  PKey pkey{};
  uint8_t sl = 0;
  Mtu mtu{};
  Rate rate;
  uint8_t lifetime = 0;

  bool operator==(const PathParameters&) const = default;
};

// In the notation of OpenSM's qos_sl2vl and qos_vlarb options.
struct QosTables {
  std::string sl_to_vl;
  std::string arbitration_low;
  std::string arbitration_high;

  bool operator==(const QosTables&) const = default;
};

struct RecordedPort {
  uint8_t number = 0;
  PortState state{};
  Width width{};
  Speed speed{};
  Mtu mtu{};                        // MTUCap.
  std::optional<PortAddress> peer;  // Always a port of the inventory, whose peer is this one.
  Settings<PortInfoRecord> settings;
  std::optional<QosTables> qos;

  // Only end ports have these: the ports of adapters and routers, and port 0 of a switch.
  Guid guid{};
  Lid lid{};
  uint8_t lmc = 0;
  std::optional<std::vector<PKey>> pkeys;  // By index, without the zeros at the end.
  std::optional<PathParameters> path;      // From the recording port.
};

struct RecordedNode {
  Guid guid{};
  NodeType type = NodeType::adapter;
  std::optional<std::string> description;  // The exact bytes: not safe to print.
  Guid system_guid{};
  uint8_t port_count = 0;
  Settings<NodeRecord> settings;  // Vendor, device, revision and the like.
  Settings<SwitchInfoRecord> switch_settings;
  std::vector<RecordedPort> ports;  // In order of number. Ports that were not seen are left out.

  bool is_switch() const { return type == NodeType::switch_node; }
  bool is_aggregation_node() const;
  std::string kind() const;  // "adapter", "switch", "router" or "aggregation node".
  const RecordedPort* port(uint8_t number) const;  // Null if there is none.
};

struct RecordedSm {
  Guid port_guid{};
  uint8_t priority = 0;
  SmState state = SmState::master;
};

struct RecordedGroup {
  Gid mgid;
  // A broadcast group, or one that exists without members. The others may be a job's, and are
  // kept only to tell that a configured group which has gained members is still there.
  bool configured = false;
  PathParameters parameters;
  uint32_t qkey = 0;
  uint8_t tclass = 0;
  uint32_t flow_label = 0;
  uint8_t hop_limit = 0;
};

struct SaCapabilities {
  uint16_t mask = 0;
  uint32_t mask2 = 0;
};

// What an SA shows depends on who asks.
struct Viewpoint {
  Guid port_guid{};
  bool trusted = false;
  std::vector<PKey> pkeys;

  // Only a full member of the default partition is shown every port.
  bool sees_every_port() const;
  bool holds(PKey partition) const;
};

enum class InventorySource { snapshot, ibnetdiscover, osmtest };
std::string to_text(InventorySource source);

struct Inventory {
  std::string origin;  // The file's path, or "the live fabric". Not stored.
  InventorySource source = InventorySource::snapshot;
  std::optional<Viewpoint> recorded_by;
  std::vector<std::string> not_recorded;  // Sentences for people.

  std::optional<uint64_t> subnet_prefix;
  std::optional<SaCapabilities> sa;
  std::optional<std::vector<RecordedSm>> sms;        // In order of port GUID.
  std::optional<std::vector<RecordedGroup>> groups;  // In order of MGID.
  bool has_cabling = true;                           // Some osmtest.dat files have no links.
  bool has_paths = false;                            // An end port without a path has none.
  bool has_path_sls = true;         // Some routing engines draw one for each query.
  std::vector<RecordedNode> nodes;  // In order of GUID.

  // Each of these is null, or nothing, if there is no such thing.
  const RecordedNode* node(Guid guid) const;
  const RecordedPort* port(PortAddress address) const;
  std::optional<PortAddress> address_of(Guid port_guid) const;  // Looks at every port.
  const RecordedSm* master() const;

  // Puts everything in the order stated above, on which the look-ups depend.
  void sort();
  // "128 adapters, 12 switches, 256 links".
  std::string summary() const;
};

}  // namespace ibconform
