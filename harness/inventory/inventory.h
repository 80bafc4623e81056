// A fabric as it was recorded: what every reader fills, and what the lab is built from. Zero or
// nothing in a member means "not recorded", and what is not recorded on both sides is never
// compared: to leave something out of a diff, clear it.
#pragma once

#include <map>
#include <set>

#include "harness/inventory/settings.h"
#include "harness/routing/summary.h"

namespace ibconform {

struct PortAddress {
  Guid node{};
  uint8_t port = 0;

  auto operator<=>(const PortAddress&) const = default;
};

// How a link runs. FDR10 is a vendor's variant of QDR, and only a scan can tell the two apart.
struct LinkMode {
  Width width = Width::x4;
  Speed speed = Speed::qdr;
  bool fdr10 = false;
};

std::optional<LinkMode> parse_link_mode(std::string_view text);  // As in "4xEDR".
std::string link_text(LinkMode link, std::string_view between = "");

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
  bool fdr10 = false;               // Not stored, and never compared.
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

  LinkMode link() const { return {width, speed, fdr10}; }
  void set_link(LinkMode link);
};

struct RecordedNode {
  Guid guid{};
  bool guid_is_made_up = false;  // A file written for ibsim need not give one.
  NodeType type = NodeType::adapter;
  std::optional<std::string> description;  // The exact bytes: not safe to print.
  Guid system_guid{};
  uint8_t port_count = 0;
  Settings<NodeRecord> settings;  // Vendor, device, revision and the like.
  Settings<SwitchInfoRecord> switch_settings;
  std::vector<RecordedPort> ports;  // In order of number. Ports that were not seen are left out.

  bool is_switch() const { return type == NodeType::switch_node; }
  bool is_end_port(uint8_t number) const { return is_switch() == (number == 0); }
  bool is_aggregation_node() const;
  std::string kind() const;  // "adapter", "switch", "router" or "aggregation node".
  const RecordedPort* port(uint8_t number) const;  // Null if there is none.
  RecordedPort& add_port(uint8_t number);          // Or finds it, if it is there.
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

// Between two members of a partition, by their port GUIDs.
struct MemberPath {
  Guid from{};
  Guid to{};
  std::optional<PathParameters> parameters;  // Nothing if the SA has no such path.
};

// Its members are in the P_Key tables of the ports.
struct RecordedPartition {
  uint16_t number = 0;
  // A broadcast group that `groups` lacks, as the recording port is not in the partition. It has
  // no Q_Key, flow label or hop limit.
  std::optional<RecordedGroup> hidden_group;
  bool lacks_group = false;
  std::vector<MemberPath> paths;
  // Why the group, or some of the paths, could not be seen. Safe to print.
  std::string group_unseen;
  std::string paths_unseen;
};

// What could not be seen of partitions: for each thing and its reason, the partitions.
struct UnseenInPartitions {
  std::map<std::string, std::set<uint16_t>> by_what;

  // Notes what the SA keeps from a port outside the partition.
  void add_hidden_groups(uint16_t partition, bool has_broadcast_group);
  std::vector<std::string> sentences() const;
  std::vector<std::string> partitions() const;  // In order, as in "0x0011".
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

// What a format can know, where an empty member does not say it. The defaults are a snapshot's.
struct Knowledge {
  bool sa_records = true;      // It holds what an SA showed, and not only hardware and cables.
  bool exact_names = true;     // Other tools trim, map and escape descriptions.
  bool whole_nodes = true;     // Else each end port stands for a node, under its own GUID.
  bool hidden_cables = true;   // An active port without a peer has a cable that the SA hid.
  Speed fastest = Speed::xdr;  // Faster links show as this.
  bool lmc = true;             // Else only the first LID of each port is known.
};

struct Inventory {
  std::string origin;  // The file's path, or "the live fabric". Not stored.
  Knowledge knows;
  std::optional<Viewpoint> recorded_by;
  std::vector<std::string> not_recorded;  // Sentences for people.
  // Only a scan has these two: why it may lack nodes or cables, and the port that it began at.
  std::vector<std::string> doubts;
  std::optional<PortAddress> scanned_from;

  std::optional<uint64_t> subnet_prefix;
  std::optional<SaCapabilities> sa;
  std::optional<std::vector<RecordedSm>> sms;                // In order of port GUID.
  std::optional<std::vector<RecordedGroup>> groups;          // In order of MGID.
  std::optional<std::vector<RecordedPartition>> partitions;  // In order of number.
  std::optional<routing::Summary> routing;
  // By partition: the GUIDs, in order, of the ports that the tree of its broadcast group reaches.
  std::map<uint16_t, std::vector<Guid>> ipoib;
  bool has_cabling = true;          // Some osmtest.dat files have no links.
  bool has_paths = false;           // An end port without a path has none.
  bool has_path_sls = true;         // Some routing engines draw one for each query.
  std::vector<RecordedNode> nodes;  // In order of GUID.

  // Each of these is null, or nothing, if there is no such thing.
  const RecordedNode* node(Guid guid) const;
  const RecordedPort* port(PortAddress address) const;
  std::optional<PortAddress> address_of(Guid port_guid) const;  // Looks at every port.
  const RecordedSm* master() const;
  const RecordedGroup* group(Gid mgid) const;
  const RecordedPartition* partition(uint16_t number) const;
  const RecordedGroup* broadcast_group(uint16_t number) const;  // Listed, or shown by a path to it.

  // These are for a node or port that is there.
  const RecordedNode& owner(PortAddress address) const { return *node(address.node); }
  const RecordedPort& at(PortAddress address) const { return *port(address); }
  RecordedPort& at(PortAddress address) { return const_cast<RecordedPort&>(*port(address)); }
  void connect(PortAddress one, PortAddress other, LinkMode link);

  // Puts everything in the order stated above, on which the look-ups depend.
  void sort();
  // "128 adapters, 12 switches, 256 links".
  std::string summary() const;
};

}  // namespace ibconform
