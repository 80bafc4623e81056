// What ibsim does not model of nodes and ports: GUIDs, names, speeds, MTUs, keys and alias GUIDs.
// ibsim keeps routing, port states, traps and the switches' tables.
#pragma once

#include <array>
#include <map>
#include <unordered_map>

#include "tools/lab/model/names.h"
#include "tools/lab/process/packet.h"
#include "tools/lab/process/protocol.h"

namespace ibconform::lab {

class Hardware {
 public:
  explicit Hardware(Inventory fabric);
  Hardware(const Hardware&) = delete;
  Hardware& operator=(const Hardware&) = delete;

  const Inventory& fabric() const { return fabric_; }
  // Quicker than the inventory's own look-up, for what is done with every packet.
  const RecordedNode& owner(PortAddress port) const { return *nodes_.at(port.node).recorded; }
  PortStatus status(PortAddress port) const;
  uint64_t guid(PortAddress port, unsigned index) const;
  uint16_t lid(PortAddress port) const;
  unsigned lmc(PortAddress port) const;
  uint16_t pkey(PortAddress port, unsigned index) const;
  // Where the port holds the key that lets a packet carrying `pkey` in.
  std::optional<uint16_t> index_admitting(PortAddress port, uint16_t pkey) const;
  // The port that a packet arrives at, if it has a way there.
  std::optional<PortAddress> destination(PortAddress from, Packet& packet) const;

  // Whether the node's M_Key protection lets the SMP through.
  bool admits(PortAddress arrival, Packet& smp) const;
  // Takes a Set in, and corrects ibsim's reply.
  void complete(PortAddress arrival, Packet& request, Packet& reply);

  // The port takes itself for the master SM.
  void misdirect(PortAddress port);
  // Gives one of the fields that an SM sets in this port, but for its LIDs, another value.
  void unsettle(PortAddress port, uint64_t choice);
  void relabel(Guid node, const std::string& description, Guid system);
  void mark_as_sm(PortAddress port, bool is_sm);
  void connect(PortAddress one, PortAddress other, LinkMode link);
  void disconnect(PortAddress port);
  // The node forgets all that an SM has told it.
  void lose_power(Guid node);

 private:
  using PortInfo = std::array<uint8_t, UMAD_LEN_SMP_DATA>;
  struct PortState {
    const RecordedPort* recorded = nullptr;
    PortInfo info{};
    LinkMode best;
    std::vector<uint16_t> pkeys;
    uint32_t most_pkeys = 0;  // That it has ever held at one time.
    std::map<unsigned, uint64_t> alias_guids;
  };
  struct NodeState {
    const RecordedNode* recorded = nullptr;
    std::string description;
    Guid system_guid{};
    std::vector<PortState> ports;  // By number.
    std::optional<Guid> island;    // For a switch: the same for all that it can reach.
    uint16_t multicast_top = 0;
  };

  PortState& state(PortAddress port) { return nodes_.at(port.node).ports[port.port]; }
  const PortState& state(PortAddress port) const { return nodes_.at(port.node).ports[port.port]; }
  const RecordedPort& at(PortAddress port) const { return *state(port).recorded; }
  PortAddress end_port(PortAddress arrival) const;
  void power_on(const RecordedNode& node, const RecordedPort& recorded);
  void show_link(PortAddress port);
  void index_lids(PortAddress port, bool present);
  void find_islands();
  std::optional<PortAddress> follow_path(PortAddress from, const umad_smp& smp) const;
  void complete_node_info(PortAddress arrival, uint8_t* data) const;
  void complete_port_info(PortAddress arrival, Packet& request, Packet& reply);
  void complete_guid_info(PortAddress port, Packet& request, Packet& reply);
  void complete_pkey_table(PortAddress port, Packet& request, Packet& reply);

  Inventory fabric_;
  std::unordered_map<Guid, NodeState> nodes_;
  // The latest first. The SMs of two parts of a split fabric may give out the same LID.
  std::vector<std::vector<PortAddress>> by_lid_;
};

}  // namespace ibconform::lab
