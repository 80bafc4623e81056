#include "harness/routing/formats/subnet_list.h"

#include <fmt/core.h>

#include <set>

#include "harness/routing/formats/readers.h"
#include "harness/routing/formats/scanner.h"
#include "harness/wire/link.h"
#include "harness/wire/topology_records.h"

namespace ibconform::routing {
namespace {

ListedPort read_side(Scanner& line) {
  const std::string kind = lower_case(line.after("{").word());
  ListedPort port{.type = kind == "sw"   ? NodeType::switch_node
                          : kind == "rt" ? NodeType::router
                                         : NodeType::adapter,
                  .runs_sm = line.at("-sm")};
  port.port_count = line.after("ports:").hex("a number of ports", no_route - 1);
  port.system_guid = line.after("systemguid:").guid();
  port.node_guid = line.after("nodeguid:").guid();
  port.port_guid = line.after("portguid:").guid();
  const uint64_t vendor = line.after("venid:").hex("a vendor", UINT32_MAX);
  port.vendor = vendor <= 0xff'ffff ? vendor : 0;
  // OpenSM swaps the far end's 16 bits as if they were 32.
  const uint64_t device = line.after("devid:").hex("a device", UINT32_MAX);
  port.device = device > UINT16_MAX ? device >> 16 : device;
  const std::optional<std::string_view> name = line.after("{").take_until("} lid:");
  if (!name) throw line.error("expected a description and a LID");
  port.description = *name;
  port.lid = static_cast<Lid>(line.hex("a unicast LID", last_unicast_lid));
  port.number = line.after("pn:").hex("a port of the node", port.port_count);
  return port;
}

template <class Value>
Value meaning_of(std::string_view word, const std::map<std::string, Value>& meanings) {
  const auto found = meanings.find(lower_case(word));
  return found == meanings.end() ? Value{} : found->second;
}

ListedLink read_link(Scanner& line) {
  static const std::map<std::string, Width> widths = {{"1x", Width::x1},
                                                      {"2x", Width::x2},
                                                      {"4x", Width::x4},
                                                      {"8x", Width::x8},
                                                      {"12x", Width::x12}};
  static const std::map<std::string, PortState> states = {{"dwn", PortState::down},
                                                          {"ini", PortState::init},
                                                          {"arm", PortState::armed},
                                                          {"act", PortState::active}};
  static const std::map<std::string, Speed> speeds = {
      {"2.5", Speed::sdr},   {"5", Speed::ddr},   {"10", Speed::qdr},
      {"fdr10", Speed::qdr}, {"14", Speed::fdr},  {"25", Speed::edr},
      {"50", Speed::hdr},    {"100", Speed::ndr}, {"200", Speed::xdr}};
  ListedLink link{.line = line.line(), .near = read_side(line), .far = read_side(line)};
  // An older ibdiagnet leaves out a width that it does not know.
  link.width = meaning_of(Scanner(line.after("phy=")).word(), widths);
  link.state = meaning_of(line.after("log=").word(), states);
  link.fdr10 = line.after("spd=").at("fdr10");
  link.speed = meaning_of(line.word(), speeds);
  return link;
}

// A line ends in its speed, and 5 and 10 are also how 50 and 100 begin.
bool may_be_cut(Speed last, const std::set<Speed>& earlier) {
  if (last == Speed::ddr && earlier.contains(Speed::hdr)) return true;
  if (last == Speed::qdr && earlier.contains(Speed::ndr)) return true;
  return last == Speed{} || ((last == Speed::ddr || last == Speed::qdr) && !earlier.contains(last));
}

End end_of_listed(const ListedPort& port) {
  return {.role = role_of(port.type, is_aggregation_device(port.vendor, port.device)),
          .guid = port.port_guid,
          .node_guid = port.node_guid,
          .name = std::string(port.description),
          .lid = port.lid,
          .port = port.type == NodeType::switch_node ? port.port_count : port.number,
          .runs_sm = port.runs_sm};
}

}  // namespace

bool is_subnet_list(const TextFile& file) {
  Scanner line(file);
  return line.next_line() && line.at("{") && line.has(" ports:") && line.has(" systemguid:");
}

// OpenSM gives the near end's vendor in six digits, and ibdiagnet in eight.
bool is_list_of_ibdiagnet(const TextFile& file) {
  Scanner line(file);
  return line.next_line() && line.skip_past("venid:") && line.word().size() == 8;
}

void read_subnet_list(const TextFile& file, const std::function<void(const ListedLink&)>& take) {
  std::map<std::pair<Guid, uint8_t>, size_t> far_ends;  // With the line.
  std::set<std::pair<Guid, uint8_t>> near_ends;
  std::set<Speed> speeds;
  for (Scanner line(file); line.next_line();) {
    const ListedLink link = read_link(line);
    if (line.is_unfinished() && may_be_cut(link.speed, speeds)) throw line.cut_line();
    speeds.insert(link.speed);
    near_ends.emplace(link.near.node_guid, link.near.number);
    far_ends.insert({{link.far.node_guid, link.far.number}, link.line});
    take(link);
  }
  if (is_list_of_ibdiagnet(file)) return;
  for (const auto& [port, line] : far_ends) {
    if (near_ends.contains(port)) continue;
    throw file.error_at(line,
                        "no line gives this cable from its other end: is the file cut short?");
  }
}

Parts parse_subnet_list(const TextFile& file) {
  Parts parts;
  std::map<Lid, End> ends;
  std::set<PortId> planes;  // Beside the first of each port.
  read_subnet_list(file, [&](const ListedLink& link) {
    for (const ListedPort& port : {link.near, link.far}) {
      if (!ends.contains(port.lid)) ends.emplace(port.lid, end_of_listed(port));
      const End& holder = ends.at(port.lid);
      if (port.port_guid == holder.guid && !holder.is_switch() && port.number != holder.port &&
          planes.insert({port.lid, port.number}).second)
        parts.ends.push_back(end_of_listed(port));
      if (port.lid == Lid{} || holder.node_guid == port.node_guid) continue;
      throw file.error_at(link.line, fmt::format("{} has the LID of {}", to_text(port.port_guid),
                                                 to_text(holder.guid)));
    }
    const std::optional<Rate> rate = rate_of(link.width, link.speed);
    parts.cables.push_back({{link.near.lid, link.near.number},
                            {link.far.lid, link.far.number},
                            rate ? rate->gbps() : 0});
  });
  for (auto& [lid, end] : ends) parts.ends.push_back(std::move(end));
  return parts;
}

void infer_lmc(Parts& parts) {
  std::map<Lid, PortId> last_hops;
  std::set<Lid> base_lids;
  for (const Cable& cable : parts.cables) {
    last_hops[cable.one.lid] = cable.other;
    last_hops[cable.other.lid] = cable.one;
  }
  for (const End& end : parts.ends) base_lids.insert(end.lid);
  for (End& end : parts.ends) {
    const PortId last = end.is_switch() ? PortId{end.lid, 0} : last_hops[end.lid];
    const auto table = parts.tables.find(last.lid);
    if (table == parts.tables.end()) continue;
    const auto leads_here = [&](Lid lid) {
      return raw(lid) < table->second.size() && table->second[raw(lid)] == last.port &&
             !base_lids.contains(lid);
    };
    unsigned lids = 1;
    while (lids < 128 && leads_here(end.lid + lids)) ++lids;
    while (end.lid_count() * 2 <= lids) ++end.lmc;
  }
}

}  // namespace ibconform::routing
