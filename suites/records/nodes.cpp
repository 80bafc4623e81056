// NodeRecords against themselves, this port and the other tables.
#include "harness/runner/check.h"
#include "suites/support/findings.h"
#include "suites/support/record_tables.h"

namespace ibconform {
namespace {

using Node = NodeRecord;

bool is_switch(const Node& node) { return node[Node::node_type] == NodeType::switch_node; }

CHECK(Nodes, Fields, .id = "node.fields",
      .statement = "Each NodeRecord holds versions, a type and port numbers that can exist") {
  for (const Node& node : fabric().all<Node>()) {
    const About it = about(node);
    it.expect_field(Node::lid, Lt(first_multicast_lid), "a unicast LID");
    it.expect_field(Node::base_version, node[Node::base_version] == 1, "1");
    it.expect_field(Node::class_version, node[Node::class_version] == 1, "1");
    it.expect_field(Node::node_type, Between(NodeType::adapter, NodeType::router),
                    "an adapter, a switch or a router");
    it.expect_field(Node::num_ports, Ge(1), "at least 1");
    it.expect_field(Node::partition_cap, Ge(1), "at least 1");
    it.expect_field(Node::local_port_num,
                    AllOf(Ge(is_switch(node) ? 0 : 1), Le(node[Node::num_ports])),
                    "one of the node's ports");
  }
}

CHECK(Nodes, Self, .id = "node.self",
      .statement = "This port's NodeRecord has the LID, GUID and number that the port itself has") {
  const LocalPort& local = sa().local();
  const auto reply = accepted(sa().get(Query<Node>().where(Node::port_guid, local.gid.guid)));

  about(reply).expect_field(Node::lid, local.lid);
  about(reply).expect_field(Node::port_guid, local.gid.guid);
  if (!is_switch(reply.record())) {
    about(reply).expect_field(Node::local_port_num, local.number);
  }
}

// Each later record of a node, with its first.
std::vector<std::pair<const Node*, const Node*>> siblings() {
  std::unordered_map<Guid, const Node*> first_of;
  std::vector<std::pair<const Node*, const Node*>> pairs;
  for (const Node& node : fabric().all<Node>()) {
    const auto [first, is_new] = first_of.emplace(node[Node::node_guid], &node);
    if (!is_new) pairs.emplace_back(&node, first->second);
  }
  return pairs;
}

CHECK(Nodes, Siblings, .id = "node.siblings",
      .statement = "The NodeRecords of one adapter's ports describe the same node") {
  for (const auto& [node, first] : need(siblings(), "an adapter with two connected ports")) {
    for (const Field* field : Node::layout.fields) {
      const bool of_the_port = among(*field, {&Node::lid, &Node::port_guid, &Node::local_port_num});
      about(*node).expect(of_the_port || field->equal_in(node->bytes, first->bytes),
                          words("{} differs between the ports of a node", field->name),
                          shown(*field, first->bytes), shown(*field, node->bytes));
    }
  }
}

CHECK(Nodes, Ports, .id = "node.ports",
      .statement = "The port that a NodeRecord describes has a PortInfoRecord") {
  for (const Node& node : fabric().all<Node>()) {
    const uint8_t number = is_switch(node) ? 0 : node[Node::local_port_num];
    about(node)
        .in(PortInfoRecord::layout)
        .expect(fabric().port(node[Node::lid], number), "no PortInfoRecord",
                "a record with the NodeRecord's LID and port number", "none");
  }
}

CHECK(Nodes, Complete, .id = "node.complete",
      .statement = "Every port that this one can reach has a NodeRecord") {
  std::unordered_set<Lid> listed;
  for (const Node& node : fabric().all<Node>()) listed.insert(node[Node::lid]);
  for (const PathRecord& path : fabric().paths_from_here()) {
    const Lid lid = path[PathRecord::dlid];
    about(lid)
        .in(Node::layout)
        .expect(listed.contains(lid) || fabric().find(lid), "no record for a LID that has a path",
                "a record", "none");
  }
  // Not every SM puts every port in the default partition.
  if (!sees_every_port() || !sa().reads_routes()) return;
  for (const Lid lid : hidden_lids()) {
    about(lid)
        .in(Node::layout)
        .advisory()
        .fail("no record for a LID that the switches forward", "a record", "none");
  }
}

}  // namespace
}  // namespace ibconform
