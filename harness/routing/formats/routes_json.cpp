// Our own file. docs/guides/routes.md describes it.
#include <fmt/format.h>

#include <algorithm>

#include "harness/base/json_file.h"
#include "harness/routing/formats/readers.h"

namespace ibconform::routing {
namespace {

constexpr std::string_view format_name = "ibconform-routes";
constexpr unsigned format_version = 1;
constexpr std::string_view digits = "0123456789abcdef";

using Items = std::vector<std::string>;

std::string hop_json(PortId hop) { return fmt::format("[{},{}]", raw(hop.lid), hop.port); }

std::string list_json(const Items& items) { return fmt::format("[{}]", fmt::join(items, ",")); }

// Appends a member whose items each have a line.
void add_section(std::string& out, std::string_view name, const Items& items) {
  out += fmt::format(",\n\"{}\": [", name);
  for (const std::string& item : items) (out += &item == items.data() ? "\n" : ",\n") += item;
  out += "\n]";
}

void add_hardware(std::string& out, const Graph& graph) {
  Items ends, cables, down;
  for (const End& end : graph.ends()) {
    ends.push_back(fmt::format(
        R"({{"role":"{}","guid":"{}","node_guid":"{}","name":{},"lid":{},"lmc":{},"port":{}{}}})",
        to_text(end.role), to_text(end.guid), to_text(end.node_guid), json_string(end.name),
        raw(end.lid), end.lmc, end.port, end.runs_sm ? R"(,"sm":true)" : ""));
  }
  for (const Port& port : graph.ports()) {
    if (port.down) down.push_back(hop_json(port.at));
    if (port.far.lid == Lid{} || (port.peer != none && port.peer < graph.find(port.at))) continue;
    cables.push_back(fmt::format("[{},{},{}]", hop_json(port.at), hop_json(port.far), port.gbps));
  }
  add_section(out, "ends", ends);
  add_section(out, "cables", cables);
  add_section(out, "down", down);
}

void add_tables(std::string& out, const Graph& graph) {
  Items ranges, tables, trees;
  std::vector<ByteView> rows;
  for (Lid lid{}, first{}; lid < first_multicast_lid; lid = lid + 1) {
    if (!graph.forwarded(lid)) {
      first = lid + 1;
      continue;
    }
    rows.push_back(graph.entries(lid));
    if (!graph.forwarded(lid + 1)) ranges.push_back(fmt::format("[{},{}]", raw(first), raw(lid)));
  }
  for (int at = 0; at < graph.switch_count(); ++at) {
    if (!graph.has_table(at)) continue;
    std::string ports;
    for (const ByteView row : rows) (ports += digits[row[at] / 16]) += digits[row[at] % 16];
    tables.push_back(
        fmt::format(R"({{"switch":{},"ports":"{}"}})", raw(graph.ends()[at].lid), ports));
  }
  for (const auto& [mlid, tree] : graph.trees()) {
    Items exits;
    for (const PortId exit : tree.exits) exits.push_back(hop_json(exit));
    trees.push_back(fmt::format(R"({{"mlid":{},"sl":{},"exits":{}}})", raw(mlid),
                                tree.sl ? std::to_string(*tree.sl) : "null", list_json(exits)));
  }
  add_section(out, "lids", ranges);
  add_section(out, "tables", tables);
  add_section(out, "trees", trees);
}

void add_lanes(std::string& out, const Lanes& lanes) {
  Items paths, maps;
  for (const auto& [source, known] : lanes.levels) {
    std::map<Levels, std::vector<uint64_t>> by_levels;
    for (const auto& [lid, levels] : known) by_levels[levels].push_back(raw(lid));
    for (const auto& [levels, lids] : by_levels) {
      paths.push_back(fmt::format(R"({{"from":{},"sl_mask":{},"to":[{}]}})", raw(source), levels,
                                  fmt::join(lids, ",")));
    }
  }
  for (const auto& [exit, known] : lanes.maps) {
    std::map<LaneMap, std::vector<unsigned>> by_map;
    for (const auto& [in, map] : known) by_map[map].push_back(in);
    for (const auto& [map, ports] : by_map) {
      maps.push_back(fmt::format(R"({{"exit":{},"in":[{}],"vls":[{}]}})", hop_json(exit),
                                 fmt::join(ports, ","), fmt::join(map, ",")));
    }
  }
  add_section(out, "paths", paths);
  add_section(out, "lane_maps", maps);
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
  std::string out =
      fmt::format("{{\n\"format\": \"{}\",\n\"version\": {}", format_name, format_version);
  add_hardware(out, graph);
  add_tables(out, graph);
  add_lanes(out, lanes);
  out += "\n}\n";
  return out;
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
