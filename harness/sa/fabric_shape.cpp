#include "harness/sa/fabric_shape.h"

namespace ibconform {
namespace {

constexpr size_t most_unicast_lids = 0xbfff;
// Neither is in the node table; these are the usual sizes.
constexpr size_t usual_guid_blocks = 4;
constexpr size_t usual_groups_joined = 8;

bool is_whole_table(const AnyReply& reply) {
  return reply.ok() && reply.request.method == Method::get_table && reply.request.mask == 0;
}

}  // namespace

void FabricShape::learn(const AnyReply& reply) {
  const Layout* layout = &reply.table.layout();
  if (layout == &McMemberRecord::layout && is_whole_table(reply)) groups_ = reply.table.size();
  if (layout == &PortInfoRecord::layout) {
    for (const PortInfoRecord& port : reply.table.as<PortInfoRecord>()) {
      const auto known = ports_.find(port[PortInfoRecord::lid]);
      if (known != ports_.end() && !(known->second.is_switch && port[PortInfoRecord::port_num])) {
        known->second.guid_capacity = port[PortInfoRecord::guid_cap];
      }
    }
  }
  if (layout != &NodeRecord::layout || !is_whole_table(reply)) return;

  in_doubt_ = false;
  end_ports_ = std::max<size_t>(reply.table.size(), 1);
  switches_ = switch_ports_ = pkey_blocks_ = top_lid_ = 0;
  for (const NodeRecord& node : reply.table.as<NodeRecord>()) {
    Port& port = ports_[node[NodeRecord::lid]];
    port.guid = node[NodeRecord::port_guid];
    port.is_switch = node[NodeRecord::node_type] == NodeType::switch_node;
    port.port_count = node[NodeRecord::num_ports];
    switches_ += port.is_switch;
    switch_ports_ += port.is_switch ? port.port_count : 0;
    pkey_blocks_ += (node[NodeRecord::partition_cap] + 31U) / 32U;
    top_lid_ = std::max<size_t>(top_lid_, raw(node[NodeRecord::lid]));
  }
}

const FabricShape::Port* FabricShape::find(Lid base_lid) const {
  const auto found = ports_.find(base_lid);
  return found == ports_.end() ? nullptr : &found->second;
}

size_t FabricShape::record_count(const Request& request) const {
  const Layout* layout = request.layout;
  const size_t end_ports = known() ? end_ports_ : most_unicast_lids;
  const size_t all_ports = end_ports + switch_ports_;
  if (layout == &PathRecord::layout) {
    const bool source = request.names(PathRecord::sgid) || request.names(PathRecord::slid);
    const bool destination = request.names(PathRecord::dgid) || request.names(PathRecord::dlid);
    return source && destination ? 1 : end_ports;
  }
  // The first field of every record narrows it to one port, switch, group or service.
  if (layout->fields.empty() || layout->fields[0]->mask == 0) return 1;
  if (request.names(*layout->fields[0]) && !layout->fields[0]->zero_in(request.payload)) return 1;

  if (layout == &PortInfoRecord::layout) {
    return request.names(PortInfoRecord::port_num) ? end_ports : all_ports;
  }
  if (layout == &LinkRecord::layout) return all_ports;
  if (layout == &PKeyTableRecord::layout) return pkey_blocks_ + 2 * switch_ports_;
  if (layout == &GuidInfoRecord::layout) return end_ports * usual_guid_blocks;
  if (layout == &VlArbitrationRecord::layout) {
    return all_ports * (request.names(VlArbitrationRecord::block_num) ? 1 : 4);
  }
  if (layout == &SlToVlRecord::layout) {
    const bool one_pair =
        request.names(SlToVlRecord::input_port) && request.names(SlToVlRecord::output_port);
    return one_pair ? end_ports : all_ports + switch_ports_ * 64;
  }
  if (layout == &LinearForwardingRecord::layout) {
    return switches_ * (request.names(LinearForwardingRecord::block_num) ? 1 : top_lid_ / 64 + 1);
  }
  if (layout == &MulticastForwardingRecord::layout) {
    return (switches_ + switch_ports_ / 16) * (groups_ / 32 + 1);
  }
  if (layout == &McMemberRecord::layout) {
    const bool by_group =
        request.trust == Trust::untrusted || request.names(McMemberRecord::port_gid);
    return by_group ? groups_ : end_ports * usual_groups_joined;
  }
  return layout == &NodeRecord::layout ? end_ports : std::max<size_t>(switches_, 1);
}

size_t FabricShape::reply_bytes(const Request& request) const {
  return (request.is_query() ? record_count(request) : 1) * request.layout->stride();
}

}  // namespace ibconform
