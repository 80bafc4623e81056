// NodeRecords against themselves, this port and the other tables.
#include <unordered_map>
#include <unordered_set>

#include "harness/runner/check.h"
#include "suites/support/record_tables.h"

namespace ibconform {
namespace {

using Node = NodeRecord;

bool is_switch(const Node& node) { return node[Node::node_type] == NodeType::switch_node; }

CHECK(Nodes, Fields, .id = "node.fields",
      .statement = "Each NodeRecord holds versions, a type and port numbers that can exist") {
  for (const Node& node : fabric().all<Node>()) {
    const auto rule = [&](bool holds, const Field& field, std::string_view expected) {
      expect_of(Node::layout, node.bytes, holds, field, expected);
    };
    const NodeType type = node[Node::node_type];
    const uint8_t number = node[Node::local_port_num];
    rule(node[Node::lid] < first_multicast_lid, Node::lid, "a unicast LID");
    rule(node[Node::base_version] == 1, Node::base_version, "1");
    rule(node[Node::class_version] == 1, Node::class_version, "1");
    rule(type >= NodeType::adapter && type <= NodeType::router, Node::node_type,
         "an adapter, a switch or a router");
    rule(node[Node::num_ports] > 0, Node::num_ports, "at least 1");
    rule(node[Node::partition_cap] > 0, Node::partition_cap, "at least 1");
    rule(number <= node[Node::num_ports] && (number > 0 || is_switch(node)), Node::local_port_num,
         "one of the node's ports");
  }
}

CHECK(Nodes, Self, .id = "node.self",
      .statement = "This port's NodeRecord has the LID, GUID and number that the port itself has") {
  const LocalPort& local = sa().local();
  const auto reply = sa().get(Query<Node>().where(Node::port_guid, local.gid.guid));
  require_ok(reply);

  expect_field(reply, reply.record(), Node::lid, local.lid);
  expect_field(reply, reply.record(), Node::port_guid, local.gid.guid);
  if (!is_switch(reply.record())) {
    expect_field(reply, reply.record(), Node::local_port_num, local.number);
  }
}

CHECK(Nodes, Siblings, .id = "node.siblings",
      .statement = "The NodeRecords of one adapter's ports describe the same node") {
  std::unordered_map<Guid, const Node*> first_of;
  bool found = false;
  for (const Node& node : fabric().all<Node>()) {
    const auto [first, is_new] = first_of.emplace(node[Node::node_guid], &node);
    if (is_new) continue;
    found = true;
    for (const Field* field : Node::layout.fields) {
      const bool of_the_port =
          field == &Node::lid || field == &Node::port_guid || field == &Node::local_port_num;
      if (of_the_port || field->equal_in(node.bytes, first->second->bytes)) {
        held();
        continue;
      }
      report({.symptom = std::string(field->name) + " differs between the ports of a node",
              .request = "GetTable(NodeRecord)",
              .object = subject_of(Node::layout, node.bytes),
              .expected = field->text_in(first->second->bytes),
              .actual = field->text_in(node.bytes)});
    }
  }
  if (!found) skip("needs an adapter with two connected ports");
}

CHECK(Nodes, Ports, .id = "node.ports",
      .statement = "The port that a NodeRecord describes has a PortInfoRecord") {
  for (const Node& node : fabric().all<Node>()) {
    if (fabric().port(node[Node::lid], is_switch(node) ? 0 : node[Node::local_port_num])) {
      held();
      continue;
    }
    report({.symptom = "no PortInfoRecord",
            .request = "GetTable(PortInfoRecord)",
            .object = subject_of(Node::layout, node.bytes),
            .expected = "a record with the NodeRecord's LID and port number",
            .actual = "none"});
  }
}

CHECK(Nodes, Complete, .id = "node.complete",
      .statement = "Every port that this one can reach has a NodeRecord") {
  const auto missing = [](Lid lid, const std::string& why, bool advisory) {
    report({.symptom = "no record for a LID that " + why,
            .request = "GetTable(NodeRecord)",
            .object = "LID " + to_text(lid),
            .expected = "a record",
            .actual = "none",
            .advisory = advisory});
  };
  std::unordered_set<Lid> listed;
  for (const Node& node : fabric().all<Node>()) listed.insert(node[Node::lid]);
  for (const PathRecord& path : fabric().paths_from_here()) {
    const Lid lid = path[PathRecord::dlid];
    listed.contains(lid) || fabric().find(lid) ? held() : missing(lid, "has a path", false);
  }
  // Not every SM puts every port in the default partition.
  if (!sees_every_port() || !sa().reads_routes()) return;
  for (const Lid lid : hidden_lids()) missing(lid, "the switches forward", true);
}

}  // namespace
}  // namespace ibconform
