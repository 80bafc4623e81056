// What the SM was given, and what the nodes hold as a result. The nodes are read by directed SMPs,
// so nothing here rests on the SA or on the routes.
#pragma once

#include "harness/configuration/partition_file.h"
#include "harness/fabric/hardware.h"
#include "harness/routing/graph.h"
#include "harness/runner/check.h"
#include "harness/transport/smp_port.h"
#include "suites/support/lab.h"

namespace ibconform {

const SmConfiguration& given();
const PartitionFile& given_partitions();

// The engine that last routed the fabric, by the SM's log; empty if none has. Without a lab, the
// first that the SM's options name.
std::string engine_in_use();
// Whether that engine chooses the SL of each path itself.
bool engine_chooses_levels();

// A port with a link, or port 0 of a switch.
struct WiredPort {
  PortId id;
  NodeRecord node;  // Of the end port: for a switch, port 0.
  PortInfoRecord info;
  const WiredPort* peer = nullptr;
  bool is_base_port0 = false;

  bool on_switch() const { return node[NodeRecord::node_type] == NodeType::switch_node; }
  bool is_end_port() const { return !on_switch() || id.port == 0; }
  Guid guid() const { return node[NodeRecord::port_guid]; }
  unsigned lid_count() const { return 1U << info[PortInfoRecord::lmc]; }
};

About about_the_sm(const std::string& source);
// An expectation of the port, which may name fields of its PortInfo.
About about(const WiredPort& port);
WantedKeys keys_wanted_for(const WiredPort& end_port);

class Programmed {
 public:
  // Valid until the fabric is refreshed.
  static const Programmed& now();

  Programmed();

  const Hardware& hardware() const { return hardware_; }
  const std::vector<WiredPort>& ports() const { return ports_; }
  std::vector<const WiredPort*> end_ports() const;
  const WiredPort* find(PortId id) const;
  const WiredPort* find(Guid end_port) const;
  const SwitchInfoRecord& switch_info(Lid lid) const { return switches_.at(lid); }

  // Throws CouldNotTest if the node does not give it.
  Bytes read(Lid node, SmpAttribute attribute, uint32_t modifier) const;
  // By index, with the zeros.
  std::vector<PKey> pkeys(const WiredPort& port) const;
  // By LID, up to the switch's LinearFDBTop.
  Bytes linear_table(Lid lid) const;
  // Skips the case if there is no switch.
  const routing::Graph& routes() const;

 private:
  std::unique_ptr<SmpPort> smps_;
  Hardware hardware_;
  std::vector<WiredPort> ports_;
  std::map<PortId, WiredPort*> by_id_;
  std::map<Lid, SwitchInfoRecord> switches_;
  mutable std::optional<routing::Graph> routes_;
};

}  // namespace ibconform
