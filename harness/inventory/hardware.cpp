#include "harness/inventory/hardware.h"

#include <infiniband/ibnetdisc.h>

#include <cstring>

#include "harness/base/errors.h"

namespace ibconform {
namespace {

// A record is a LID and two more bytes, then the attribute as the node gives it.
template <class R>
R record_of(uint16_t lid, ByteView attribute) {
  constexpr size_t attribute_start = 4;
  R record;
  std::copy_n(attribute.begin(), std::min(attribute.size(), R::size - attribute_start),
              record.bytes.begin() + attribute_start);
  return record.set(R::lid, Lid{lid});
}

NodeRecord node_record(const ibnd_node_t& node, const ibnd_port_t& port) {
  const std::string description(node.nodedesc, strnlen(node.nodedesc, IB_SMP_DATA_SIZE));
  return record_of<NodeRecord>(port.base_lid, node.info)
      .set(NodeRecord::port_guid, Guid{port.guid})
      .set(NodeRecord::local_port_num, port.portnum)
      .set(NodeRecord::description, description);
}

LinkRecord link_record(const ibnd_port_t& from, const ibnd_port_t& to) {
  return LinkRecord{}
      .set(LinkRecord::from_lid, Lid{from.base_lid})
      .set(LinkRecord::from_port, from.portnum)
      .set(LinkRecord::to_lid, Lid{to.base_lid})
      .set(LinkRecord::to_port, to.portnum);
}

void add_node(Hardware& hardware, const ibnd_node_t& node) {
  const bool is_switch = node.type == IB_NODE_SWITCH;
  if (is_switch)
    hardware.switches.push_back(record_of<SwitchInfoRecord>(node.smalid, node.switchinfo));
  for (int number = 0; number <= node.numports; ++number) {
    const ibnd_port_t* port = node.ports[number];
    if (!port) continue;
    if (!is_switch || number == 0) hardware.nodes.push_back(node_record(node, *port));
    hardware.ports.push_back(record_of<PortInfoRecord>(port->base_lid, port->info)
                                 .set(PortInfoRecord::port_num, number));
    if (port->remoteport) hardware.links.push_back(link_record(*port, *port->remoteport));
  }
}

}  // namespace

Hardware discover_hardware(const LocalPort& from, uint64_t m_key) {
  ibnd_config_t config{};
  config.mkey = m_key;
  std::string device = from.device;
  const std::unique_ptr<ibnd_fabric_t, decltype(&ibnd_destroy_fabric)> fabric(
      ibnd_discover_fabric(device.data(), static_cast<int>(from.number), nullptr, &config),
      ibnd_destroy_fabric);
  if (!fabric || !fabric->nodes) {
    throw CouldNotTest("no node answers SMPs from " + from.name() +
                       "; protected ports need --m-key, and a virtual function cannot send them");
  }

  Hardware hardware;
  for (const ibnd_node_t* node = fabric->nodes; node; node = node->next) add_node(hardware, *node);
  return hardware;
}

}  // namespace ibconform
