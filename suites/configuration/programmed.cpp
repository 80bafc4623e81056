#include "suites/configuration/programmed.h"

#include "suites/support/paths.h"

namespace ibconform {

const SmConfiguration& given() { return declared(run_options().sm.get(), "Need::sm_files"); }

const PartitionFile& given_partitions() {
  return per_run().get([] { return PartitionFile(given()); });
}

std::string engine_in_use() { return engine_by_lab().value_or(given().first_engine()); }

bool engine_chooses_levels() { return chooses_levels(engine_in_use()); }

About about_the_sm(const std::string& source) { return about(sa().local().sm_lid).in(source); }

About about(const WiredPort& port) { return about(port.info).in("SMPs to the port"); }

WantedKeys keys_wanted_for(const WiredPort& end_port) {
  return given_partitions().keys_of(end_port.guid(), end_port.node[NodeRecord::node_type],
                                    end_port.id.lid == sa().local().sm_lid);
}

const Programmed& Programmed::now() {
  return *per_tables().get([] { return std::make_unique<Programmed>(); });
}

Programmed::Programmed() : hardware_(discover_hardware(*open_smps(given().number("m_key")))) {
  smps_ = open_smps(given().number("m_key"));
  std::map<Lid, NodeRecord> nodes;
  for (const NodeRecord& node : hardware_.nodes) {
    if (!about(node)
             .in("SMPs to the port")
             .expect(nodes.emplace(node[NodeRecord::lid], node).second, "two ports hold one LID")) {
      abandon();
    }
  }
  for (const SwitchInfoRecord& info : hardware_.switches) {
    switches_[info[SwitchInfoRecord::lid]] = info;
  }
  for (const PortInfoRecord& info : hardware_.ports) {
    const PortId id{info[PortInfoRecord::lid], info[PortInfoRecord::port_num]};
    if (id.port != 0 && info[PortInfoRecord::port_state] == PortState::down) continue;
    const bool is_base = id.port == 0 && !switch_info(id.lid)[SwitchInfoRecord::enhanced_port0];
    ports_.push_back({id, nodes.at(id.lid), info, nullptr, is_base});
  }
  for (WiredPort& port : ports_) by_id_[port.id] = &port;
  for (const LinkRecord& link : hardware_.links) {
    by_id_.at({link[LinkRecord::from_lid], link[LinkRecord::from_port]})->peer =
        find({link[LinkRecord::to_lid], link[LinkRecord::to_port]});
  }
}

std::vector<const WiredPort*> Programmed::end_ports() const {
  std::vector<const WiredPort*> ends;
  for (const WiredPort& port : ports_) {
    if (port.is_end_port()) ends.push_back(&port);
  }
  return ends;
}

const WiredPort* Programmed::find(PortId id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

const WiredPort* Programmed::find(Guid end_port) const {
  const auto found = std::ranges::find(ports_, end_port, &WiredPort::guid);
  return found == ports_.end() ? nullptr : &*found;
}

Bytes Programmed::read(Lid node, SmpAttribute attribute, uint32_t modifier) const {
  if (auto data = smps_->get(hardware_.routes.at(node), attribute, modifier)) return *data;
  throw CouldNotTest(fmt::format("{} does not give attribute {:#x} with modifier {:#x}",
                                 fabric().label(node), raw(attribute), modifier));
}

std::vector<PKey> Programmed::pkeys(const WiredPort& port) const {
  const size_t capacity =
      port.is_end_port() ? port.node[NodeRecord::partition_cap]
                         : switch_info(port.id.lid)[SwitchInfoRecord::partition_enforcement_cap];
  const uint32_t which = port.on_switch() ? port.id.port << 16U : 0;
  std::vector<PKey> keys;
  for (uint32_t number = 0; keys.size() < capacity; ++number) {
    const auto block = PKeyTableRecord().set(
        PKeyTableRecord::pkeys, read(port.id.lid, SmpAttribute::pkey_table, which | number));
    for (size_t index = 0; index < PKeyTableRecord::keys_per_block; ++index) {
      keys.push_back(block.key(index));
    }
  }
  keys.resize(capacity);
  return keys;
}

Bytes Programmed::linear_table(Lid lid) const {
  const size_t size = raw(switch_info(lid)[SwitchInfoRecord::linear_fdb_top]) + 1;
  Bytes table;
  for (uint32_t number = 0; table.size() < size; ++number) {
    const Bytes block = read(lid, SmpAttribute::linear_forwarding_table, number);
    table.insert(table.end(), block.begin(), block.end());
  }
  table.resize(size);
  return table;
}

const routing::Graph& Programmed::routes() const {
  need(!switches_.empty(), "a switch");
  if (routes_) return *routes_;
  routing::Parts parts;
  for (const WiredPort& port : ports_) {
    if (port.peer) parts.cables.push_back({port.id, port.peer->id});
    if (!port.is_end_port()) continue;
    parts.ends.push_back(
        {.role = routing::role_of(port.node[NodeRecord::node_type], is_aggregation_node(port.node)),
         .guid = port.guid(),
         .node_guid = port.node[NodeRecord::node_guid],
         .lid = port.id.lid,
         .lmc = port.info[PortInfoRecord::lmc],
         .port = port.on_switch() ? port.node[NodeRecord::num_ports] : port.id.port});
    if (port.on_switch()) parts.tables[port.id.lid] = linear_table(port.id.lid);
  }
  return routes_.emplace(std::move(parts));
}

}  // namespace ibconform
