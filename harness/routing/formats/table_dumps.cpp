// The dumps that say what the switches hold. Each table starts with a heading that names its kind
// and its switch, so files may be joined.
#include <fmt/core.h>

#include <bit>
#include <cstring>

#include "harness/routing/formats/readers.h"
#include "harness/routing/formats/scanner.h"

namespace ibconform::routing {
namespace {

enum class Table {
  linear,          // opensm-lfts.dump, dump_fts, ibroute
  linear_fdb,      // opensm.fdbs, ibdiagnet.fdbs
  multicast,       // dump_fts -M, ibroute -M
  multicast_fdb,   // opensm.mcfdbs
  switch_lanes,    // opensm-sl2vl.dump
  end_port_lanes,  // The same. No loop passes through an end port.
};

std::optional<Table> heading(const Scanner& line) {
  if (line.at("0x")) return {};
  if (line.at("unicast lids")) return Table::linear;
  if (line.at("multicast mlids")) return Table::multicast;
  if (line.has(", base lid "))
    return line.at("switch") ? Table::switch_lanes : Table::end_port_lanes;
  if (line.has("dump_ucast_routes: switch")) return Table::linear_fdb;
  if (line.at("switch 0x")) return Table::multicast_fdb;
  return {};
}

// The lists that ibdmchk takes have no heading. Each line is a node's GUID and two numbers: a LID
// and an SL, or two ports and then their lanes.
bool is_list_line(Scanner line) {
  if (!line.at("0x") || line.word().size() <= 6) return false;
  // OpenSM's caches and the lines of iblinkinfo start alike.
  if (line.at(":") || line.at(" 0x") || line.has("\"")) return false;
  return parse_number(line.word()) && parse_number(line.word());
}

class DumpReader {
 public:
  DumpReader(const TextFile& file, Draft& draft) : path_(file.path), line_(file), draft_(draft) {
    for (const End& end : draft.parts.ends) {
      by_node_.emplace(end.node_guid, &end);
      by_port_.emplace(end.guid, &end);
    }
  }

  void read() {
    while (line_.next_line()) {
      if (const std::optional<Table> kind = heading(line_)) {
        start(*kind);
      } else if (!kind_ && (list_begun_ || is_list_line(line_))) {
        read_list_line();
      } else if (kind_ == Table::switch_lanes) {
        read_lane_map();
      } else if (kind_ && line_.at("0x")) {
        read_entry();
      } else if (line_.has("lids dumped")) {
        open_ = false;
      } else if (line_.has("0x")) {
        throw line_.error("expected a table's heading, or an entry after one");
      }
    }
    require_closed();
    if (kind_ == Table::linear_fdb) require_last_lid();
    if (kind_ == Table::multicast_fdb) draft_.last_switches_with_trees.insert(switch_->lid);
    forget_ambiguous_levels();
  }

 private:
  // The list names a node, so where its ports have different SLs, nothing says which has which.
  void forget_ambiguous_levels() {
    for (const auto& [guid, end] : by_node_) {
      const auto known = draft_.lanes.levels.find(end->lid);
      if (!levels_read_ || known == draft_.lanes.levels.end() || by_node_.count(guid) == 1)
        continue;
      std::erase_if(known->second, [](const auto& path) { return std::popcount(path.second) > 1; });
    }
  }

  UsageError cut_table() const {
    return line_.error(fmt::format("the table of {} is cut short", to_text(switch_->node_guid)));
  }

  void require_closed() const {
    if (open_) throw cut_table();
  }

  // An .fdbs file has no closing lines, but lists every LID for each switch, reachable or not.
  void require_last_lid() const {
    uint64_t highest = 0;
    for (const End& end : draft_.parts.ends) highest = std::max<uint64_t>(highest, raw(end.lid));
    if (last_lid_ < shortest_table_.value_or(highest)) throw cut_table();
  }

  void start(Table kind) {
    require_closed();
    if (kind_ == Table::linear_fdb) {
      shortest_table_ = std::min(last_lid_, shortest_table_.value_or(last_lid_));
    }
    last_lid_ = 0;
    kind_ = kind;
    if (kind == Table::switch_lanes || kind == Table::end_port_lanes) draft_.lane_maps_file = path_;
    if (kind == Table::end_port_lanes) return;
    if (kind == Table::linear && line_.after("[").hex("a LID", 0xffff) > 1) {
      throw line_.error("this is only a part of the table; dump it without a range of LIDs");
    }
    open_ = kind == Table::linear || kind == Table::multicast;
    const Guid guid = line_.after(open_ ? " guid " : "switch ").guid();
    const auto& ends = kind == Table::switch_lanes ? by_port_ : by_node_;
    const auto found = ends.find(guid);
    if (found == ends.end() || !found->second->is_switch()) {
      throw line_.error(fmt::format("the topology has no switch {}", to_text(guid)));
    }
    switch_ = found->second;
    if (kind == Table::linear || kind == Table::linear_fdb) {
      table_ = &draft_.parts.tables[switch_->lid];
    } else if (kind != Table::switch_lanes) {
      draft_.trees_file = path_;
      draft_.trees_list_every_switch |= kind == Table::multicast;
      draft_.switches_with_trees.insert(switch_->lid);
    }
  }

  void read_entry() {
    if (kind_ == Table::linear || kind_ == Table::linear_fdb) return read_linear_entry();
    if (kind_ == Table::end_port_lanes) return;
    const auto mlid = static_cast<Lid>(line_.hex("an MLID", raw(permissive_lid)));
    if (mlid < first_multicast_lid) throw line_.error("expected an MLID");
    std::vector<PortId>& exits = draft_.parts.trees[mlid].exits;
    if (kind_ == Table::multicast_fdb) {
      if (line_.is_unfinished()) throw line_.cut_line();
      while (line_.has("0x")) exits.push_back({switch_->lid, port()});
      return;
    }
    // Six spaces, and then two columns for each port.
    const std::string_view marks = line_.rest();
    for (size_t column = 0; column < marks.size(); ++column) {
      if (marks[column] == ' ') continue;
      const size_t number = column / 2 - 3;
      if ((marks[column] != 'x' && marks[column] != 'X') || column % 2 != 0 ||
          number > switch_->port) {
        throw line_.error("expected an x under each port; dump the table without -n");
      }
      exits.push_back({switch_->lid, static_cast<uint8_t>(number)});
    }
  }

  void read_linear_entry() {
    const uint64_t lid = line_.hex("a unicast LID", last_unicast_lid);
    last_lid_ = std::max(last_lid_, lid);
    if (kind_ == Table::linear_fdb && line_.has("unreachable")) return;
    const uint8_t exit = port();
    if (line_.is_unfinished() && line_.rest().empty()) throw line_.cut_line();
    if (table_->size() <= lid) table_->resize(lid + 1, no_route);
    (*table_)[lid] = exit;
    if (matched_[lid] || !line_.skip_past("portguid ")) return;

    matched_[lid] = true;
    const auto found = by_port_.find(line_.guid());
    // The LMC may not be known yet.
    if (found == by_port_.end() || found->second->lid == Lid{}) return;
    const End& end = *found->second;
    if (raw(end.lid) == lid || (lid - raw(end.lid) < 128 && !is_base_lid(lid))) return;
    throw line_.error(fmt::format(
        "{} has LID {} here and LID {} in the topology, so the files are from different times",
        to_text(end.guid), lid, raw(end.lid)));
  }

  bool is_base_lid(uint64_t lid) const {
    return std::ranges::any_of(draft_.parts.ends,
                               [&](const End& end) { return raw(end.lid) == lid; });
  }

  void read_lane_map() {
    const uint8_t in = port();
    LaneMap& map = draft_.lanes.maps[{switch_->lid, port()}][in];
    for (uint8_t& lane : map) lane = static_cast<uint8_t>(line_.number("a VL", 15));
    if (line_.is_unfinished() && map.back() == 1) throw line_.cut_line();  // It may have been 15.
  }

  void read_list_line() {
    list_begun_ = true;
    const Guid guid = line_.guid();
    const auto node = by_node_.find(guid);
    if (node == by_node_.end()) throw line_.error("the topology has no node " + to_text(guid));
    if (!line_.has("0x")) return read_path_level(guid);
    draft_.lane_maps_file = path_;
    if (line_.is_unfinished() && line_.rest().size() - line_.rest().rfind(' ') <= strlen("0x00")) {
      throw line_.cut_line();
    }
    const uint8_t in = port();
    LaneMap& map = draft_.lanes.maps[{node->second->lid, port()}][in];
    line_.skip_past("-raw_vl_by_sl");
    for (size_t sl = 0; sl < level_count; sl += 2) {
      const uint64_t pair = line_.hex("two VLs", 0xff);
      map[sl] = static_cast<uint8_t>(pair / 16);
      map[sl + 1] = static_cast<uint8_t>(pair % 16);
    }
  }

  void read_path_level(Guid node) {
    levels_read_ = true;
    const auto lid = static_cast<Lid>(line_.number("a unicast LID", last_unicast_lid));
    const uint64_t sl = line_.number("an SL", level_count - 1);
    if (line_.is_unfinished() && sl == 1) throw line_.cut_line();  // It may have been 10 or more.
    const auto level = static_cast<Levels>(1U << sl);
    const auto [first, last] = by_node_.equal_range(node);
    for (auto end = first; end != last; ++end) draft_.lanes.levels[end->second->lid][lid] |= level;
  }

  uint8_t port() { return static_cast<uint8_t>(line_.number("a port number", no_route)); }

  const std::string& path_;
  Scanner line_;
  Draft& draft_;
  std::multimap<Guid, const End*> by_node_, by_port_;
  std::vector<bool> matched_ = std::vector<bool>(last_unicast_lid + 1);
  std::optional<Table> kind_;
  const End* switch_ = nullptr;
  Bytes* table_ = nullptr;
  uint64_t last_lid_ = 0;                   // Of this table.
  std::optional<uint64_t> shortest_table_;  // The least of those, over the tables before it.
  bool open_ = false;                       // The table's last line is still to come.
  bool list_begun_ = false;
  bool levels_read_ = false;
};

}  // namespace

// A warning or a shell's prompt may come first.
bool is_table_dump(const TextFile& file) {
  Scanner line(file);
  for (int tried = 0; tried < 20 && line.next_line(); ++tried) {
    if (heading(line) || is_list_line(line)) return true;
  }
  return false;
}

void add_table_dump(const TextFile& file, Draft& draft) { DumpReader(file, draft).read(); }

}  // namespace ibconform::routing
