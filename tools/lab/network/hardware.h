// What ibsim does not model of nodes and ports: GUIDs, names, speeds, MTUs, keys and alias GUIDs.
// ibsim keeps routing, port states, traps and the switches' tables.
#pragma once

#include <array>
#include <map>

#include "tools/lab/model/names.h"
#include "tools/lab/process/packet.h"
#include "tools/lab/process/protocol.h"

namespace ibconform::lab {

class Hardware {
 public:
  explicit Hardware(Topology fabric);

  const Topology& fabric() const { return fabric_; }
  PortStatus status(PortRef port) const;
  uint64_t guid(PortRef port, unsigned index) const;
  uint16_t lid(PortRef port) const;
  unsigned lmc(PortRef port) const;
  uint16_t pkey(PortRef port, unsigned index) const;
  // Where the port holds the key that lets a packet carrying `pkey` in.
  std::optional<uint16_t> index_admitting(PortRef port, uint16_t pkey) const;
  // The port that a packet arrives at, if it has a way there.
  std::optional<PortRef> destination(PortRef from, Packet& packet) const;

  // Whether the node's M_Key protection lets the SMP through.
  bool admits(PortRef arrival, Packet& smp) const;
  // Takes a Set in, and corrects ibsim's reply.
  void complete(PortRef arrival, Packet& request, Packet& reply);

  void mark_as_sm(PortRef port, bool is_sm);
  void connect(PortRef one, PortRef other, topology::Link link);
  void disconnect(PortRef port);

 private:
  using PortInfo = std::array<uint8_t, UMAD_LEN_SMP_DATA>;
  struct PortState {
    PortInfo info{};
    topology::Link best;
    std::vector<uint16_t> pkeys;
    std::map<unsigned, uint64_t> alias_guids;
  };

  PortState& state(PortRef port) { return states_[port.node][port.port]; }
  const PortState& state(PortRef port) const { return states_[port.node][port.port]; }
  PortRef end_port(PortRef arrival) const;
  void power_on(PortRef port);
  void show_link(PortRef port);
  void index_lids(PortRef port, bool present);
  void find_islands();
  std::optional<PortRef> follow_path(PortRef from, const umad_smp& smp) const;
  void complete_node_info(PortRef arrival, uint8_t* data) const;
  void complete_port_info(PortRef arrival, Packet& request, Packet& reply);
  void complete_guid_info(PortRef port, Packet& request, Packet& reply);
  void complete_pkey_table(PortRef port, Packet& request, Packet& reply);

  Topology fabric_;
  std::vector<std::vector<PortState>> states_;
  std::vector<std::optional<PortRef>> by_lid_;
  std::vector<uint32_t> islands_;  // For each switch, a number shared by all that it can reach.
};

}  // namespace ibconform::lab
