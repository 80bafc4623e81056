#include <fmt/format.h>

#include "harness/base/screen.h"
#include "harness/base/text.h"
#include "harness/diagnosis/remedies.h"
#include "harness/results/report.h"
#include "harness/routing/roots.h"
#include "harness/routing/survey.h"

namespace ibconform {
namespace {

constexpr size_t most_roots_listed = 8;

bool starts_with_updn(std::string_view engines) {
  return engines.substr(0, engines.find_first_of(", ")) == "updn";
}

std::string name_of(const routing::End& end) {
  return end.name.empty() ? to_text(end.node_guid) : '"' + end.name + '"';
}

std::string roots_in_words(const routing::Graph& graph, const routing::Roots& roots) {
  std::vector<std::string> guids;
  for (const int root : roots.switches) guids.push_back(to_text(graph.ends()[root].node_guid));
  // A tier can be told in words only if it is whole.
  if (guids.size() <= most_roots_listed || roots.passed_over > 0)
    return fmt::to_string(fmt::join(guids, ", "));
  return fmt::format("those of the {} switches that are farthest from any host, such as {}",
                     guids.size(), guids.front());
}

std::string cost_of(const routing::Graph& graph, const routing::Roots& roots) {
  std::vector<std::string> cables;
  for (const auto& [leaf, spine] : roots.missing_cables)
    cables.push_back(name_of(graph.ends()[leaf]) + " to " + name_of(graph.ends()[spine]));
  if (roots.passed_over == 0)
    return "That can cost bandwidth, and a multicast tree may still close a loop";
  return fmt::format(
      "That idles {} for want of {}", count_of(roots.passed_over, "top switch", "top switches"),
      cables.empty() ? "a way up from every leaf" : "cables from " + list_of(cables, 3));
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
  const routing::Roots roots = up_down_roots(graph);
  if (roots.switches.empty() || unseen.lids + unseen.exits > 0) return {};
  return fmt::format(
      "Up/down routing needs roots: write these GUIDs in a file, one a line: {}. {} {}, so try it "
      "first: `ibconform rehearse RECORD --engines all` ranks every engine.",
      roots_in_words(graph, roots), how_to_set_roots(engines), cost_of(graph, roots));
}

std::string remedy_for_loop_of_switches(const routing::Graph& graph, std::string_view engines) {
  const std::string cure = remedy_for_loop_of_hosts(graph, engines);
  if (cure.empty()) return {};
  return "It matters only if switches or aggregation nodes send much data. " + cure;
}

}  // namespace ibconform
