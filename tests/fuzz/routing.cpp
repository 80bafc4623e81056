// The readers of saved routes, and then every analysis of what they have read.
#include "harness/routing/balance.h"
#include "harness/routing/comparison.h"
#include "harness/routing/deadlock.h"
#include "harness/routing/formats/saved_routes.h"
#include "harness/routing/survey.h"
#include "tests/fuzz/targets.h"

namespace ibconform::fuzz {
namespace {

using namespace routing;

TextFile sample(const std::string& name) {
  return read_text_file("fixtures/formats/routes/" + name, mebibyte);
}

void analyse(const Graph& graph, Lanes& lanes) {
  for (const End& end : graph.ends()) require_harmless(end.name);
  survey(graph, [](const End&, const End&) { return true; });
  find_deadlock(graph, lanes);
  judge_balance(graph);
  slow_cables(graph);
  if (const std::optional<Summary> summary = summarise(measure(graph))) {
    require(regressions(*summary, *summary, {}).empty(), "routing is no worse than itself");
  }
  moved_routes(graph, graph);
}

void read_with(std::vector<TextFile> files, ByteView input) {
  files.push_back({"input", std::string(input.begin(), input.end())});
  std::optional<SavedRoutes> saved;
  try {
    saved = read_routes(files);
  } catch (const UsageError&) {
    return;
  }
  analyse(saved->graph, saved->lanes);
  const std::vector<TextFile> ours = {{"ours", routes_json(saved->graph, saved->lanes)}};
  require(read_routes(ours).graph.ends().size() == saved->graph.ends().size(), "our file opens");
}

void routes_file(ByteView input) { read_with({}, input); }

void subnet_list(ByteView input) {
  static const TextFile tables = sample("ring/opensm.fdbs");
  read_with({tables}, input);
}

void table_dump(ByteView input) {
  static const std::vector<TextFile> ring = {sample("ring/opensm-subnet.lst"),
                                             sample("ring/opensm.fdbs")};
  read_with(ring, input);
}

void group_dump(ByteView input) {
  static const std::vector<TextFile> fabric = {sample("groups/opensm-subnet.lst"),
                                               sample("groups/dump_fts.txt")};
  read_with(fabric, input);
}

}  // namespace

std::vector<Target> routing_targets() {
  return {{"routes", "fixtures/formats/routes/*.json", routes_file},
          {"subnet-list", "fixtures/formats/routes/ring/*.lst", subnet_list},
          {"table-dump", "fixtures/formats/routes/ring/*", table_dump},
          {"group-dump", "fixtures/formats/routes/groups/*", group_dump}};
}

}  // namespace ibconform::fuzz
