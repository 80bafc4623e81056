// SLtoVL and VL arbitration tables. A switch has an SLtoVL record for each pair of its ports, so
// those are read a row or a column at a time, and the answers are held against each other.
#include "harness/runner/check.h"
#include "suites/support/record_tables.h"

namespace ibconform {
namespace {

using ::testing::IsSupersetOf;
using Map = SlToVlRecord;
using Arbitration = VlArbitrationRecord;

constexpr unsigned drop_vl = 15;

std::vector<const EndPort*> sampled(bool switches) {
  std::vector<const EndPort*> ports = sampled_ports();
  std::erase_if(ports, [&](const EndPort* port) { return port->is_switch() != switches; });
  need_visible(ports, switches ? "a switch that this port can see" : "an adapter");
  if (ports.size() > 4 && !run_options().exhaustive) ports.resize(4);
  return ports;
}

Query<Map> maps_at(Lid lid) { return Query<Map>().where(Map::lid, lid); }

// The pairs of a switch's ports that go out by `outputs`, from one port or else from each.
Table pairs_of(const EndPort& owner, const std::vector<uint8_t>& outputs,
               std::optional<uint8_t> only_input = {}) {
  Table pairs(Map::layout);
  Map pair = Map{}.set(Map::lid, owner.lid());
  for (const uint8_t output : outputs) {
    for (unsigned input = 0; input <= owner.node[NodeRecord::num_ports]; ++input) {
      if (only_input && input != *only_input) continue;
      pairs.add(pair.set(Map::input_port, input).set(Map::output_port, output).bytes);
    }
  }
  return pairs;
}

// The ports of a switch that our partitions let us see. Port 0 is always the first.
std::vector<uint8_t> shown_ports(const EndPort& owner) {
  std::vector<uint8_t> numbers;
  for (const Port* port : ports_of(owner)) numbers.push_back((*port)[Port::port_num]);
  return numbers;
}

// Some SAs leave out the pairs that carry no data: a port to itself, and to or from port 0.
void expect_pairs(const Query<Map>& query, const Table& pairs) {
  const auto reply = sa().table(query);
  const auto is_owed = [&](ByteView pair) {
    const uint8_t input = Map::input_port.read(pair);
    const uint8_t output = Map::output_port.read(pair);
    const bool carries_data = input != output && input != 0 && output != 0;
    const auto same_ports = [&](const Map& map) {
      return map[Map::input_port] == input && map[Map::output_port] == output;
    };
    return carries_data || std::ranges::any_of(reply.records(), same_ports);
  };
  expect_records(reply, only(pairs, is_owed), {&Map::vls});
}

CHECK(Mappings, Adapter, .id = "sl2vl.adapter",
      .statement = "An adapter's port has one SLtoVLRecord, the same by Get and by GetTable") {
  for (const EndPort* port : sampled(false)) {
    const auto table = sa().table(maps_at(port->lid()));
    // Its port numbers are reserved.
    const Map expected = Map(table.record()).set(Map::lid, port->lid());
    expect_records(table, table_of(expected));
    expect_records(sa().get(maps_at(port->lid())), table_of(expected));
  }
}

CHECK(Mappings, AdapterPorts, .id = "sl2vl.adapter_ports", .basis = Basis::convention,
      .statement = "The port numbers in an adapter's SLtoVLRecord, which are reserved, are zero") {
  const Lid lid = sampled(false).front()->lid();
  expect_fields(sa().get(maps_at(lid)), Map{}.bytes, {&Map::input_port, &Map::output_port});
}

CHECK(Mappings, Lmc, .id = "sl2vl.lmc",
      .statement = "Any LID of a port's range finds its SLtoVLRecord, which carries the base LID") {
  const auto& ports = sampled_ports();
  const auto port = std::ranges::find_if(
      ports, [](const EndPort* end) { return !end->is_switch() && end->lid_count() > 1; });
  need(port != ports.end(), "a port with LMC above 0");

  const Lid base = (*port)->lid();
  const auto by_base = accepted(sa().get(maps_at(base)));
  expect_records(sa().get(maps_at(base + ((*port)->lid_count() - 1))),
                 table_of(by_base.record().set(Map::lid, base)));
}

CHECK(Mappings, UnknownLid, .id = "sl2vl.unknown_lid",
      .statement = "A LID that no port has, 0 included, finds no SLtoVLRecord") {
  for (const Lid lid : {lid_above_all(), permissive_lid, Lid{}}) {
    // One pair only, in case the LID is taken for a wildcard. Every node has a port 0 here.
    const auto query = maps_at(lid).where(Map::input_port, 0).where(Map::output_port, 0);
    expect_no_records(sa().table(query));
    if (lid == lid_above_all()) expect_status(sa().get(query), Status::no_records);
  }
}

CHECK(Mappings, Output, .id = "sl2vl.filter.output",
      .statement = "A query by a switch's output port returns its mapping from each input port") {
  for (const EndPort* owner : sampled(true)) {
    for (const uint8_t output : std::set{uint8_t{0}, shown_ports(*owner).back()}) {
      expect_pairs(maps_at(owner->lid()).where(Map::output_port, output),
                   pairs_of(*owner, {output}));
    }
  }
}

CHECK(Mappings, Input, .id = "sl2vl.filter.input",
      .statement = "A query by a switch's input port returns its mapping to each port in view") {
  for (const EndPort* owner : sampled(true)) {
    for (const uint8_t input : {uint8_t{0}, owner->node[NodeRecord::num_ports]}) {
      expect_pairs(maps_at(owner->lid()).where(Map::input_port, input),
                   pairs_of(*owner, shown_ports(*owner), input));
    }
  }
}

// OpenSM before 3.2.0 reads past the switch's ports for this.
CHECK(
    Mappings, WholeSwitch, .id = "sl2vl.whole_switch", .level = Level::disruptive,
    .needs = {Need::lab},
    .statement = "A query by a switch's LID alone returns the mapping of each pair of its ports") {
  for (const EndPort* owner : sampled(true)) {
    expect_pairs(maps_at(owner->lid()), pairs_of(*owner, shown_ports(*owner)));
  }
}

// The mappings to the last port in view of a switch.
Query<Map> column_query(const EndPort& owner) {
  return maps_at(owner.lid()).where(Map::output_port, shown_ports(owner).back());
}
Reply<Map> column_of(const EndPort& owner) { return accepted(sa().table(column_query(owner))); }

CHECK(Mappings, AllPairs, .id = "sl2vl.all_pairs", .basis = Basis::convention,
      .statement = "A switch has mappings from port 0, and from a port to itself, like any other") {
  const EndPort& owner = *sampled(true).front();
  expect_records(column_of(owner), pairs_of(owner, {shown_ports(owner).back()}), {&Map::vls});
}

CHECK(Mappings, GetOne, .id = "sl2vl.get.one",
      .statement = "Get returns the same SLtoVLRecord as GetTable") {
  for (const EndPort* owner : sampled(true)) {
    const auto column = column_of(*owner);
    if (column.table.empty()) continue;
    for (const Map& map : {column.records().front(), column.records().back()}) {
      const auto query =
          maps_at(owner->lid()).like(Map::input_port, map).like(Map::output_port, map);
      expect_records(sa().get(query), table_of(map));
    }
  }
}

CHECK(Mappings, GetMany, .id = "sl2vl.get.many", .cites = "C15-0.1.30",
      .statement = "A Get that matches several SLtoVLRecords is answered with TOO_MANY_RECORDS") {
  expect_status(sa().get(column_query(*sampled(true).front())), Status::too_many);
}

CHECK(Mappings, Untrusted, .id = "sl2vl.untrusted", .basis = Basis::convention,
      .statement = "SLtoVLRecords are the same with and without the SA key") {
  need_key();
  need_untrusted_answers();
  const auto query = maps_at(fabric().self().lid());
  need(!fabric().self().is_switch(), "this port to be an adapter's");
  expect_records(sa().table(Query(query).untrusted()), sa().table(query).table);
}

// 1, 2, 4, 8 or 15.
unsigned data_vls(const Port& port) {
  return std::min(1U << (std::max<unsigned>(port[Port::vl_cap], 1) - 1), drop_vl);
}

CHECK(Mappings, Lanes, .id = "sl2vl.lanes", .basis = Basis::convention,
      .statement = "Each SL maps to a VL that the output port has, or is dropped") {
  for (const EndPort* end : sampled_ports()) {
    const auto reply = end->is_switch() ? column_of(*end) : sa().table(maps_at(end->lid()));
    for (const Map& map : reply.records()) {
      const PortId id = port_of(Map::layout, map.bytes);
      const Port* port = fabric().port(id.lid, id.port);
      if (!port || id.port == 0 || (*port)[Port::port_state] != PortState::active) continue;
      bool fits = true;
      for (size_t sl = 0; sl < 16; ++sl)
        fits &= map.vl(sl) < data_vls(*port) || map.vl(sl) == drop_vl;
      about(map).expect_field(Map::vls, fits, "within the port's VLCap");
    }
  }
}

// Blocks 1 and 2 are the low-priority table, 3 and 4 the high-priority one.
std::set<unsigned> blocks_needed(const Port& port) {
  std::set<unsigned> blocks;
  if (port[Port::port_state] != PortState::active || port[Port::port_num] == 0) return blocks;
  for (const auto& [first, entries] : {std::pair{1U, port[Port::vl_arbitration_low_cap]},
                                       std::pair{3U, port[Port::vl_arbitration_high_cap]}}) {
    if (entries > 0) blocks.insert(first);
    if (entries > 32) blocks.insert(first + 1);
  }
  return blocks;
}

void expect_blocks(std::set<unsigned> (*needed)(const Port&)) {
  std::map<PortId, std::set<unsigned>> listed;
  for (const Arbitration& block : tested_records(Arbitration::layout).as<Arbitration>()) {
    listed[port_of(Arbitration::layout, block.bytes)].insert(block[Arbitration::block_num]);
  }
  for (const EndPort* end : tested_ports(Arbitration::layout)) {
    for (const Port* port : ports_of(*end)) {
      const PortId id{end->lid(), (*port)[Port::port_num]};
      about(id)
          .in(Arbitration::layout)
          .expect_that(listed[id], IsSupersetOf(needed(*port)), "blocks missing");
    }
  }
}

CHECK(
    Arbitrations, Ports, .id = "vlarb.ports",
    .statement = "VLArbRecords belong to known ports, and each active port has those it can hold") {
  for (const Arbitration& block : tested_records(Arbitration::layout).as<Arbitration>()) {
    const PortId id = port_of(Arbitration::layout, block.bytes);
    about(block).expect_field(Arbitration::output_port, fabric().port(id.lid, id.port) != nullptr,
                              "a port with a PortInfoRecord");
    about(block).expect_field(Arbitration::block_num, Between(1, 4), "from 1 to 4");
  }
  expect_blocks(blocks_needed);
}

CHECK(Arbitrations, AllBlocks, .id = "vlarb.all_blocks", .basis = Basis::convention,
      .statement = "Every port has all four VLArbRecords, whatever it can hold") {
  expect_blocks([](const Port&) { return std::set{1U, 2U, 3U, 4U}; });
}

CHECK(Arbitrations, Entries, .id = "vlarb.entries",
      .statement = "Each VL arbitration entry names a VL from 0 to 15") {
  for (const Arbitration& block : tested_records(Arbitration::layout).as<Arbitration>()) {
    // An entry is a byte for the VL, then one for its weight.
    const Bytes entries = block[Arbitration::entries];
    bool valid = true;
    for (size_t i = 0; i < entries.size(); i += 2) valid &= entries[i] <= drop_vl;
    about(block).expect_field(Arbitration::entries, valid, "a list of VLs");
  }
}

}  // namespace
}  // namespace ibconform
