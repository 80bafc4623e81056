#include "harness/inventory/capture/growing_record.h"

#include "harness/fabric/live_routes.h"
#include "harness/inventory/capture/capture.h"
#include "harness/inventory/capture/partitions.h"

namespace ibconform {

GrowingRecord::GrowingRecord(Fabric& fabric)
    : fabric_(fabric),
      inventory_{.origin = fabric.world().name(), .recorded_by = viewpoint_of(fabric.client())},
      assembly_(inventory_, inventory_.recorded_by->sees_every_port()) {
  assembly_.add_nodes(fabric.all<NodeRecord>());
  assembly_.add_ports(fabric.all<PortInfoRecord>());
  assembly_.add_links(fabric.all<LinkRecord>());
  inventory_.subnet_prefix = fabric.client().local().gid.prefix;
  if (!assembly_.contradictions().empty()) {
    inventory_.doubts.push_back("the SA's tables disagree, so the fabric may be changing: " +
                                assembly_.contradictions().front());
  }
}

void GrowingRecord::add_switch_settings() {
  for (const SwitchInfoRecord& info : fabric_.all<SwitchInfoRecord>()) {
    if (RecordedNode* node = assembly_.node(info[SwitchInfoRecord::lid]))
      node->switch_settings = Settings<SwitchInfoRecord>::of(info);
  }
}

void GrowingRecord::add_sms() {
  std::vector<RecordedSm> sms;
  for (const SmInfoRecord& sm : fabric_.all<SmInfoRecord>()) {
    const RecordedPort* port = assembly_.port(sm[SmInfoRecord::lid]);
    sms.push_back({port ? port->guid : sm[SmInfoRecord::guid], sm[SmInfoRecord::priority],
                   sm[SmInfoRecord::state]});
  }
  std::ranges::stable_sort(sms, {}, &RecordedSm::port_guid);
  inventory_.sms = std::move(sms);
}

void GrowingRecord::add_pkeys() {
  for (const EndPort& end : fabric_.end_ports()) {
    RecordedPort* port = assembly_.port(end.lid());
    if (port && (fabric_.client().trusted() || &end == &fabric_.self()))
      port->pkeys = fabric_.pkeys(end);
  }
}

void GrowingRecord::add_partitions() { record_partitions(fabric_, inventory_); }

void GrowingRecord::add_hidden_cables() try {
  const auto has_loose_port = [](const RecordedNode& node) {
    return !node.is_switch() && std::ranges::any_of(node.ports, [](const RecordedPort& port) {
      return port.state == PortState::active && !port.peer;
    });
  };
  if (std::ranges::none_of(inventory_.nodes, has_loose_port)) return;
  for (const routing::Cable& cable : traffic_of(fabric_).cables) {
    RecordedPort* one = assembly_.port(cable.one.lid, cable.one.port);
    RecordedPort* other = assembly_.port(cable.other.lid, cable.other.port);
    if (!one || !other || one->peer || other->peer) continue;
    one->peer = {assembly_.node(cable.other.lid)->guid, other->number};
    other->peer = {assembly_.node(cable.one.lid)->guid, one->number};
  }
} catch (const RoutesNotRead&) {
  // Then they stay hidden: an active port without a peer says so.
} catch (const TableRefused&) {
  // Likewise.
}

}  // namespace ibconform
