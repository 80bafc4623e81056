// Reads the fabrics of fixtures/fabrics/, whose format docs/reference/lab.md describes.
#include <fmt/core.h>
#include <fmt/format.h>

#include <iterator>
#include <sstream>

#include "harness/base/text.h"
#include "harness/wire/topology_records.h"
#include "tools/lab/model/blueprint.h"

namespace ibconform::lab {
namespace {

constexpr EmbeddedFile files[] = {
#include "fabrics.inc"
};

std::string next_word(std::istream& words) { return *std::istream_iterator<std::string>(words); }

uint64_t take_number(std::istream& words) { return parse_number(next_word(words)).value(); }

Lid take_lid(std::istream& words) { return static_cast<Lid>(take_number(words)); }

Mtu take_mtu(std::istream& words) {
  return *std::ranges::find(all_mtus, take_number(words), mtu_bytes);
}

void make_base_port0(RecordedNode& node, const std::string& kind) {
  node.switch_settings.set(SwitchInfoRecord::enhanced_port0, 0);
  if (kind == "blank-base") {
    node.ports[0].settings.set(PortInfoRecord::vl_cap, 0);
  } else if (kind == "active-base") {
    node.ports[0].state = PortState::active;
  } else if (kind != "base") {
    throw std::logic_error("there is no port 0 called " + kind);
  }
}

void add_node(Inventory& fabric, const std::string& kind, std::istream& words) {
  const bool is_switch = kind == "switch";
  const std::string name = next_word(words);
  const uint64_t guid = take_number(words);
  const uint8_t ports = take_number(words);
  RecordedNode& node = fabric.nodes.emplace_back(
      is_switch    ? new_node(NodeType::switch_node, Guid{guid}, name, ports, 0xd2f0)
      : ports == 1 ? new_node(NodeType::adapter, Guid{guid}, name + " mlx5_0", ports, 0x101b)
                   : new_node(NodeType::adapter, Guid{guid}, name + " mlx4_0", ports, 0x1003));
  node.system_guid = Guid{guid + 3};
  if (kind == "router") node.type = NodeType::router;
  if (is_switch) {
    node.ports[0].lid = take_lid(words);
    if (std::string port0; words >> port0) make_base_port0(node, port0);
  } else if (ports > 1) {
    // As on real adapters, the GUIDs of node and port differ only where there are two ports.
    for (RecordedPort& port : node.ports) port.guid = Guid{guid + port.number};
  }
  fabric.sort();
}

void add_cable(Inventory& fabric, std::istream& words) {
  std::string from, to, link;
  words >> from >> to >> link;
  const PortAddress port = find_socket(fabric, from);
  fabric.connect(port, find_socket(fabric, to), parse_link_mode(link).value());
  fabric.at(port).mtu = take_mtu(words);
  if (!fabric.owner(port).is_switch()) fabric.at(port).lid = take_lid(words);
}

// As in a Quantum switch: on the last port, and with the switch's system image GUID.
void add_aggregation_node(Inventory& fabric, std::istream& words) {
  std::string name, link;
  words >> name >> link;
  const RecordedNode& carrier = fabric.owner(find_host(fabric, name));
  const PortAddress socket{carrier.guid, carrier.port_count};
  const PortAddress port{Guid{raw(carrier.guid) + 0x10}, 1};
  RecordedNode node =
      new_node(NodeType::adapter, port.node, "Mellanox Technologies Aggregation Node", 1,
               aggregation_node_device);
  node.system_guid = carrier.system_guid;
  node.ports[0].lid = take_lid(words);
  fabric.nodes.push_back(std::move(node));
  fabric.sort();
  fabric.connect(port, socket, parse_link_mode(link).value());
  constexpr uint8_t two_data_vls = 2;
  for (const PortAddress end : {port, socket})
    fabric.at(end).settings.set(PortInfoRecord::vl_cap, two_data_vls);
}

void add_setting(Inventory& fabric, std::istream& words) {
  std::string place, name;
  words >> place >> name;
  const Named named = find_named(fabric, place);
  const PortAddress port{named.node, named.port.value_or(1)};
  auto& node = const_cast<RecordedNode&>(fabric.owner(port));
  const uint64_t value = take_number(words);
  if (const Field* field = PortInfoRecord::layout.find(name)) {
    return write_bits(fabric.at(port).settings.values.bytes, field->offset, field->width, value);
  }
  if (const Field* field = NodeRecord::layout.find(name)) return node.settings.set(*field, value);
  const Field* field = SwitchInfoRecord::layout.find(name);
  if (field == nullptr) throw std::logic_error("there is no field " + name);
  node.switch_settings.set(*field, value);
}

void add_setting_of_hosts(Inventory& fabric, std::istream& words) {
  const Field* field = PortInfoRecord::layout.find(next_word(words));
  if (field == nullptr) throw std::logic_error("there is no such field of a port");
  const uint64_t value = take_number(words);
  for (RecordedNode& node : fabric.nodes) {
    if (node.is_switch() || node.is_aggregation_node()) continue;
    for (RecordedPort& port : node.ports) port.settings.set(*field, value);
  }
}

bool read_into(Blueprint& result, const std::string& name) {
  return read_statements(files, name, std::bind_front(apply_statement, std::ref(result)));
}

}  // namespace

bool read_statements(std::span<const EmbeddedFile> files, const std::string& name,
                     const std::function<void(const std::string&, const std::string&)>& apply) {
  const auto embedded = std::ranges::find(files, name, &EmbeddedFile::name);
  if (embedded == files.end()) return false;
  const TextFile file{name, std::string(embedded->content)};
  for (auto [number, rest] : file.lines()) {
    try {
      const std::string keyword(take_word(rest));
      apply(keyword, std::string(rest));
    } catch (const std::exception& error) {
      throw file.error_at(number, error.what());
    }
  }
  return true;
}

void apply_statement(Blueprint& result, const std::string& keyword, const std::string& rest) {
  std::istringstream words(rest);
  if (keyword == "about") {
    result.summary = rest;
  } else if (keyword == "include") {
    if (!read_into(result, rest + ".part") && !read_into(result, rest + ".fabric")) {
      throw std::logic_error("there is no file " + rest + " to include");
    }
  } else if (keyword == "switch" || keyword == "host" || keyword == "router") {
    add_node(result.fabric, keyword, words);
  } else if (keyword == "aggregation") {
    add_aggregation_node(result.fabric, words);
  } else if (keyword == "cable") {
    add_cable(result.fabric, words);
  } else if (keyword == "mtu" || keyword == "vl-cap" || keyword == "lmc") {
    RecordedPort& port = result.fabric.at(find_socket(result.fabric, next_word(words)));
    if (keyword == "mtu") port.mtu = take_mtu(words);
    if (keyword == "lmc") port.lmc = take_number(words);
    if (keyword == "vl-cap") port.settings.set(PortInfoRecord::vl_cap, take_number(words));
  } else if (keyword == "mesh" || keyword == "torus") {
    GridSize size{1, 1, 1};
    for (unsigned& length : size) words >> length;
    add_grid(result, size, keyword == "torus");
  } else if (keyword == "file") {
    std::string_view text = rest;
    const std::string name(take_word(text));
    if (text.starts_with('|')) text.remove_prefix(1);  // So that a line can begin with a blank.
    result.files[name] += std::string(text) + '\n';
  } else if (keyword == "sm") {
    result.sm = find_host(result.fabric, rest);
  } else if (keyword == "client") {
    result.client = find_host(result.fabric, rest);
  } else if (keyword == "standby") {
    result.standbys.push_back({find_host(result.fabric, rest)});
  } else if (keyword == "spare") {
    result.spare = find_host(result.fabric, rest);
  } else if (keyword == "flow-control") {
    result.flow_control = true;
  } else if (keyword == "opensm") {
    result.settings = overlaid(result.settings, parse_sm_config({"", rest}, {}).settings);
  } else if (keyword == "partition") {
    result.partitions += rest + '\n';
  } else if (keyword == "fault") {
    result.faults.push_back(rest);
  } else if (keyword == "service") {
    HostService& service = result.services.emplace_back();
    service.port = find_host(result.fabric, next_word(words));
    service.id = take_number(words);
    service.pkey = static_cast<PKey>(take_number(words));
    words >> service.name;
  } else if (keyword == "subscription") {
    const PortAddress port = find_host(result.fabric, next_word(words));
    result.subscriptions.push_back({port, static_cast<uint16_t>(take_number(words))});
  } else if (keyword == "without-ipoib") {
    result.without_ipoib.push_back(find_host(result.fabric, rest));
  } else if (keyword == "setting") {
    add_setting(result.fabric, words);
  } else if (keyword == "setting-of-hosts") {
    add_setting_of_hosts(result.fabric, words);
  } else if (keyword == "restore") {
    result.sa_database += rest + '\n';
  } else {
    throw std::logic_error("there is no keyword " + keyword);
  }
}

std::vector<std::string> built_in_fabric_names() {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : files) {
    if (file.name.ends_with(".fabric")) names.push_back(std::filesystem::path(file.name).stem());
  }
  return names;
}

Blueprint built_in_fabric(const std::string& name) {
  if (Blueprint result; read_into(result, lower_case(name) + ".fabric")) {
    fill_in_hardware(result.fabric);
    return result;
  }
  throw UsageError(fmt::format("there is no built-in fabric '{}'; there are {}", name,
                               fmt::join(built_in_fabric_names(), ", ")));
}

}  // namespace ibconform::lab
