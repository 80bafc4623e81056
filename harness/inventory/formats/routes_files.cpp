#include "harness/inventory/formats/routes_files.h"

#include "harness/inventory/formats/inventory_file.h"
#include "harness/wire/link.h"

namespace ibconform {
namespace {

PortId hop_of(const Inventory& scan, PortAddress address) {
  const RecordedNode& node = scan.owner(address);
  const RecordedPort* end = node.port(node.is_switch() ? 0 : address.port);
  return {end ? end->lid : Lid{}, address.port};
}

// A scan that met no trouble has every cable.
void add_empty_switch_ports(const Inventory& scan, std::vector<PortId>& down) {
  for (const RecordedNode& node : scan.nodes) {
    for (unsigned number = 1; node.is_switch() && number <= node.port_count; ++number) {
      if (!node.port(number))
        down.push_back(hop_of(scan, {node.guid, static_cast<uint8_t>(number)}));
    }
  }
}

std::optional<routing::Parts> cabling_in(const TextFile& file) {
  const std::optional<Inventory> scan = parse_scan(file);
  if (!scan) return std::nullopt;
  routing::Parts parts = recorded_cabling(*scan);
  if (scan->doubts.empty()) add_empty_switch_ports(*scan, parts.down);
  return parts;
}

}  // namespace

void add_cabling_of(const Inventory& record, const RecordedNode& node, routing::Parts& parts) {
  for (const RecordedPort& port : node.ports) {
    if (node.is_end_port(port.number)) {
      const uint8_t highest = std::max(node.port_count, node.ports.back().number);
      parts.ends.push_back({routing::role_of(node.type, node.is_aggregation_node()), port.guid,
                            node.guid, node.description.value_or(""), port.lid, port.lmc,
                            node.is_switch() ? highest : port.number});
    }
    const PortId near = hop_of(record, {node.guid, port.number});
    if (port.number != 0 && port.state == PortState::down) parts.down.push_back(near);
    if (!port.peer) continue;
    const std::optional<Rate> rate = rate_of(port.width, port.speed);
    parts.cables.push_back({near, hop_of(record, *port.peer), rate ? rate->gbps() : 0});
  }
}

routing::Parts recorded_cabling(const Inventory& record) {
  routing::Parts parts;
  for (const RecordedNode& node : record.nodes) add_cabling_of(record, node, parts);
  return parts;
}

routing::SavedRoutes read_routes_files(const std::vector<std::string>& paths, const NameMap& names,
                                       const routing::Parts* known_cables) {
  std::vector<TextFile> files;
  for (const std::string& path : paths) {
    files.push_back(read_text_file(path, routing::max_routes_bytes));
  }
  return routing::read_routes(files, cabling_in, names, known_cables);
}

}  // namespace ibconform
