// Reads the fabrics of fixtures/fabrics/, whose format docs/lab.md describes.
#include <fmt/core.h>
#include <fmt/format.h>

#include <sstream>

#include "harness/base/text.h"
#include "harness/wire/topology_records.h"
#include "tools/lab/model/blueprint.h"

namespace ibconform::lab {
namespace {

constexpr EmbeddedFile files[] = {
#include "fabrics.inc"
};

std::string name_of(const EmbeddedFile& file) {
  return std::string(file.name.substr(0, file.name.find('.')));
}

uint64_t take_number(std::istream& words) {
  std::string word;
  words >> word;
  return parse_number(word).value();
}

void add_node(Topology& fabric, bool is_switch, std::istream& words) {
  topology::Node node{.kind = is_switch ? topology::Kind::switch_node : topology::Kind::adapter,
                      .vendor_id = 0x2c9,
                      .enhanced_port0 = is_switch};
  words >> node.description;
  node.guid = take_number(words);
  node.system_guid = node.guid + 3;
  node.ports.resize(take_number(words) + 1);
  if (is_switch) {
    node.device_id = 0xd2f0;
    node.ports[0].lid = take_number(words);
    if (std::string port0; words >> port0) node.enhanced_port0 = port0 != "base";
  } else {
    // As on real adapters, the GUIDs of node and port differ only where there are two ports.
    const bool single = node.port_count() == 1;
    node.device_id = single ? 0x101b : 0x1003;
    node.description += single ? " mlx5_0" : " mlx4_0";
    for (unsigned port = 1; port <= node.port_count(); ++port) {
      node.ports[port].guid = single ? node.guid : node.guid + port;
    }
  }
  fabric.nodes.push_back(std::move(node));
}

void add_cable(Topology& fabric, std::istream& words) {
  std::string from, to, link;
  words >> from >> to >> link;
  const PortRef port = find_socket(fabric, from);
  fabric.connect(port, find_socket(fabric, to), topology::parse_link(link).value());
  fabric.at(port).mtu = take_number(words);
  if (fabric.is_end_port(port)) fabric.at(port).lid = take_number(words);
}

// As in a Quantum switch: on the last port, and with the switch's system image GUID.
void add_aggregation_node(Topology& fabric, std::istream& words) {
  std::string name, link;
  words >> name >> link;
  const uint32_t carrier = find_host(fabric, name).node;
  const topology::Node& owner = fabric.nodes[carrier];
  const PortRef socket{carrier, static_cast<uint8_t>(owner.port_count())};
  topology::Node node{.guid = owner.guid + 0x10,
                      .system_guid = owner.system_guid,
                      .vendor_id = owner.vendor_id,
                      .device_id = aggregation_node_device,
                      .description = "Mellanox Technologies Aggregation Node"};
  node.ports = {{}, {.guid = node.guid, .lid = static_cast<uint16_t>(take_number(words))}};
  const PortRef port{static_cast<uint32_t>(fabric.nodes.size()), 1};
  fabric.nodes.push_back(std::move(node));
  fabric.connect(port, socket, topology::parse_link(link).value());
}

void read_into(Blueprint& result, const std::string& name);

void read_line(Blueprint& result, const std::string& keyword, const std::string& rest) {
  std::istringstream words(rest);
  if (keyword == "about") {
    result.summary = rest;
  } else if (keyword == "include") {
    read_into(result, rest);
  } else if (keyword == "switch" || keyword == "host") {
    add_node(result.fabric, keyword == "switch", words);
  } else if (keyword == "aggregation") {
    add_aggregation_node(result.fabric, words);
  } else if (keyword == "cable") {
    add_cable(result.fabric, words);
  } else if (keyword == "sm") {
    result.sm = find_host(result.fabric, rest);
  } else if (keyword == "client") {
    result.client = find_host(result.fabric, rest);
  } else if (keyword == "standby") {
    result.standby = find_host(result.fabric, rest);
  } else if (keyword == "spare") {
    result.spare = find_host(result.fabric, rest);
  } else if (keyword == "flow-control") {
    result.flow_control = true;
  } else if (keyword == "opensm") {
    result.settings = overlaid(result.settings, parse_sm_config({"", rest}).settings);
  } else if (keyword == "partition") {
    result.partitions += rest + '\n';
  } else if (keyword == "fault") {
    result.faults.push_back(rest);
  } else if (keyword == "restore") {
    result.sa_database += rest + '\n';
  } else {
    throw std::logic_error("a built-in fabric has the unknown keyword " + keyword);
  }
}

void read_into(Blueprint& result, const std::string& name) {
  for (const EmbeddedFile& embedded : files) {
    if (name_of(embedded) != name) continue;
    const TextFile file{name, std::string(embedded.content)};
    for (const Line& line : file.lines()) {
      const std::string keyword(line.text.substr(0, line.text.find(' ')));
      read_line(result, keyword, std::string(trim(line.text.substr(keyword.size()))));
    }
  }
}

}  // namespace

std::vector<std::string> built_in_fabric_names() {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : files) {
    if (file.name.ends_with(".fabric")) names.push_back(name_of(file));
  }
  return names;
}

Blueprint built_in_fabric(const std::string& name) {
  for (const std::string& known : built_in_fabric_names()) {
    if (known != lower_case(name)) continue;
    Blueprint result;
    read_into(result, known);
    fill_in_hardware(result.fabric);
    return result;
  }
  throw UsageError(fmt::format("there is no built-in fabric '{}'; there are {}", name,
                               fmt::join(built_in_fabric_names(), ", ")));
}

}  // namespace ibconform::lab
