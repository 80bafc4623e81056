// An osmtest.dat as an inventory.
#include <fmt/core.h>

#include "harness/inventory/capture/assembly.h"
#include "harness/inventory/formats/osmtest_dat.h"

namespace ibconform {
namespace {

using Info = PortInfoRecord;

template <class R>
std::vector<R> records_of(const std::vector<DatBlock<R>>& blocks) {
  std::vector<R> records;
  for (const DatBlock<R>& block : blocks) records.push_back(block.record);
  return records;
}

template <class R>
void forget_what_is_left_out(Settings<R>& settings, const DatBlock<R>& block) {
  for (const Field* field : setting_fields(R::layout)) {
    if (!block.has(*field)) settings.forget(*field);
  }
}

// An adapter's port number is only a comment in its node block.
void number_adapter_ports(OsmtestDat& dat) {
  std::unordered_map<Lid, uint8_t> numbers;
  for (const auto& port : dat.ports) numbers[port.record[Info::lid]] = port.record[Info::port_num];
  for (auto& node : dat.nodes) {
    if (node.has(NodeRecord::local_port_num)) continue;
    node.record.set(NodeRecord::local_port_num, numbers[node.record[NodeRecord::lid]]);
  }
}

void require_identities(const TextFile& file, const OsmtestDat& dat) {
  for (const auto& node : dat.nodes) {
    if (node.has(NodeRecord::node_guid) && node.has(NodeRecord::node_type)) continue;
    throw file.error_at(node.line, "the block needs node_guid and node_type to be compared");
  }
}

}  // namespace

Inventory inventory_of_osmtest_dat(const TextFile& file) {
  OsmtestDat dat = parse_osmtest_dat(file);
  require_identities(file, dat);
  number_adapter_ports(dat);

  Inventory inventory{
      .origin = file.path, .knows = osmtest_dat_knowledge, .has_cabling = !dat.links.empty()};
  Assembly assembly(inventory, false);
  assembly.add_nodes(records_of(dat.nodes));
  assembly.add_ports(records_of(dat.ports));
  assembly.add_links(records_of(dat.links));
  if (!assembly.contradictions().empty()) {
    throw UsageError(fmt::format("{}: {}", file.path, assembly.contradictions().front()));
  }

  for (const auto& block : dat.nodes) {
    RecordedNode* node = assembly.node(block.record[NodeRecord::lid]);
    if (!node) continue;
    forget_what_is_left_out(node->settings, block);
    if (!block.has(NodeRecord::description)) node->description.reset();
  }
  for (const auto& block : dat.ports) {
    RecordedPort* port = assembly.port(block.record[Info::lid], block.record[Info::port_num]);
    if (!port) continue;
    forget_what_is_left_out(port->settings, block);
    // For osmtest, the SA adds QDR to these on a faster link.
    port->settings.forget(Info::link_speed_supported);
    port->settings.forget(Info::link_speed_enabled);
    if (port->lid != Lid{} && block.has(Info::gid_prefix)) {
      inventory.subnet_prefix = block.record[Info::gid_prefix];
    }
  }
  return inventory;
}

}  // namespace ibconform
