#include <fmt/format.h>

#include <set>

#include "harness/base/text.h"
#include "tools/ibconform/osmtest/osmtest.h"

namespace ibconform {
namespace {

using P = PathRecord;

constexpr size_t file_bytes_per_path = 450;
constexpr size_t keyword_column = 24;
// osmtest would read the rest of a longer line as a line of its own.
constexpr size_t longest_line = 118;

Reply<P> paths_from(Fabric& fabric, const EndPort& source) {
  auto reply = fabric.client().table(Query<P>().where(P::sgid, source.gid()));
  if (!reply.ok()) throw TableRefused(reply);
  reply.table = fabric.virtual_ports().without(reply.table);
  return reply;
}

std::string state_name(PortState state) {
  constexpr std::array names = {
      "No State Change (NOP)", "DOWN", "INIT", "ARMED", "ACTIVE", "ACTDEFER"};
  return raw(state) < names.size() ? names[raw(state)] : "UNKNOWN";
}

std::string type_name(uint64_t type) {
  constexpr std::array names = {"UNKNOWN", "Channel Adapter", "Switch", "Router"};
  return names[type < names.size() ? type : 0];
}

std::string value_of(const DatKeyword& keyword, ByteView record) {
  const uint64_t value = read_bits(record, keyword.offset, std::min<size_t>(keyword.width, 64));
  if (keyword.form == DatKeyword::Form::port_state)
    return state_name(static_cast<PortState>(value));
  if (keyword.form == DatKeyword::Form::gid) {
    return fmt::format("0x{:016x} 0x{:016x}", value, read_bits(record, keyword.offset + 64, 64));
  }
  if (keyword.name == "node_type") return fmt::format("0x{:X} # ({})", value, type_name(value));
  return keyword.width == 64 ? fmt::format("0x{:016x}", value) : fmt::format("0x{:X}", value);
}

void add_line(std::string& text, std::string_view keyword, bool commented, std::string_view value) {
  const std::string_view mark = commented ? "# " : "";
  fmt::format_to(std::back_inserter(text), "{}{:<{}}{}\n", mark, keyword,
                 keyword_column - mark.size(), value);
}

// Where escapes would not fit, spaces stand for the odd bytes, as they do in ibnetdiscover.
std::string one_line(std::string description) {
  if (keyword_column + printable(description).size() > longest_line) {
    std::ranges::replace_if(
        description, [](char letter) { return letter < ' ' || letter > '~'; }, ' ');
  }
  return printable(description);
}

void add_blocks(std::string& text, std::string_view kind, const Table& table) {
  for (size_t i = 0; i < table.size(); ++i) {
    Bytes record(table[i].begin(), table[i].end());
    table.layout().blank_secrets(record);
    text += fmt::format("DEFINE_{}\n", kind);
    for (const DatKeyword& keyword : dat_keywords(table.layout())) {
      add_line(text, keyword.name, keyword.commented, value_of(keyword, record));
    }
    if (&table.layout() == &NodeRecord::layout) {
      add_line(text, "node_desc", true, one_line(NodeRecord::description.read(record)));
    }
    text += "END\n\n";
  }
}

std::string heading(std::string_view name) { return fmt::format("#\n# {} Records\n#\n", name); }

class PathComparison {
 public:
  PathComparison(Fabric& fabric, const OsmtestDat& recorded) : fabric_(fabric) {
    for (const auto& path : recorded.paths) by_source_[path.record[P::slid]].push_back(&path);
    for (const auto& node : recorded.nodes)
      recorded_ports_.insert(node.record[NodeRecord::port_guid]);
  }

  std::vector<Finding> run() && {
    for (const EndPort& source : fabric_.end_ports()) compare(source);
    for (const auto& [source, paths] : by_source_) {
      for (const DatBlock<P>* path : paths) add_missing(path->record);
    }
    std::vector<Finding> all;
    for (const auto& [cause, group] : differences_) {
      all.push_back(group.first);
      if (group.second > 1) all.back().actual += "; " + count_of(group.second, "path") + " in all";
    }
    return all;
  }

 private:
  void add(const std::string& symptom, Guid blamed, const P& path, const std::string& expected,
           const std::string& actual) {
    auto& [finding, count] = differences_[{symptom, blamed}];
    if (count++ > 0) return;
    const EndPort* port = fabric_.find(blamed);
    finding = {.symptom = symptom,
               .object = port ? fabric_.label(*port) : Subject("port " + to_text(blamed)),
               .expected = fmt::format("from LID {} to LID {}, {}", to_text(path[P::slid]),
                                       to_text(path[P::dlid]), expected),
               .actual = actual};
  }

  void compare(const EndPort& source) {
    const auto reply = paths_from(fabric_, source);
    std::multimap<std::pair<Lid, Lid>, const P*> live;
    for (const P& path : reply.records()) live.insert({{path[P::slid], path[P::dlid]}, &path});

    // With LMC above 0, osmtest records only one pair of LIDs for each pair of ports.
    std::set<const EndPort*> recorded_destinations;
    for (unsigned offset = 0; offset < source.lid_count(); ++offset) {
      const auto paths = by_source_.extract(source.lid() + offset);
      if (paths.empty()) continue;
      for (const DatBlock<P>* block : paths.mapped()) {
        const P& path = block->record;
        recorded_destinations.insert(fabric_.find(path[P::dlid]));
        auto [match, end] = live.equal_range({path[P::slid], path[P::dlid]});
        while (match != end && !same_ends(*block, *match->second)) ++match;
        if (match == end) {
          add_missing(path);
        } else if (block->has(P::pkey) && path[P::pkey] != (*match->second)[P::pkey]) {
          add("P_Key changed", source.guid(), path, "P_Key " + to_text(path[P::pkey]),
              "P_Key " + to_text((*match->second)[P::pkey]));
        }
      }
    }
    for (const P& path : reply.records()) {
      if (recorded_destinations.contains(fabric_.find(path[P::dlid]))) continue;
      const Guid far = path[P::dgid].guid;
      add("new path", recorded_ports_.contains(far) ? source.guid() : far, path, "no path",
          "a path");
    }
  }

  static bool same_ends(const DatBlock<P>& block, const P& live) {
    return std::ranges::all_of(std::array{&P::sgid, &P::dgid}, [&](const auto* end) {
      return !block.has(*end) || block.record[*end].guid == live[*end].guid;
    });
  }

  void add_missing(const P& path) {
    const EndPort* far = fabric_.find(path[P::dgid].guid);
    const bool far_as_before = far && far == fabric_.find(path[P::dlid]);
    add("path missing", path[far_as_before ? P::sgid : P::dgid].guid, path, "a path",
        "no such path between these ports");
  }

  Fabric& fabric_;
  // By symptom and by the port to blame, so that a lost host is one finding.
  std::map<std::pair<std::string, Guid>, std::pair<Finding, size_t>> differences_;
  std::map<Lid, std::vector<const DatBlock<P>*>> by_source_;
  std::set<Guid> recorded_ports_;
};

}  // namespace

size_t AllPairsCost::file_bytes() const { return paths * file_bytes_per_path; }

std::string AllPairsCost::describe() const {
  return fmt::format(
      "osmtest.dat lists the paths of all pairs: {} for up to {}, which is {:.1f} MB from the SA "
      "and {:.1f} MB of file. -d1 leaves paths out.",
      count_of(queries, "query", "queries"), count_of(paths, "path"), paths * P::size / 1e6,
      file_bytes() / 1e6);
}

AllPairsCost all_pairs_cost(Fabric& fabric) {
  size_t lids = 0;
  for (const EndPort& port : fabric.end_ports()) lids += port.lid_count();
  return {fabric.end_ports().size(), lids * lids};
}

std::string record_osmtest_dat(Fabric& fabric, bool with_paths) {
  // As osmtest asks for them, without the option that gives the true speeds.
  const auto ports = fabric.client().table(Query<PortInfoRecord>());
  if (!ports.ok()) throw TableRefused(ports);

  std::string text = heading("Node");
  add_blocks(text, "NODE", fabric.table(NodeRecord::layout));
  text += heading("PortInfo");
  add_blocks(text, "PORT", fabric.virtual_ports().without(ports.table));
  if (with_paths) {
    text += heading("Path");
    for (const EndPort& source : fabric.end_ports()) {
      add_blocks(text, "PATH", paths_from(fabric, source).table);
    }
  }
  text += heading("Link");
  add_blocks(text, "LINK", fabric.table(LinkRecord::layout));
  return text;
}

std::vector<Finding> compare_all_pairs(Fabric& fabric, const OsmtestDat& recorded) {
  return PathComparison(fabric, recorded).run();
}

}  // namespace ibconform
