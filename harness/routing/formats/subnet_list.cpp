// opensm-subnet.lst, which has a line for each direction of each cable.
#include <fmt/core.h>

#include <set>

#include "harness/routing/formats/readers.h"
#include "harness/routing/formats/scanner.h"
#include "harness/wire/topology_records.h"

namespace ibconform::routing {
namespace {

PortId read_side(Scanner& line, std::map<Lid, End>& ends) {
  const std::string kind = lower_case(line.after("{").word());
  const NodeType type = kind == "sw"   ? NodeType::switch_node
                        : kind == "rt" ? NodeType::router
                                       : NodeType::adapter;
  End end{.runs_sm = line.at("-sm")};
  const uint64_t ports = line.after("ports:").hex("a number of ports", no_route - 1);
  end.node_guid = line.after("nodeguid:").guid();
  end.guid = line.after("portguid:").guid();
  const uint64_t vendor = line.after("venid:").hex("a vendor", UINT32_MAX);
  const uint64_t device = line.after("devid:").hex("a device", UINT32_MAX);
  // OpenSM swaps the far end's 16 bits as if they were 32.
  end.role =
      role_of(type, is_aggregation_device(vendor, device > UINT16_MAX ? device >> 16 : device));
  const std::optional<std::string_view> name = line.after("{").take_until("} lid:");
  if (!name) throw line.error("expected a description and a LID");
  end.name = *name;
  end.lid = static_cast<Lid>(line.hex("a unicast LID", last_unicast_lid));
  const auto number = static_cast<uint8_t>(line.after("pn:").hex("a port of the node", ports));
  end.port = end.is_switch() ? static_cast<uint8_t>(ports) : number;
  const End& holder = ends.try_emplace(end.lid, end).first->second;
  if (end.lid != Lid{} && holder.node_guid != end.node_guid) {
    throw line.error(fmt::format("{} has the LID of {}", to_text(end.guid), to_text(holder.guid)));
  }
  return {end.lid, number};
}

// OpenSM writes ?? for a width or a speed that is newer than it is.
double read_gbps(Scanner& line) {
  static const std::map<std::string, double> lane_speeds = {
      {"2.5", 2.5}, {"5", 5},   {"10", 10},   {"fdr10", 10}, {"14", 14},
      {"25", 25},   {"50", 50}, {"100", 100}, {"200", 200}};
  const std::string_view width = line.after("phy=").word();
  const uint64_t lanes = parse_number(width.substr(0, width.size() - 1)).value_or(0);
  const auto speed = lane_speeds.find(lower_case(line.after("spd=").word()));
  return speed == lane_speeds.end() || lanes > 12 ? 0 : static_cast<double>(lanes) * speed->second;
}

}  // namespace

bool is_subnet_list(const TextFile& file) {
  Scanner line(file);
  return line.next_line() && line.at("{") && line.has(" ports:") && line.has(" systemguid:");
}

Parts parse_subnet_list(const TextFile& file) {
  Parts parts;
  std::map<Lid, End> ends;
  for (Scanner line(file); line.next_line();) {
    parts.cables.push_back({read_side(line, ends), read_side(line, ends), read_gbps(line)});
  }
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
