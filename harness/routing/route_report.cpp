#include "harness/routing/route_report.h"

#include <fmt/format.h>

#include <array>

#include "harness/base/text.h"

namespace ibconform {
namespace {

using routing::Figures;

std::string percent(double part) { return fmt::format("{:.0f}%", 100 * part); }

std::string part_of(size_t part, size_t whole) {
  const double share = whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
  return fmt::format("{} of {} ({})", part, whole, percent(share));
}

constexpr std::array figure_names = {"Hosts",
                                     "Pairs followed",
                                     "Hops",
                                     "Links in use",
                                     "Pairs on the busiest link",
                                     "Bandwidth, random pairings",
                                     "Bandwidth, shifts"};

std::array<std::string, figure_names.size()> values_of(const Figures& figures) {
  const std::string hosts = std::to_string(figures.hosts);
  const std::string pairs =
      fmt::format("{:.0f} of {:.0f}", figures.pairs, figures.pairs + figures.pairs_left_out);
  if (figures.pairs == 0) return {hosts, pairs, "-", "-", "-", "-", "-"};
  return {hosts,
          pairs,
          fmt::format("mean {:.2f}, most {}", figures.mean_hops, figures.most_hops),
          part_of(figures.links_in_use, figures.links),
          figures.busiest == routing::none
              ? "-"
              : fmt::format("{:.0f}; {:.2f} times the least possible",
                            figures.load[figures.busiest], figures.overload()),
          percent(figures.random_bandwidth) + " of line rate",
          fmt::format("{} of line rate, {} at worst", percent(figures.shift_bandwidth),
                      percent(figures.worst_shift_bandwidth))};
}

}  // namespace

std::vector<routing::LoopStep> RouteReport::loop() const {
  if (!deadlock.closed_by_tree.empty()) return deadlock.closed_by_tree;
  const routing::LoopSearch& search =
      deadlock.among_all ? *deadlock.among_all : deadlock.among_hosts;
  return search.verdict == routing::LoopVerdict::loop ? search.steps
                                                      : std::vector<routing::LoopStep>{};
}

std::vector<std::string> figure_columns(const RouteReport& routes) {
  if (routes.before) return {"Figure", "Now", "Before"};
  return {"Figure", "Now"};
}

std::vector<std::vector<std::string>> figure_rows(const RouteReport& routes) {
  const auto now = values_of(routes.figures);
  std::vector<std::vector<std::string>> rows;
  for (size_t index = 0; index < now.size(); ++index) {
    rows.push_back({figure_names[index], now[index]});
    if (routes.before) rows.back().push_back(values_of(routes.before->figures)[index]);
  }
  return rows;
}

std::string to_text(const routing::Movement& movement) {
  return fmt::format("{} routes moved, and {} table entries changed",
                     part_of(movement.routes_moved, movement.routes),
                     part_of(movement.entries_changed, movement.entries));
}

}  // namespace ibconform
