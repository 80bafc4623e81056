// A fabric's hardware and cabling, as a topology file describes it and the lab simulates it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ibconform::topology {

// The values are NodeInfo's.
enum class Kind : uint8_t { adapter = 1, switch_node = 2, router = 3 };

// From slowest to fastest.
enum class Speed : uint8_t { sdr, ddr, qdr, fdr10, fdr, edr, hdr, ndr, xdr };

struct Link {
  unsigned lanes = 4;
  Speed speed = Speed::qdr;

  bool operator==(const Link&) const = default;
};

// Reads and writes "4xEDR".
std::optional<Link> parse_link(std::string_view text);
std::string to_string(Link link);

struct PortRef {
  uint32_t node = 0;  // An index into Topology::nodes.
  uint8_t port = 0;

  auto operator<=>(const PortRef&) const = default;
};

// A GUID or LID of zero is unknown. A switch has both on port 0 only.
struct Port {
  uint64_t guid = 0;
  uint16_t lid = 0;
  uint8_t lmc = 0;
  std::optional<PortRef> peer;
  std::optional<Link> link;

  // Topology files do not record these.
  unsigned mtu = 4096;          // The most that the port supports.
  uint8_t vl_cap = 4;           // As in PortInfo: eight data VLs.
  bool virtualization = false;  // It can have virtual ports.
  std::vector<uint16_t> pkeys;  // An end port's whole table before the SM starts; empty if new.
};

struct Node {
  Kind kind = Kind::adapter;
  uint64_t guid = 0;
  uint64_t system_guid = 0;
  uint32_t vendor_id = 0;
  uint16_t device_id = 0;
  std::string description;  // Any bytes.
  bool enhanced_port0 = false;
  std::vector<Port> ports;  // By port number. Only a switch uses the first.

  bool is_switch() const { return kind == Kind::switch_node; }
  unsigned port_count() const { return static_cast<unsigned>(ports.size()) - 1; }
};

struct Topology {
  std::vector<Node> nodes;
  std::optional<PortRef> origin;  // The port that the fabric was discovered from.

  Port& at(PortRef ref) { return nodes[ref.node].ports[ref.port]; }
  const Port& at(PortRef ref) const { return nodes[ref.node].ports[ref.port]; }
  // Whether the port has a GUID and a LID of its own.
  bool is_end_port(PortRef ref) const { return nodes[ref.node].is_switch() == (ref.port == 0); }
  // Every port of every node, in order.
  std::vector<PortRef> ports() const;
  void connect(PortRef one, PortRef other, std::optional<Link> link);
};

}  // namespace ibconform::topology
