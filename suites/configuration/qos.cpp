// The QoS tables of each kind of port, and the levels of paths, against the options and the policy.
#include "harness/configuration/qos_policy.h"
#include "suites/configuration/programmed.h"
#include "suites/support/paths.h"

namespace ibconform {
namespace {

constexpr unsigned dropping_vl = 15;

std::vector<const WiredPort*> ports_with_qos() {
  need(given().is_on("qos"), "an SM with QoS on");
  std::vector<const WiredPort*> ports;
  for (const WiredPort& port : Programmed::now().ports()) {
    if (!port.is_base_port0) ports.push_back(&port);
  }
  return ports;
}

// The numbers of a QoS option for this kind of port, with zeros after them.
std::vector<unsigned> qos_numbers(const WiredPort& port, const std::string& option, size_t count) {
  const bool is_router = port.node[NodeRecord::node_type] == NodeType::router;
  const char* end_port = port.on_switch() ? "sw0" : is_router ? "rtr" : "ca";
  const std::string text = given().qos_text(port.is_end_port() ? end_port : "swe", option);
  std::vector<unsigned> numbers;
  for (const std::string_view each : parts_of(text, ",:")) {
    numbers.push_back(sm_number(each).value_or(0));
  }
  numbers.resize(count);
  return numbers;
}

// A table in which every `step`th number is a VL, folded onto the lanes that the port runs. The SM
// writes these tables before it lowers OperationalVLs, so until its next sweep they may still fit
// all the lanes that the port has.
auto fitted_to(const WiredPort& port, const std::vector<unsigned>& table, size_t step) {
  const auto folded = [&](unsigned code) {
    std::vector<unsigned> result = table;
    for (size_t at = 0; at < result.size(); at += step) {
      if (result[at] != dropping_vl) result[at] %= 1U << (std::max(code, 1U) - 1);
    }
    return result;
  };
  return AnyOfArray(std::set{folded(port.info[PortInfoRecord::operational_vls]),
                             folded(port.info[PortInfoRecord::vl_cap])});
}

std::vector<unsigned> lanes_by_level(const WiredPort& port, unsigned input) {
  const uint32_t ports = port.on_switch() ? input << 8U | port.id.port : 0;
  const Bytes table = Programmed::now().read(port.id.lid, SmpAttribute::sl_to_vl_table, ports);
  std::vector<unsigned> lanes;
  for (unsigned sl = 0; sl < 16; ++sl) lanes.push_back(read_bits(table, 4 * sl, 4));
  return lanes;
}

// torus-2QoS makes its own maps. With eight lanes, the top bit of an SL picks one of two QoS
// levels.
void expect_two_levels(const WiredPort& port, const std::vector<unsigned>& lanes) {
  if (!port.peer || port.info[PortInfoRecord::operational_vls] < 4) return;
  const std::set<unsigned> low(lanes.begin(), lanes.begin() + 8);
  about(port).expect_that(std::vector(lanes.begin() + 8, lanes.end()), Each(Not(AnyOfArray(low))),
                          "the two QoS levels share a lane");
}

CHECK(Configured, Mappings, .id = "config.qos.sl2vl", .scope = Scope::configuration,
      .needs = {Need::sm_files},
      .statement = "Each port maps SLs to VLs as the options say for its kind") {
  for (const WiredPort* port : ports_with_qos()) {
    const auto wanted = fitted_to(*port, qos_numbers(*port, "sl2vl", 16), 1);
    // Port 0 is written twice, as an exit of its switch and as an end port.
    const unsigned last_input = port->is_end_port() ? 0 : port->node[NodeRecord::num_ports];
    for (unsigned input = 0; input <= last_input; ++input) {
      if (input != 0 && !Programmed::now().find({port->id.lid, static_cast<uint8_t>(input)}))
        continue;
      const std::vector<unsigned> lanes = lanes_by_level(*port, input);
      if (engine_in_use() == "torus-2QoS") {
        expect_two_levels(*port, lanes);
      } else if (!about(*port).expect_that(lanes, wanted, "its SLtoVL table is wrong")) {
        break;
      }
    }
  }
}

void expect_arbitration(const WiredPort& port, const std::string& option, unsigned block,
                        unsigned capacity) {
  const size_t size = size_t{2} * std::min(capacity, 32U);
  const auto wanted = fitted_to(port, qos_numbers(port, option, size), 2);
  const Bytes table = Programmed::now().read(port.id.lid, SmpAttribute::vl_arbitration_table,
                                             block << 16U | (port.on_switch() ? port.id.port : 0));
  about(port).expect_that(std::vector<unsigned>(table.begin(), table.begin() + size), wanted,
                          words("its {} table is wrong", option));
}

CHECK(Configured, Arbitration, .id = "config.qos.vlarb", .scope = Scope::configuration,
      .needs = {Need::sm_files},
      .statement = "Each port arbitrates between its VLs as the options say for its kind") {
  using Info = PortInfoRecord;
  for (const WiredPort* port : ports_with_qos()) {
    if (port->info[Info::vl_cap] == 1) {
      about(*port).expect_field(Info::vl_high_limit, 0);
      continue;
    }
    about(*port).expect_field(Info::vl_high_limit, qos_numbers(*port, "high_limit", 1)[0]);
    // torus-2QoS rearranges the tables of the ports that lead to hosts.
    const bool to_host = !port->is_end_port() && port->peer && !port->peer->on_switch();
    if (to_host && engine_in_use() == "torus-2QoS") continue;
    expect_arbitration(*port, "vlarb_low", 1, port->info[Info::vl_arbitration_low_cap]);
    expect_arbitration(*port, "vlarb_high", 3, port->info[Info::vl_arbitration_high_cap]);
  }
}

QosPolicy given_policy() {
  const auto file = given().file_named_by("qos_policy_file");
  if (!file || !given().is_on("qos")) return {};
  QosPolicy policy = parse_qos_policy(*file);
  need(policy.is_modelled, "a QoS policy that names ports by GUID");
  return policy;
}

std::set<uint16_t> shared_partitions(const WiredPort& one, const WiredPort& other) {
  std::set<uint16_t> shared;
  const WantedKeys far = keys_wanted_for(other);
  for (const PKey key : keys_wanted_for(one).keys) {
    if (std::ranges::any_of(far.keys, [&](PKey each) { return can_talk(key, each); })) {
      shared.insert(partition_of(key));
    }
  }
  return shared;
}

PathQuery query_for(const WiredPort& from, const WiredPort& to, const QosRequest& request) {
  using Path = PathRecord;
  PathQuery query;
  query.where(Path::slid, from.id.lid).where(Path::dlid, to.id.lid);
  if (request.service_id) query.where(Path::service_id, *request.service_id);
  if (request.qos_class) query.where(Path::qos_class, *request.qos_class);
  if (request.partition)
    query.where(Path::pkey, as_full_member(static_cast<PKey>(*request.partition)));
  return query;
}

void expect_level(const Reply<PathRecord>& reply, const QosLevel& level) {
  using Path = PathRecord;
  const Path path = reply.record();
  const About it = about(reply, path);
  if (!engine_chooses_levels()) {
    it.expect_field(Path::sl,
                    level.sl.value_or(given_partitions().sl_of(partition_of(path[Path::pkey]))));
  }
  it.expect_field(Path::lifetime, level.lifetime.value_or(given().number("subnet_timeout")));
  if (level.mtu_limit) it.expect_field(Path::mtu, Le(Mtu{*level.mtu_limit}), "within the limit");
  if (level.rate_limit)
    it.expect_field(Path::rate, Le(Rate{*level.rate_limit}), "within the limit");
}

CHECK(Configured, Paths, .id = "config.paths", .scope = Scope::configuration,
      .needs = {Need::sm_files},
      .statement =
          "Hosts have a path in each partition that they share, with the SL and limits "
          "of the partition file and the QoS policy") {
  constexpr size_t most_hosts = 16;
  const QosPolicy policy = given_policy();
  std::vector<const WiredPort*> hosts = Programmed::now().end_ports();
  std::erase_if(hosts, [](const WiredPort* port) {
    return !is_host(port->node) || !fabric().find(port->guid());
  });
  hosts.resize(std::min(hosts.size(), most_hosts));
  for (const WiredPort* from : hosts) {
    for (const WiredPort* to : hosts) {
      const std::set<uint16_t> shared = shared_partitions(*from, *to);
      if (from == to || shared.empty()) continue;
      std::vector<QosRequest> requests{{}, {.partition = *shared.begin()}};
      if (from == hosts.front() || to == hosts.front()) {
        std::ranges::copy(policy.telling_requests(), std::back_inserter(requests));
      }
      for (const QosRequest& request : requests) {
        if (request.partition && !shared.contains(*request.partition)) continue;
        const auto reply = sa().get(query_for(*from, *to, request));
        if (!expect_status(reply, Status::ok)) continue;
        expect_level(reply, policy.level_for(from->guid(), to->guid(), request));
      }
    }
  }
}

}  // namespace
}  // namespace ibconform
