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

QosReader::QosReader(const LocalPort& from, uint64_t m_key) : port_(nullptr, mad_rpc_close_port) {
  std::string device = from.device;
  int management_class = IB_SMI_CLASS;
  port_.reset(
      mad_rpc_open_port(device.data(), static_cast<int>(from.number), &management_class, 1));
  if (!port_) throw CouldNotTest("cannot open " + from.name() + " for SMPs");
  smp_mkey_set(port_.get(), m_key);
}

std::optional<Bytes> QosReader::get(Lid lid, unsigned attribute, unsigned modifier) const {
  ib_portid_t address{};
  address.lid = static_cast<int>(raw(lid));
  Bytes data(IB_SMP_DATA_SIZE);
  if (!smp_query_via(data.data(), &address, attribute, modifier, 0, port_.get()))
    return std::nullopt;
  return data;
}

std::optional<SlToVlRecord> QosReader::read(const SlToVlRecord& like) const {
  using R = SlToVlRecord;
  const auto table =
      get(like[R::lid], IB_ATTR_SLVL_TABLE, like[R::input_port] << 8U | like[R::output_port]);
  return table ? std::optional(R(like).set(R::vls, *table)) : std::nullopt;
}

std::optional<VlArbitrationRecord> QosReader::read(const VlArbitrationRecord& like) const {
  using R = VlArbitrationRecord;
  const auto table =
      get(like[R::lid], IB_ATTR_VL_ARBITRATION, like[R::block_num] << 16U | like[R::output_port]);
  return table ? std::optional(R(like).set(R::entries, *table)) : std::nullopt;
}

}  // namespace ibconform
