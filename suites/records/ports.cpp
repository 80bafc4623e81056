// PortInfoRecords: their values, capability matching, speeds and the M_Key.
#include "harness/runner/check.h"
#include "harness/wire/link.h"
#include "suites/support/findings.h"
#include "suites/support/record_queries.h"

namespace ibconform {
namespace {

constexpr uint8_t link_up = 5;  // PortPhysicalState.
constexpr uint8_t qdr = 4;      // In the legacy speed fields.

Query<Port> port_query(Lid lid) { return Query<Port>().where(Port::lid, lid); }

CHECK(Ports, Self, .id = "port.self",
      .statement = "This port's PortInfoRecord agrees with what the port itself says") {
  const LocalPort& local = sa().local();
  const auto reply =
      accepted(get_physical_port(port_query(local.lid).where(Port::port_num, local.number)));

  const Port port = reply.record();
  about(reply, port).expect_field(Port::base_lid, local.lid);
  about(reply, port).expect_field(Port::gid_prefix, local.gid.prefix);
  about(reply, port).expect_field(Port::master_sm_lid, local.sm_lid);
  about(reply, port).expect_field(Port::master_sm_sl, local.sm_sl);
  if (!is_stateless_port0(port))
    about(reply, port).expect_field(Port::port_state, PortState::active);
}

CHECK(Ports, Subnet, .id = "port.subnet",
      .statement = "Each active end port has its own LID, the subnet's prefix and the SM's LID") {
  const LocalPort& local = sa().local();
  for (const EndPort& end : fabric().end_ports()) {
    const Port& port = end.info;
    if (port[Port::port_state] != PortState::active && !is_stateless_port0(port)) continue;
    const About it = about(port);
    it.expect_field(Port::base_lid, Eq(end.lid()), "the record's LID");
    it.expect_field(Port::lmc, raw(end.lid()) % end.lid_count() == 0,
                    "one that the LID is aligned to");
    it.expect_field(Port::gid_prefix, port[Port::gid_prefix] == local.gid.prefix,
                    "this port's prefix");
    it.expect_field(Port::master_sm_lid, Eq(local.sm_lid), "the SM's LID");
    it.expect_field(Port::guid_cap, Ge(1), "at least 1");
  }
}

// A port may run at 2x without saying in LinkWidthSupported that it can.
bool runs_at_supported_width(const Port& port) {
  const Width width = port[Port::link_width_active];
  return lanes(width) > 0 &&
         (width == Width::x2 || (raw(width) & port[Port::link_width_supported]));
}

CHECK(Ports, Fields, .id = "port.fields",
      .statement = "A port with a link runs at a width, speed, MTU and VL count that it supports") {
  for (const Port& port : fabric().all<Port>()) {
    // Port 0 of a switch has no link, and of a port that is down only the state can be trusted.
    if (port[Port::port_num] == 0 || port[Port::port_state] == PortState::down) continue;
    const About it = about(port);
    const Mtu mtu = port[Port::neighbor_mtu];
    const EndPort* end = fabric().find(port[Port::lid]);
    it.expect_field(Port::port_state, Between(PortState::init, PortState::active), "a state");
    it.expect_field(Port::port_physical_state, Ge(link_up), "LinkUp");
    it.expect_field(Port::link_width_active, runs_at_supported_width(port), "a supported width");
    it.expect_field(Port::mtu_cap, mtu_bytes(port[Port::mtu_cap]) > 0, "an MTU");
    it.expect_field(Port::neighbor_mtu, mtu_bytes(mtu) > 0 && mtu <= port[Port::mtu_cap],
                    "within MTUCap");
    it.expect_field(Port::operational_vls, Between(1, port[Port::vl_cap]), "within VLCap");
    it.expect_field(Port::link_speed_active,
                    !end || active_speed(port, end->info) != Speed::unknown, "a speed");
  }
}

CHECK(Ports, Nodes, .id = "port.nodes",
      .statement = "Each PortInfoRecord is for a port that its node has") {
  for (const Port& port : fabric().all<Port>()) {
    const uint8_t number = port[Port::port_num];
    if (const EndPort* end = fabric().find(port[Port::lid])) {
      const bool has_it = end->is_switch() || may_be_a_plane(port, end->info)
                              ? number <= end->node[NodeRecord::num_ports]
                              : number == end->number();
      about(port).expect_field(Port::port_num, has_it, "a port of the NodeRecord with that LID");
    } else {
      // A partition can hide a switch and yet leave the ports that enforce nothing in view.
      about(port).expect_field(Port::lid, !is_end_port(port), "the LID of a NodeRecord");
    }
  }
}

CHECK(Ports, BaseLid, .id = "port.base_lid",
      .statement = "A query by BaseLID alone finds the ports that have it") {
  RecordQueries queries(Port::layout);
  const Port& self = fabric().self().info;
  const Request request =
      any_record(Port::layout).like(Port::base_lid, self.bytes).request(Method::get_table);
  queries.oracle().expect_answer(sa().exchange(request));
}

void need_matching_of(const Field& mask) {
  if (&mask == &Port::capability_mask) {
    need_capability(sa_capability::capability_matching, "CapabilityMask matching");
  } else {
    need_capability2(sa_capability2::capability2_matching, "CapabilityMask2 matching");
  }
}

Bytes value_of(const Field& mask, uint64_t bits) {
  Bytes value(mask.value_size());
  write_bits(value, 0, mask.width, bits);
  return value;
}

// None, the lowest, the highest and all of the port's bits, and then two masks that it lacks.
std::vector<Bytes> masks_around(const Field& mask, ByteView port) {
  const uint64_t has = read_bits(port, mask.offset, mask.width);
  const uint64_t lowest = has & -has;
  const uint64_t lacking = ~has & (has + 1);
  return {value_of(mask, 0),   value_of(mask, lowest),  value_of(mask, std::bit_floor(has)),
          value_of(mask, has), value_of(mask, lacking), value_of(mask, lowest | lacking)};
}

SUITE(Capabilities, FieldList{&Port::capability_mask, &Port::capability_mask2});

CHECK_P(Capabilities, Contain, .id = "port.capability_match",
        .statement = "On request, a capability mask matches each port that has all of its bits") {
  need_matching_of(*param);
  RecordQueries queries(Port::layout);
  const auto ports = queries.examples(*param, 2);
  need(!param->zero_in(ports.front()), "a port with a bit set in this mask");

  FilterOracle& oracle = queries.oracle();
  oracle.base.modifier(Port::match_capabilities);
  for (const ByteView port : ports) oracle.expect_filter(*param, port, masks_around(*param, port));
  if (param != &Port::capability_mask) return;
  oracle.also_alone = true;  // This is how programs find the SMs.
  oracle.expect_filter(*param, ports.front(), {value_of(*param, port_capability::is_sm)});
}

// Programs that know no speed above QDR read only the legacy fields.
Port as_old_programs_see(Port port) {
  const EndPort* end = fabric().find(port[Port::lid]);
  if (active_speed(port, end ? end->info : port) <= Speed::qdr) return port;
  for (const auto* field :
       {&Port::link_speed_supported, &Port::link_speed_enabled, &Port::link_speed_active}) {
    port.set(*field, port[*field] | qdr);
  }
  return port;
}

CHECK(Ports, LegacySpeeds, .id = "port.legacy_speeds", .basis = Basis::convention,
      .statement = "Unless true speeds are asked for, a link faster than QDR also shows QDR") {
  need_capability2(sa_capability2::extended_speeds, "extended speeds");
  for (const EndPort* end : sampled_ports()) {
    const auto reply = sa().table(port_query(end->lid()));
    Table expected(Port::layout);
    for (const Port* port : ports_of(*end)) {
      // To an SA that predates XDR, such a link may have no extended speed.
      const bool left_alone = (sa_capabilities2() & sa_capability2::extended_speeds2) == 0 &&
                              active_speed_without_xdr(*port, end->info) <= Speed::qdr &&
                              std::ranges::any_of(reply.records(), [&](const Port& given) {
                                return Port::port_num.equal_in(given.bytes, port->bytes) &&
                                       Port::link_speed_active.equal_in(given.bytes, port->bytes);
                              });
      expected.add(left_alone ? port->bytes : as_old_programs_see(*port).bytes);
    }
    expect_records(without_virtual_ports(reply), expected);
  }
}

Port port_with_mkey() {
  need_key();
  for (const EndPort* end : sampled_ports()) {
    const auto reply = sa().get(port_query(end->lid()).where(Port::port_num, end->number()));
    if (reply.record()[Port::mkey] != 0) return reply.record();
  }
  skip("needs a port with an M_Key", Lack::subject);
}

Query<Port> by_mkey(const Port& port, uint64_t mkey) {
  return port_query(port[Port::lid]).like(Port::port_num, port).where(Port::mkey, mkey);
}

CHECK(Ports, MKeyHidden, .id = "port.mkey.hidden",
      .statement = "Without the SA key, every M_Key reads as zero") {
  need_untrusted_answers();

  std::vector<Request> requests;
  for (const EndPort* end : sampled_ports()) {
    auto query = port_query(end->lid()).untrusted();
    requests.push_back(query.request(Method::get_table));
    requests.push_back(query.where(Port::port_num, end->number()).request(Method::get));
  }
  requests.push_back(Query<Port>().where(Port::port_num, 0).untrusted().request(Method::get_table));
  for (const AnyReply& reply : sa().exchange_all(requests)) {
    if (reply.request.method == Method::get_table) expect_status(reply, Status::ok);
    for (const Port& port : reply.table.as<Port>()) about(reply, port).expect_field(Port::mkey, 0);
  }
}

CHECK(Ports, MKeyFilter, .id = "port.mkey.filter",
      .statement = "With the SA key, a query by M_Key finds the ports that have it") {
  const Port port = port_with_mkey();
  const uint64_t mkey = port[Port::mkey];

  expect_status(sa().get(by_mkey(port, mkey)), Status::ok);
  for (const uint64_t other : {mkey ^ bit(0), mkey ^ bit(63), uint64_t{0}}) {
    expect_status(sa().get(by_mkey(port, other)), Status::no_records);
  }
}

CHECK(
    Ports, MKeyGuess, .id = "port.mkey.guess",
    .statement = "Without the SA key, a query by M_Key does not tell a right guess from a wrong") {
  need_untrusted_answers();
  const Port port = port_with_mkey();

  const auto right = sa().get(by_mkey(port, port[Port::mkey]).untrusted());
  const auto wrong = sa().get(by_mkey(port, port[Port::mkey] ^ bit(8)).untrusted());
  about(port).in(right).expect(
      right.status == wrong.status,
      words("the right M_Key gets {}, a wrong one {}", right.status, wrong.status),
      "the same answer to both", words("{} and {}", right.status, wrong.status));
}

}  // namespace
}  // namespace ibconform
