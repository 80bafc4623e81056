// The QoS tables of each kind of port, against the options.
#include <fmt/ranges.h>

#include "harness/runner/note.h"
#include "suites/configuration/differences.h"

namespace ibconform {
namespace {

using Numbers = std::vector<unsigned>;

constexpr unsigned dropping_vl = 15;

void compare_qos_switch() {
  if (!is_site() || !is_stated("qos") || !record().sa) return;
  const bool is_on = (record().sa->mask2 & sa_capability2::qos) != 0;
  held();
  if (is_on == given().is_on("qos")) return;
  report_difference(
      {is_on ? "QoS is on" : "QoS is off", is_on ? "off" : "on", is_on ? "on" : "off", "qos"},
      {.object = "the master SM"});
  abandon();
}

std::vector<const WiredPort*> ports_with_qos() {
  need(qos_is_wanted(), "an SM with QoS on");
  if (is_site() && !run_options().hardware) {
    note(not_checked("the QoS tables of all but a sample of ports", "--hardware"));
  }
  std::vector<const WiredPort*> ports;
  for (const WiredPort& port : Programmed::now().ports()) {
    if (!port.is_base_port0) ports.push_back(&port);
  }
  return ports;
}

std::string kind_of_port(const WiredPort& port) {
  if (port.on_switch()) return port.is_end_port() ? "sw0" : "swe";
  return port.is_router() ? "rtr" : "ca";
}

// The option that decides for this kind of port.
std::string qos_option(const WiredPort& port, const std::string& table) {
  const std::string own = fmt::format("qos_{}_{}", kind_of_port(port), table);
  return given().text(own).empty() ? "qos_" + table : own;
}

// A table in which every `step`th number is a VL, folded onto the lanes of this code.
Numbers folded(Numbers table, size_t step, unsigned code) {
  for (size_t at = 0; at < table.size(); at += step) {
    if (table[at] != dropping_vl) table[at] %= 1U << (std::max(code, 1U) - 1);
  }
  return table;
}

// As in the options. A record keeps only the entries of an arbitration table that have a weight.
std::string table_text(const Numbers& table, size_t step, bool is_recorded) {
  if (step == 1) return fmt::format("{}", fmt::join(table, ","));
  std::vector<std::string> entries;
  for (size_t at = 0; at + 1 < table.size(); at += 2) {
    if (is_recorded && table[at + 1] == 0) continue;
    entries.push_back(fmt::format("{}:{}", table[at], table[at + 1]));
  }
  return fmt::format("{}", fmt::join(entries, ","));
}

// The SM writes these tables before it lowers OperationalVLs, so until its next sweep they may
// still fit all the lanes that the port has.
void compare_table(Differences& differences, const WiredPort& port, const std::string& table,
                   const Numbers& wanted, const std::string& found) {
  const size_t step = table == "sl2vl" ? 1 : 2;
  const auto text_for = [&](unsigned code) {
    return table_text(folded(wanted, step, code), step, port.recorded != nullptr);
  };
  differences.count_comparison();
  const std::string expected = text_for(port.info[PortInfoRecord::operational_vls]);
  if (found == expected || found == text_for(port.info[PortInfoRecord::vl_cap])) return;
  differences.add(port, {fmt::format("its {} table is wrong", step == 1 ? "SLtoVL" : table),
                         expected, found, qos_option(port, table)});
}

Numbers lanes_by_level(const WiredPort& port, unsigned input) {
  const uint32_t ports = port.on_switch() ? input << 8U | port.id.port : 0;
  const Bytes table = Programmed::now().read(port.id.lid, SmpAttribute::sl_to_vl_table, ports);
  Numbers lanes;
  for (unsigned sl = 0; sl < 16; ++sl) lanes.push_back(read_bits(table, 4 * sl, 4));
  return lanes;
}

// A switch has a table for each pair of ports, which is too many to read at a site. Port 0 is
// written twice, as an exit of its switch and as an end port.
std::vector<unsigned> inputs_to(const WiredPort& port) {
  if (port.is_end_port()) return {0};
  if (is_site()) return {port.id.port == 1 ? 2U : 1U};
  std::vector<unsigned> inputs{0};
  for (unsigned input = 1; input <= port.node[NodeRecord::num_ports]; ++input) {
    if (Programmed::now().find({port.id.lid, static_cast<uint8_t>(input)})) inputs.push_back(input);
  }
  return inputs;
}

// torus-2QoS makes its own maps. With eight lanes, the top bit of an SL picks one of two QoS
// levels.
void expect_two_levels(const WiredPort& port, const Numbers& lanes) {
  if (!port.peer || port.info[PortInfoRecord::operational_vls] < 4) return;
  const std::set<unsigned> low(lanes.begin(), lanes.begin() + 8);
  about(port).expect_that(std::vector(lanes.begin() + 8, lanes.end()), Each(Not(AnyOfArray(low))),
                          "the two QoS levels share a lane");
}

void need_plain_tables() {
  if (is_site() && engine_chooses_levels()) {
    skip("needs a routing engine that leaves the QoS tables to the options");
  }
}

CHECK(Configured, Mappings, .id = "config.qos.sl2vl", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::whole_record},
      .statement = "Each port maps SLs to VLs as the options say for its kind") {
  need_options();
  compare_qos_switch();
  const std::vector<const WiredPort*> ports = ports_with_qos();
  need_plain_tables();
  const bool is_torus = is_routed_by("torus-2QoS");
  Differences differences;
  for (const WiredPort* port : ports) {
    Numbers wanted = given().qos_numbers(kind_of_port(*port), "sl2vl", 16);
    for (unsigned& lane : wanted) lane &= 0xf;
    if (port->recorded && port->recorded->qos) {
      compare_table(differences, *port, "sl2vl", wanted, port->recorded->qos->sl_to_vl);
    }
    for (const unsigned input : port->recorded ? Numbers{} : inputs_to(*port)) {
      const Numbers lanes = lanes_by_level(*port, input);
      if (is_torus) expect_two_levels(*port, lanes);
      if (!is_torus)
        compare_table(differences, *port, "sl2vl", wanted, table_text(lanes, 1, false));
    }
  }
  if (!is_torus) differences.report("the QoS tables of ports");
}

void compare_arbitration(Differences& differences, const WiredPort& port, bool is_high) {
  using Info = PortInfoRecord;
  const std::string table = is_high ? "vlarb_high" : "vlarb_low";
  const unsigned room =
      port.info[is_high ? Info::vl_arbitration_high_cap : Info::vl_arbitration_low_cap];
  // Of a port itself, only the first block is read.
  const size_t size = size_t{2} * std::min(room, port.recorded ? 64U : 32U);
  Numbers wanted = given().qos_numbers(kind_of_port(port), table, size);
  for (size_t at = 0; at < size; ++at) wanted[at] %= at % 2 == 0 ? dropping_vl : 256;
  if (port.recorded) {
    const std::optional<QosTables>& qos = port.recorded->qos;
    if (qos)
      compare_table(differences, port, table, wanted,
                    is_high ? qos->arbitration_high : qos->arbitration_low);
    return;
  }
  const Bytes found =
      Programmed::now().read(port.id.lid, SmpAttribute::vl_arbitration_table,
                             (is_high ? 3U : 1U) << 16U | (port.on_switch() ? port.id.port : 0));
  compare_table(differences, port, table, wanted,
                table_text(Numbers(found.begin(), found.begin() + size), 2, false));
}

CHECK(Configured, Arbitration, .id = "config.qos.vlarb", .scope = Scope::configuration,
      .needs = {Need::sm_files, Need::whole_record},
      .statement = "Each port arbitrates between its VLs as the options say for its kind") {
  using Info = PortInfoRecord;
  need_options();
  const std::vector<const WiredPort*> ports = ports_with_qos();
  need_plain_tables();
  const bool is_torus = is_routed_by("torus-2QoS");
  Differences differences;
  for (const WiredPort* port : ports) {
    if (port->info[Info::vl_cap] <= 1) {
      if (!is_site()) differences.expect_field(*port, Info::vl_high_limit, 0);
      continue;
    }
    differences.expect_field(*port, Info::vl_high_limit,
                             given().qos_numbers(kind_of_port(*port), "high_limit", 1)[0],
                             {.option = qos_option(*port, "high_limit")});
    // torus-2QoS rearranges the tables of the ports that lead to hosts.
    if (is_torus && !port->is_end_port() && port->peer && !port->peer->on_switch()) continue;
    compare_arbitration(differences, *port, false);
    compare_arbitration(differences, *port, true);
  }
  differences.report("the QoS tables of ports");
}

}  // namespace
}  // namespace ibconform
