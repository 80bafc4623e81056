// The forwarding graph: end ports, cables and the switches' tables. It owns its data and never
// changes. The view may be partial, and what it lacks is unseen, never wrong.
#pragma once

#include <map>

#include "harness/wire/types.h"

namespace ibconform::routing {

constexpr int none = -1;
constexpr uint8_t no_route = 255;

enum class Role : uint8_t { switch_port, host, router, aggregation_node };

Role role_of(NodeType type, bool is_aggregation_node);
std::string to_text(Role role);

constexpr uint64_t last_unicast_lid = raw(first_multicast_lid) - 1;

// A port that holds LIDs.
struct End {
  Role role = Role::host;
  Guid guid{};
  Guid node_guid{};
  std::string name;  // Safe to print.
  Lid lid{};
  uint8_t lmc = 0;
  uint8_t port = 1;  // Its number; on a switch, the highest number.
  bool runs_sm = false;

  bool is_switch() const { return role == Role::switch_port; }
  bool is_host() const { return role == Role::host || role == Role::router; }
  unsigned lid_count() const { return 1U << lmc; }
  bool holds(Lid other) const { return raw(other) - raw(lid) < lid_count(); }
};

struct Cable {
  PortId one, other;
  double gbps = 0;  // 0 if unknown.
};

struct MulticastTree {
  std::vector<PortId> exits;
  std::optional<uint8_t> sl;  // The group's.
};

// What a graph is made from, in any order. A cable may be listed from both ends.
struct Parts {
  std::vector<End> ends;
  std::vector<Cable> cables;
  std::vector<PortId> down;            // Any other switch port without a cable is unseen.
  std::map<Lid, Bytes> tables;         // By switch, then by LID. Leave out those that are unread.
  std::map<Lid, MulticastTree> trees;  // By MLID.
};

// A port, and the link that leaves by it.
struct Port {
  PortId at, far;    // `far` has LID 0 if no cable is known.
  int owner = none;  // An index of ends().
  int to = none;     // The end that it leads to. Port 0 leads to its own switch.
  int peer = none;   // An index of ports().
  float gbps = 0;
  bool trunk = false;  // It joins two switches.
  bool down = false;
};

class Graph {
 public:
  // Ends without a unicast LID are left out, as is the second claim to a LID or to a port. But
  // ports of one node with the same GUID and LID are the planes of one port, and each is an end.
  explicit Graph(Parts parts);

  // Switches come first, and each kind is in order of GUID, so no index depends on a LID.
  const std::vector<End>& ends() const { return ends_; }
  int switch_count() const { return switch_count_; }
  const std::vector<Port>& ports() const { return ports_; }
  const std::map<Lid, MulticastTree>& trees() const { return trees_; }

  // These give indices, or `none`.
  int holder_of(Lid lid) const { return holders_[raw(lid)]; }
  int find(PortId hop) const;
  int first_port(int end) const { return first_ports_[end]; }
  int entrance(int end) const;  // The switch port by which the end's traffic enters.
  int switch_of(int end) const;
  int exit(int at, uint8_t number) const {
    return number < first_ports_[at + 1] - first_ports_[at] ? first_ports_[at] + number : none;
  }

  std::span<const Port> ports_of(int end) const;
  const std::vector<int>& hosts_on(int at) const { return hosts_[at]; }  // In order of port.
  // A link of unknown speed is taken to be as fast as the fastest.
  double capacity(const Port& port) const { return port.gbps > 0 ? port.gbps : fastest_; }

  bool has_table(int at) const { return has_table_[at]; }
  ByteView entries(Lid lid) const;  // The port that each switch sends this LID to.
  // Whether some switch forwards this LID, be its port visible or not.
  bool forwarded(Lid lid) const { return rows_[raw(lid)] != 0; }

  int plane_count() const { return plane_count_; }  // 1 unless some port has planes.
  // The ends that hold a LID: one, or the planes of a port, of which holder_of() gives the first.
  std::span<const End> planes_at(Lid lid) const;
  bool has_planes(const End& end) const { return planes_at(end.lid).size() > 1; }
  int index_of(const End& end) const { return static_cast<int>(&end - ends_.data()); }
  bool repeats_lids(const End& end) const { return holder_of(end.lid) != index_of(end); }
  bool share_a_plane(int at, int other) const {
    return plane_count_ == 1 || (planes_[at] & planes_[other]) != 0;
  }
  // With the hosts and trunks of only this plane, from 0. Every index stays as it is.
  Graph plane(int number) const;

  // How many cables part each switch from the nearest of these; `none` if none join them.
  std::vector<int> distances_from(std::vector<int> switches) const;

 private:
  void add_ends(std::vector<End> ends);
  void add_cables(std::vector<Cable> cables);
  void add_tables(const std::map<Lid, Bytes>& tables);
  void list_hosts_and_neighbours();
  int plane_of(int end) const;  // `none` if its port has no planes.
  void place_switches_in_planes();

  std::vector<End> ends_;
  int switch_count_ = 0;
  std::vector<int> holders_;
  std::vector<int> first_ports_;
  std::vector<Port> ports_;
  std::vector<std::vector<int>> hosts_;
  std::vector<std::vector<int>> neighbours_;
  int plane_count_ = 1;
  std::vector<uint8_t> planes_;  // By switch: a bit for each plane that it is in.
  double fastest_ = 1;
  std::vector<bool> has_table_;
  // A row for each forwarded LID, so that its entries are in the cache together. Row 0 is empty.
  std::vector<uint16_t> rows_;
  Bytes entries_;
  std::map<Lid, MulticastTree> trees_;
};

}  // namespace ibconform::routing
