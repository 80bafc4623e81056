// What the nodes hold. In a lab, and with --hardware, they are read by directed SMPs, so that
// nothing rests on the SA or on the routes. Otherwise it is what the run's record says.
#pragma once

#include <unordered_map>

#include "harness/fabric/hardware.h"
#include "harness/routing/graph.h"
#include "harness/transport/smp_port.h"
#include "suites/configuration/given.h"
#include "suites/support/lab.h"

namespace ibconform {

// Classes of MADs.
inline constexpr uint8_t routed_smps = 0x01, directed_smps = 0x81, congestion_mads = 0x21;

// A port with a link, or port 0 of a switch. At a site, the link is Active.
struct WiredPort {
  PortId id;
  NodeRecord node;  // Of the end port: for a switch, port 0.
  PortInfoRecord info;
  const WiredPort* peer = nullptr;
  bool is_base_port0 = false;
  const RecordedPort* recorded = nullptr;  // Null if the port itself was read.

  bool on_switch() const { return node[NodeRecord::node_type] == NodeType::switch_node; }
  bool is_router() const { return node[NodeRecord::node_type] == NodeType::router; }
  bool is_end_port() const { return !on_switch() || id.port == 0; }
  Guid guid() const { return node[NodeRecord::port_guid]; }
  Gid gid() const { return {info[PortInfoRecord::gid_prefix], guid()}; }
  unsigned lid_count() const { return 1U << info[PortInfoRecord::lmc]; }
  Lid last_lid() const { return id.lid + (lid_count() - 1); }
  bool knows(const Field& field) const;  // Of `info`.
};

About about_the_sm(const std::string& source);
// Returns what the SM of a lab set in it. Abandons the case if it does not get through.
std::vector<SmpWrite> one_more_sweep();
Subject label_of(const WiredPort& port);
// An expectation of the port, which may name fields of its PortInfo.
About about(const WiredPort& port);
WantedKeys keys_wanted_for(const WiredPort& end_port);
uint8_t lmc_wanted(const WiredPort& end_port);

class Programmed {
 public:
  // Valid until the fabric is refreshed.
  static const Programmed& now();

  Programmed();
  explicit Programmed(const Inventory& record);

  std::string source() const { return smps_ ? "SMPs to the ports" : ""; }
  const std::vector<WiredPort>& ports() const { return ports_; }
  std::vector<const WiredPort*> end_ports() const;
  // Skips the case if there is none.
  const WiredPort& spare_host() const;
  const WiredPort* find(PortId id) const;
  const WiredPort* find(Guid end_port) const;
  bool runs_master(const WiredPort& end_port) const;
  const std::map<Lid, SwitchInfoRecord>& switches() const { return switches_; }
  const SwitchInfoRecord& switch_info(Lid lid) const { return switches_.at(lid); }

  size_t room_for_pkeys(const WiredPort& port) const;
  // By index, with the zeros. Nothing if the record lacks the table.
  std::optional<std::vector<PKey>> pkeys(const WiredPort& port) const;
  // Skips the case if there is no switch. Those of a site are always the live SA's.
  const routing::Graph& routes() const;

  // Not for a record. Throws CouldNotTest if the node does not give it.
  Bytes read(Lid node, SmpAttribute attribute, uint32_t modifier) const;
  PortInfoRecord read_again(const WiredPort& port) const;

 private:
  void add_recorded(const Inventory& record, const RecordedNode& node, const RecordedPort& port);
  void index_ports();
  void link(PortId from, PortId to);
  // By LID, up to the switch's LinearFDBTop.
  Bytes linear_table(Lid lid) const;

  std::unique_ptr<SmpPort> smps_;
  std::map<Lid, DirectedRoute> ways_;
  std::vector<WiredPort> ports_;
  std::map<PortId, WiredPort*> by_id_;
  std::unordered_map<Guid, const WiredPort*> by_guid_;
  std::map<Lid, SwitchInfoRecord> switches_;
  mutable std::optional<routing::Graph> routes_;
};

}  // namespace ibconform
