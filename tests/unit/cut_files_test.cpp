// Each sample is cut at every line, and at every byte of some lines. What is left must be refused,
// or mean what the whole file does.
#include <gtest/gtest.h>

#include "harness/inventory/formats/inventory_file.h"
#include "harness/inventory/formats/osmtest_dat.h"
#include "harness/inventory/formats/routes_files.h"
#include "harness/routing/deadlock.h"
#include "harness/routing/survey.h"

namespace ibconform::cut_files_test {

using Meaning = std::function<std::optional<std::string>(const TextFile&)>;

constexpr const char* port_list = R"(
CA     1  1 0x0200000000100002 4x DDR - SW     3  2 0x0002c90400000030 ( 'h2' - 'leaf' )
SW     3  4 0x0002c90400000030 4x EDR                                    'leaf'
SW     3  3 0x0002c90400000030 4x EDR                                    'leaf'
SW     3  2 0x0002c90400000030 4x DDR - CA     1  1 0x0200000000100002 ( 'leaf' - 'h2' )
SW     3  1 0x0002c90400000030 4x EDR - CA     2  1 0x0200000000100001 ( 'leaf' - 'h1' )
CA     2  1 0x0200000000100001 4x EDR - SW     3  1 0x0002c90400000030 ( 'h1' - 'leaf' )
)";

TextFile sample(const std::string& name) {
  if (name == "ports") return {name, port_list};
  return {name, read_text_file(SOURCE_DIR "/fixtures/formats/" + name, mebibyte).content};
}

// The sizes at which a cut file is taken for another whole one.
std::vector<size_t> misleading_cuts(const TextFile& whole, const Meaning& meaning_of) {
  constexpr size_t bytewise = 450;
  const std::string meant = meaning_of(whole).value();
  const std::string& text = whole.content;
  std::vector<size_t> sizes;
  for (size_t size = 0; size < text.size(); ++size) {
    if (size > 0 && text[size - 1] != '\n' && size + bytewise < text.size()) continue;
    try {
      const auto meaning = meaning_of({whole.path, text.substr(0, size)});
      if (meaning.value_or(meant) != meant) sizes.push_back(size);
    } catch (const UsageError&) {
      continue;
    }
  }
  return sizes;
}

std::optional<std::string> scan_in(const TextFile& file) {
  const std::optional<Inventory> scan = parse_scan(file);
  return scan ? std::optional(inventory_json(*scan)) : std::nullopt;
}

const std::vector<size_t> no_cuts;

TEST(CutFiles, Scans) {
  for (const char* name : {"ibnetdiscover.txt", "ports", "routes/ring/opensm-subnet.lst",
                           "routes/groups/opensm-subnet.lst"}) {
    EXPECT_EQ(misleading_cuts(sample(name), scan_in), no_cuts) << name;
  }
}

TEST(CutFiles, AScanMayLackItsLastLineEnd) {
  for (const char* name : {"ibnetdiscover.txt", "ports", "routes/ring/ibdiagnet.lst",
                           "routes/groups/opensm-subnet.lst"}) {
    TextFile file = sample(name);
    const auto whole = scan_in(file);
    file.content.pop_back();
    EXPECT_EQ(scan_in(file), whole) << name;
  }
}

TEST(CutFiles, OsmtestDat) {
  const auto record_in = [](const TextFile& file) {
    return inventory_json(inventory_of_osmtest_dat(file));
  };
  EXPECT_EQ(misleading_cuts(sample("osmtest.dat"), record_in), no_cuts);
}

TEST(CutFiles, OurOwnInventory) {
  const auto record_in = [](const TextFile& file) {
    return inventory_json(parse_inventory_json(file));
  };
  EXPECT_EQ(misleading_cuts(sample("inventory-1.json"), record_in), no_cuts);
}

// Nothing where `routes` could not tell. The lanes count by the verdict that they lead to.
std::optional<std::string> routes_in(const std::vector<TextFile>& files) {
  const routing::SavedRoutes saved = routing::read_routes(files);
  const routing::Deadlock deadlock = find_saved_deadlock(saved.graph, saved.lanes);
  const routing::LoopVerdict verdict = deadlock.among_hosts.verdict;
  if (unseen_in(saved.graph).tables > 0 || verdict == routing::LoopVerdict::lanes_unknown)
    return {};
  return routes_json(saved.graph, {}) + std::to_string(raw(verdict)) +
         (deadlock.lanes_assumed ? ", assumed" : "");
}

// It cuts the last of the files.
std::vector<size_t> misleading_cuts_beside(const std::vector<std::string>& names) {
  std::vector<TextFile> files;
  for (const std::string& name : names) files.push_back(sample("routes/" + name));
  return misleading_cuts(TextFile(files.back()), [&](const TextFile& cut) {
    files.back() = cut;
    return routes_in(files);
  });
}

TEST(CutFiles, CablesOfRoutes) {
  for (const char* name : {"ring/opensm-subnet.lst", "ring/ibdiagnet.lst"}) {
    EXPECT_EQ(misleading_cuts_beside({"ring/opensm-lfts.dump", name}), no_cuts) << name;
  }
}

TEST(CutFiles, ForwardingTables) {
  for (const char* name :
       {"ring/opensm-lfts.dump", "ring/opensm.fdbs", "ring/ibdiagnet.fdbs", "ring/dump_fts.txt"}) {
    EXPECT_EQ(misleading_cuts_beside({"ring/opensm-subnet.lst", name}), no_cuts) << name;
  }
  EXPECT_EQ(misleading_cuts_beside({"routes-v1.json"}), no_cuts);
}

TEST(CutFiles, Lanes) {
  const std::string list = "ring/opensm-subnet.lst";
  const std::string tables = "ring/opensm.fdbs";
  const std::string levels = "ring/ibdiagnet.psl";
  for (const char* maps : {"ring/opensm-sl2vl.dump", "ring/ibdiagnet.slvl"}) {
    EXPECT_EQ(misleading_cuts_beside({list, tables, levels, maps}), no_cuts) << maps;
  }
  EXPECT_EQ(misleading_cuts_beside({list, tables, "ring/ibdiagnet.slvl", levels}), no_cuts);
}

TEST(CutFiles, MulticastTables) {
  std::vector files{sample("routes/groups/opensm-subnet.lst"), sample("routes/groups/dump_fts.txt"),
                    TextFile{}};
  const auto trees_in = [&](const TextFile& cut) {
    files.back() = cut;
    return routes_json(routing::read_routes(files).graph, {});
  };
  EXPECT_EQ(misleading_cuts(sample("routes/groups/dump_fts-M.txt"), trees_in), no_cuts);
  // OpenSM leaves the file empty if no group has members.
  const TextFile dump = sample("routes/groups/opensm.mcfdbs");
  for (const size_t size : misleading_cuts(dump, trees_in)) {
    EXPECT_LE(size, dump.content.find("Switch"));
  }
}

}  // namespace ibconform::cut_files_test
