// Our own file. docs/guides/routes.md describes it.
#include <fmt/format.h>

#include <algorithm>

#include "harness/base/json_document.h"
#include "harness/base/json_file.h"
#include "harness/base/text.h"
#include "harness/routing/formats/readers.h"

namespace ibconform::routing {
namespace {

constexpr std::string_view format_name = "ibconform-routes";
constexpr unsigned format_version = 1;
constexpr std::string_view digits = "0123456789abcdef";

Json hop_json(PortId hop) { return {raw(hop.lid), hop.port}; }

void add_hardware(JsonDocument& file, const Graph& graph) {
  file.start_list("ends");
  for (const End& end : graph.ends()) {
    Json json = {{"role", to_text(end.role)},
                 {"guid", to_text(end.guid)},
                 {"node_guid", to_text(end.node_guid)},
                 {"name", printable(end.name)},
                 {"lid", raw(end.lid)},
                 {"lmc", end.lmc},
                 {"port", end.port}};
    if (end.runs_sm) json["sm"] = true;
    file.add_item(std::move(json));
  }
  file.start_list("cables");
  for (const Port& port : graph.ports()) {
    if (port.far.lid == Lid{} || (port.peer != none && port.peer < graph.find(port.at))) continue;
    file.add_item({hop_json(port.at), hop_json(port.far), plain_number(port.gbps)});
  }
  file.start_list("down");
  for (const Port& port : graph.ports()) {
    if (port.down) file.add_item(hop_json(port.at));
  }
}

void add_tables(JsonDocument& file, const Graph& graph) {
  std::vector<ByteView> rows;
  file.start_list("lids");
  for (Lid lid{}, first{}; lid < first_multicast_lid; lid = lid + 1) {
    if (!graph.forwarded(lid)) {
      first = lid + 1;
      continue;
    }
    rows.push_back(graph.entries(lid));
    if (!graph.forwarded(lid + 1)) file.add_item({raw(first), raw(lid)});
  }
  file.start_list("tables");
  for (int at = 0; at < graph.switch_count(); ++at) {
    if (!graph.has_table(at)) continue;
    std::string ports;
    for (const ByteView row : rows) (ports += digits[row[at] / 16]) += digits[row[at] % 16];
    file.add_item({{"switch", raw(graph.ends()[at].lid)}, {"ports", std::move(ports)}});
  }
  file.start_list("trees");
  for (const auto& [mlid, tree] : graph.trees()) {
    Json exits = Json::array();
    for (const PortId exit : tree.exits) exits.push_back(hop_json(exit));
    const Json sl = tree.sl ? Json(*tree.sl) : Json();
    file.add_item({{"mlid", raw(mlid)}, {"sl", sl}, {"exits", std::move(exits)}});
  }
}

void add_lanes(JsonDocument& file, const Lanes& lanes) {
  file.start_list("paths");
  for (const auto& [source, known] : lanes.levels) {
    std::map<Levels, std::vector<uint64_t>> by_levels;
    for (const auto& [lid, levels] : known) by_levels[levels].push_back(raw(lid));
    for (const auto& [levels, lids] : by_levels) {
      file.add_item({{"from", raw(source)}, {"sl_mask", levels}, {"to", lids}});
    }
  }
  file.start_list("lane_maps");
  for (const auto& [exit, known] : lanes.maps) {
    std::map<LaneMap, std::vector<unsigned>> by_map;
    for (const auto& [in, map] : known) by_map[map].push_back(in);
    for (const auto& [map, ports] : by_map) {
      file.add_item({{"exit", hop_json(exit)}, {"in", ports}, {"vls", map}});
    }
  }
}

std::vector<JsonValue> tuple_of(const JsonValue& value, size_t size) {
  std::vector<JsonValue> items = value.items();
  if (items.size() != size) throw value.error(fmt::format("expected a list of {}", size));
  return items;
}

Lid lid_of(const JsonValue& value) { return static_cast<Lid>(value.number(raw(permissive_lid))); }

uint8_t byte_of(const JsonValue& value, uint8_t most = UINT8_MAX) {
  return static_cast<uint8_t>(value.number(most));
}

PortId hop_of(const JsonValue& value) {
  const std::vector<JsonValue> items = tuple_of(value, 2);
  return {lid_of(items[0]), byte_of(items[1])};
}

void read_hardware(const JsonValue& root, Parts& parts) {
  for (const JsonValue& end : root["ends"].items()) {
    parts.ends.push_back(
        {end["role"].named({Role::switch_port, Role::host, Role::router, Role::aggregation_node}),
         Guid{end["guid"].number()}, Guid{end["node_guid"].number()},
         std::string(end["name"].text()), lid_of(end["lid"]), byte_of(end["lmc"], 7),
         byte_of(end["port"]), end.find("sm") && end["sm"].boolean()});
  }
  for (const JsonValue& cable : root["cables"].items()) {
    const std::vector<JsonValue> items = tuple_of(cable, 3);
    const double gbps = items[2].real();
    if (gbps != 0 && (gbps < 1 || gbps > 1e6)) throw items[2].error("expected a speed in Gb/s");
    parts.cables.push_back({hop_of(items[0]), hop_of(items[1]), gbps});
  }
  for (const JsonValue& hop : root.items_of("down")) parts.down.push_back(hop_of(hop));
}

int digit_of(char c) {
  if (c >= '0' && c <= '9') return c - '0';
  return (c | 32) >= 'a' && (c | 32) <= 'f' ? (c | 32) - 'a' + 10 : none;
}

void read_tables(const JsonValue& root, Parts& parts) {
  std::vector<uint64_t> lids;
  for (const JsonValue& range : root["lids"].items()) {
    const std::vector<JsonValue> ends = tuple_of(range, 2);
    const uint64_t first = ends[0].number(last_unicast_lid);
    const uint64_t last = ends[1].number(last_unicast_lid);
    if (!lids.empty() && first <= lids.back()) throw range.error("expected rising LIDs");
    for (uint64_t lid = first; lid <= last; ++lid) lids.push_back(lid);
  }
  for (const JsonValue& item : root["tables"].items()) {
    const JsonValue ports = item["ports"];
    const std::string_view text = ports.text();
    if (text.size() != 2 * lids.size() ||
        std::ranges::any_of(text, [](char c) { return digit_of(c) == none; })) {
      throw ports.error(fmt::format("expected {} hexadecimal digits", 2 * lids.size()));
    }
    if (parts.tables.size() == max_saved_switches) {
      throw item.error(fmt::format("more than {} switches", max_saved_switches));
    }
    Bytes& table = parts.tables[lid_of(item["switch"])];
    table.assign(lids.empty() ? 0 : lids.back() + 1, no_route);
    for (size_t i = 0; i < lids.size(); ++i) {
      table[lids[i]] = static_cast<uint8_t>(digit_of(text[2 * i]) * 16 + digit_of(text[2 * i + 1]));
    }
  }
  for (const JsonValue& item : root.items_of("trees")) {
    const Lid mlid = lid_of(item["mlid"]);
    if (mlid < first_multicast_lid) throw item["mlid"].error("expected an MLID");
    MulticastTree& tree = parts.trees[mlid];
    if (const auto sl = item.find("sl")) tree.sl = byte_of(*sl, level_count - 1);
    for (const JsonValue& exit : item["exits"].items()) tree.exits.push_back(hop_of(exit));
  }
}

void read_lanes(const JsonValue& root, Lanes& lanes) {
  for (const JsonValue& item : root.items_of("paths")) {
    std::map<Lid, Levels>& known = lanes.levels[lid_of(item["from"])];
    const auto levels = static_cast<Levels>(item["sl_mask"].number(UINT16_MAX));
    for (const JsonValue& lid : item["to"].items()) known[lid_of(lid)] = levels;
  }
  for (const JsonValue& item : root.items_of("lane_maps")) {
    LaneMap map{};
    std::ranges::transform(tuple_of(item["vls"], level_count), map.begin(),
                           [](const JsonValue& lane) { return byte_of(lane, 15); });
    std::map<uint8_t, LaneMap>& known = lanes.maps[hop_of(item["exit"])];
    for (const JsonValue& in : item["in"].items()) known[byte_of(in)] = map;
  }
}

}  // namespace

std::string routes_json(const Graph& graph, const Lanes& lanes) {
  JsonDocument file(JsonSpacing{.indent = "", .breaks_empty_lists = true});
  file.add({{"format", format_name}, {"version", format_version}});
  add_hardware(file, graph);
  add_tables(file, graph);
  add_lanes(file, lanes);
  return file.finish();
}

Draft parse_routes_json(const TextFile& file) {
  const JsonFile json(file, format_name, format_version);
  Draft draft;
  read_hardware(json.root(), draft.parts);
  read_tables(json.root(), draft.parts);
  read_lanes(json.root(), draft.lanes);
  return draft;
}

}  // namespace ibconform::routing
