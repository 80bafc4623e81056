#include "suites/configuration/programmed.h"

#include "harness/base/interrupt.h"
#include "harness/base/text.h"
#include "harness/inventory/lookup/node_names.h"
#include "harness/runner/note.h"
#include "suites/support/paths.h"
#include "suites/support/recorded.h"

namespace ibconform {
namespace {

PortId id_in(const Inventory& record, PortAddress address) {
  const RecordedNode& node = record.owner(address);
  const RecordedPort* end = node.port(node.is_switch() ? 0 : address.port);
  return {end ? end->lid : Lid{}, address.port};
}

}  // namespace

bool WiredPort::knows(const Field& field) const {
  if (!recorded) return true;
  if (&field == &PortInfoRecord::lmc) return record().knows.lmc;
  if (&field == &PortInfoRecord::gid_prefix) return record().subnet_prefix.has_value();
  const std::vector<const Field*>& fields = setting_fields(PortInfoRecord::layout);
  return recorded->settings.has(std::ranges::find(fields, &field) - fields.begin());
}

About about_the_sm(const std::string& source) { return about(sa().local().sm_lid).in(source); }

std::vector<SmpWrite> one_more_sweep() {
  try {
    return the_lab().sweep();
  } catch (const Interrupted&) {
    throw;
  } catch (const CouldNotTest& error) {
    about_the_sm("SIGHUP").fail("it does not get through a sweep", "", printable(error.what()));
    abandon();
  }
}

Subject label_of(const WiredPort& port) {
  if (port.recorded)
    return port_label(record(), {port.node[NodeRecord::node_guid], port.id.port}, node_names());
  return subject_of(PortInfoRecord::layout, port.info.bytes);
}

About about(const WiredPort& port) { return about(port.info).in("SMPs to the port"); }

WantedKeys keys_wanted_for(const WiredPort& end_port) {
  return given_partitions().keys_of(end_port.guid(), end_port.node[NodeRecord::node_type],
                                    Programmed::now().runs_master(end_port));
}

uint8_t lmc_wanted(const WiredPort& end_port) {
  const bool has_one_lid =
      end_port.on_switch() && (end_port.is_base_port0 || !given().is_on("lmc_esp0"));
  return has_one_lid ? 0 : given().number("lmc");
}

const Programmed& Programmed::now() {
  const bool by_smps = !is_site() || (is_live() && run_options().hardware);
  if (!by_smps && !sees_every_port()) {
    note(not_checked("the SM's files against ports that share no partition with this one"));
  }
  return *per_tables().get([&] {
    return by_smps ? std::make_unique<Programmed>() : std::make_unique<Programmed>(record());
  });
}

Programmed::Programmed() {
  // A wrong key makes every node send a trap, so a site's is only the one that was given for that.
  const uint64_t m_key = is_site() ? run_options().m_key : given().number("m_key");
  Hardware hardware = discover_hardware(*open_smps(m_key));
  smps_ = open_smps(m_key);
  ways_ = std::move(hardware.routes);
  std::map<Lid, NodeRecord> nodes;
  for (const NodeRecord& node : hardware.nodes) {
    const Lid lid = node[NodeRecord::lid];
    if ((is_site() && lid == Lid{}) || nodes.emplace(lid, node).second) continue;
    about(node).in("SMPs to the port").fail("two ports hold one LID");
    abandon();
  }
  for (const SwitchInfoRecord& info : hardware.switches)
    switches_[info[SwitchInfoRecord::lid]] = info;
  const PortState least = is_site() ? PortState::active : PortState::init;
  for (const PortInfoRecord& info : hardware.ports) {
    const PortId id{info[PortInfoRecord::lid], info[PortInfoRecord::port_num]};
    if ((id.port != 0 && info[PortInfoRecord::port_state] < least) || !nodes.contains(id.lid))
      continue;
    const bool is_base = id.port == 0 && !switch_info(id.lid)[SwitchInfoRecord::enhanced_port0];
    ports_.push_back({id, nodes.at(id.lid), info, nullptr, is_base});
  }
  index_ports();
  for (const LinkRecord& each : hardware.links) {
    link({each[LinkRecord::from_lid], each[LinkRecord::from_port]},
         {each[LinkRecord::to_lid], each[LinkRecord::to_port]});
  }
}

Programmed::Programmed(const Inventory& record) {
  for (const RecordedNode& node : record.nodes) {
    for (const RecordedPort& port : node.ports) add_recorded(record, node, port);
  }
  index_ports();
  for (const WiredPort& port : ports_) {
    if (port.recorded->peer) link(port.id, id_in(record, *port.recorded->peer));
  }
}

void Programmed::add_recorded(const Inventory& record, const RecordedNode& node,
                              const RecordedPort& port) {
  const PortId id = id_in(record, {node.guid, port.number});
  const bool is_up =
      id.port == 0 || port.state == PortState::active || (port.state == PortState{} && port.peer);
  if (id.lid == Lid{} || !is_up) return;
  const SwitchInfoRecord& switch_info = node.switch_settings.values;
  if (id.port == 0 && node.switch_settings.get(SwitchInfoRecord::life_time_value)) {
    switches_[id.lid] = switch_info;
  }
  WiredPort& wired = ports_.emplace_back(
      WiredPort{.id = id,
                .node = node.settings.values,
                .info = port.settings.values,
                .is_base_port0 = id.port == 0 && !switch_info[SwitchInfoRecord::enhanced_port0],
                .recorded = &port});
  wired.node.set(NodeRecord::node_type, node.type)
      .set(NodeRecord::node_guid, node.guid)
      .set(NodeRecord::port_guid, node.is_switch() ? node.ports.front().guid : port.guid)
      .set(NodeRecord::description, node.description.value_or(""));
  wired.info.set(PortInfoRecord::lmc, port.lmc)
      .set(PortInfoRecord::gid_prefix, record.subnet_prefix.value_or(0));
}

void Programmed::index_ports() {
  for (WiredPort& port : ports_) {
    by_id_[port.id] = &port;
    if (port.is_end_port()) by_guid_.emplace(port.guid(), &port);
  }
}

void Programmed::link(PortId from, PortId to) {
  if (by_id_.contains(from)) by_id_.at(from)->peer = find(to);
}

std::vector<const WiredPort*> Programmed::end_ports() const {
  std::vector<const WiredPort*> ends;
  for (const WiredPort& port : ports_) {
    if (port.is_end_port()) ends.push_back(&port);
  }
  return ends;
}

const WiredPort& Programmed::spare_host() const {
  return *need(find(*need(the_lab().spare_host(), "a spare host")), "a way to the spare host");
}

const WiredPort* Programmed::find(PortId id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

const WiredPort* Programmed::find(Guid end_port) const {
  const auto found = by_guid_.find(end_port);
  return found == by_guid_.end() ? nullptr : found->second;
}

bool Programmed::runs_master(const WiredPort& end_port) const {
  if (is_live()) return end_port.id.lid == sa().local().sm_lid;
  if (!record().master()) skip("needs a record that says which SM is master", Lack::sight);
  return end_port.guid() == record().master()->port_guid;
}

Bytes Programmed::read(Lid node, SmpAttribute attribute, uint32_t modifier) const {
  if (auto data = smps_->get(ways_.at(node), attribute, modifier)) return *data;
  throw CouldNotTest(fmt::format("{} does not give attribute {:#x} with modifier {:#x}",
                                 fabric().label(node), raw(attribute), modifier));
}

PortInfoRecord Programmed::read_again(const WiredPort& port) const {
  PortInfoRecord info = port.info;
  std::ranges::copy(read(port.id.lid, SmpAttribute::port_info, port.id.port),
                    info.bytes.begin() + PortInfoRecord::mkey.offset / 8);
  return info;
}

size_t Programmed::room_for_pkeys(const WiredPort& port) const {
  if (port.is_end_port()) return port.node[NodeRecord::partition_cap];
  const auto found = switches_.find(port.id.lid);
  return found == switches_.end() ? 0 : found->second[SwitchInfoRecord::partition_enforcement_cap];
}

std::optional<std::vector<PKey>> Programmed::pkeys(const WiredPort& port) const {
  const size_t room = room_for_pkeys(port);
  if (port.recorded) {
    std::optional<std::vector<PKey>> keys = port.recorded->pkeys;
    // An SA need not list the table of a switch.
    if (!keys || (keys->empty() && port.on_switch())) return std::nullopt;
    keys->resize(room == 0 ? keys->size() + 1 : std::max(room, keys->size()));
    return keys;
  }
  const uint32_t which = port.on_switch() ? port.id.port << 16U : 0;
  std::vector<PKey> keys;
  for (uint32_t number = 0; keys.size() < room; ++number) {
    const auto block = PKeyTableRecord().set(
        PKeyTableRecord::pkeys, read(port.id.lid, SmpAttribute::pkey_table, which | number));
    for (size_t index = 0; index < PKeyTableRecord::keys_per_block; ++index) {
      keys.push_back(block.key(index));
    }
  }
  keys.resize(room);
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
  if (is_site()) return current_routes();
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
