#include "harness/inventory/formats/inventory_file.h"

#include <gtest/gtest.h>

#include "harness/inventory/capture/assembly.h"
#include "harness/inventory/planes.h"

namespace ibconform::inventory_file_test {

// This one runs big-endian too, where the sample must come out the same.
TEST(InventoryFile, TheSampleIsWrittenBackByteForByte) {
  const TextFile sample = read_text_file(SOURCE_DIR "/fixtures/formats/inventory-1.json", mebibyte);
  EXPECT_EQ(inventory_json(parse_inventory_json(sample)), sample.content);
}

// Or else fabric.guids could not find it in the record.
TEST(InventoryFile, APortWithAZeroGuidKeepsItsLid) {
  Inventory inventory = parse_inventory_json(
      read_text_file(SOURCE_DIR "/fixtures/formats/inventory-1.json", mebibyte));
  RecordedPort& port = inventory.nodes.at(0).ports.at(0);
  ASSERT_NE(port.lid, Lid{});
  port.guid = Guid{};
  const Inventory read = parse_inventory_json({"written", inventory_json(inventory)});
  EXPECT_EQ(read.nodes.at(0).ports.at(0).lid, port.lid);
}

// The records of an adapter with a plane on each of two switch nodes.
struct PlaneRecords {
  static constexpr Lid host{9};
  std::vector<NodeRecord> nodes;
  std::vector<PortInfoRecord> ports;
  std::vector<LinkRecord> links;

  PlaneRecords(unsigned node_records, unsigned port_records, Width width) {
    for (const uint8_t plane : {1, 2}) {
      const Lid leaf{plane};
      add_node(leaf, NodeType::switch_node, 0);
      add_port(leaf, 0, width);
      add_port(leaf, 1, width);
      if (plane <= node_records) add_node(host, NodeType::adapter, plane);
      if (plane <= port_records) add_port(host, plane, width);
      add_link({leaf, 1}, {host, plane});
      add_link({host, plane}, {leaf, 1});
    }
  }

  void add_node(Lid lid, NodeType type, uint8_t number) {
    using Node = NodeRecord;
    const Guid guid{0x100U + raw(lid)};
    nodes.push_back(Node()
                        .set(Node::lid, lid)
                        .set(Node::node_type, type)
                        .set(Node::num_ports, 2)
                        .set(Node::node_guid, guid)
                        .set(Node::port_guid, guid)
                        .set(Node::local_port_num, number));
  }
  void add_port(Lid lid, uint8_t number, Width width) {
    using Info = PortInfoRecord;
    ports.push_back(Info()
                        .set(Info::lid, lid)
                        .set(Info::port_num, number)
                        .set(Info::port_state, PortState::active)
                        .set(Info::link_width_active, width)
                        .set(Info::capability_mask, port_capability::has_mask2)
                        .set(Info::capability_mask2, port_capability2::extended_speeds2)
                        .set(Info::link_speed_ext_supported2, 1)
                        .set(Info::link_speed_ext_active2, 1));
  }
  void add_link(PortId from, PortId to) {
    using Link = LinkRecord;
    links.push_back(Link()
                        .set(Link::from_lid, from.lid)
                        .set(Link::from_port, from.port)
                        .set(Link::to_lid, to.lid)
                        .set(Link::to_port, to.port));
  }

  // Nothing if the records contradict each other.
  std::optional<Inventory> assembled() const {
    Inventory fabric;
    Assembly assembly(fabric, true);
    assembly.add_nodes(nodes);
    assembly.add_ports(ports);
    assembly.add_links(links);
    return assembly.contradictions().empty() ? std::optional(fabric) : std::nullopt;
  }
};

TEST(InventoryFile, HasPlanesWhicheverRecordsOfTheSaListThem) {
  for (const auto& [nodes, ports] : {std::pair(2, 2), std::pair(1, 2), std::pair(1, 1)}) {
    const Inventory fabric = parse_inventory_json(
        {"written", inventory_json(PlaneRecords(nodes, ports, Width::x2).assembled().value())});
    const RecordedNode& host = fabric.nodes.back();
    EXPECT_EQ(whole_link(host, host.ports.at(0)).width, Width::x4);
    EXPECT_EQ(host.ports.at(1).peer, (PortAddress{fabric.nodes[1].guid, 1}));
  }
}

TEST(InventoryFile, TakesNoWideLinkForAPlane) {
  EXPECT_FALSE(PlaneRecords(1, 1, Width::x4).assembled());
  EXPECT_FALSE(PlaneRecords(1, 2, Width::x4).assembled());
}

}  // namespace ibconform::inventory_file_test
