#include "harness/results/loop_remedy.h"

#include <fmt/format.h>

#include "harness/routing/roots.h"
#include "harness/routing/survey.h"

namespace ibconform {
namespace {

constexpr size_t most_roots_listed = 8;

bool starts_with_updn(std::string_view engines) {
  return engines.substr(0, engines.find_first_of(", ")) == "updn";
}

std::string roots_in_words(const routing::Graph& graph, const std::vector<int>& roots) {
  std::vector<std::string> guids;
  for (const int root : roots) guids.push_back(to_text(graph.ends()[root].node_guid));
  if (roots.size() <= most_roots_listed) return fmt::to_string(fmt::join(guids, ", "));
  return fmt::format("those of the {} switches that are farthest from any host, such as {}",
                     roots.size(), guids.front());
}

// Left to itself, updn finds no roots in a tree that lacks cables, and falls back to minhop.
std::string how_to_set_roots(std::string_view engines) {
  const std::string edit = "In opensm.conf, set `root_guid_file FILE`";
  if (starts_with_updn(engines)) return edit + ", and restart the SM.";
  return fmt::format("{} and{} `routing_engine updn`, and restart the SM.", edit,
                     engines.empty() ? ", if it has another engine," : "");
}

}  // namespace

std::string remedy_for_loop_of_hosts(const routing::Graph& graph, std::string_view engines) {
  const routing::Unseen unseen = unseen_in(graph);
  const std::vector<int> roots = up_down_roots(graph);
  if (roots.empty() || unseen.lids + unseen.exits > 0) return {};
  return fmt::format(
      "Up/down routing needs roots: write these GUIDs in a file, one a line: {}. {} See what that "
      "costs in bandwidth first, with `ibconform rehearse`.",
      roots_in_words(graph, roots), how_to_set_roots(engines));
}

std::string remedy_for_loop_of_switches(const routing::Graph& graph, std::string_view engines) {
  const std::string cure = remedy_for_loop_of_hosts(graph, engines);
  if (cure.empty()) return {};
  return "It matters only if switches or aggregation nodes send much data. " + cure;
}

}  // namespace ibconform
