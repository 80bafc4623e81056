#include "harness/trials/drills.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/results/report.h"

namespace ibconform {
namespace {

double share_moved(const StepAccount& step) {
  return static_cast<double>(step.routes_moved) /
         static_cast<double>(std::max<size_t>(step.routes, 1));
}

std::vector<std::string> cost_row(std::string title, const StepAccount& step, size_t most_names) {
  const std::vector<std::string>& hosts = step.hosts_cut_off;
  return {std::move(title),
          !step.has_sm       ? "until an SM is back"
          : step.sa_away > 0 ? fmt::format("{:.1f} s", std::max(step.sa_away, 0.1))
                             : "no",
          step.routes_moved == 0 ? "none"
                                 : fmt::format("{:.0f}%", std::max(100 * share_moved(step), 1.0)),
          hosts.empty() ? "none" : list_of(hosts, most_names)};
}

}  // namespace

const char* const drill_times_caveat =
    "Times come from the SM's timers and its work on the twin, not from your hardware.";

std::vector<std::string> drill_columns() {
  return {"Drill", "SA away", "Routes moved", "Hosts cut off"};
}

std::vector<std::string> drill_row(const DrillAccount& drill) {
  StepAccount worst;
  for (const StepAccount& step : drill.steps) {
    worst.has_sm &= step.has_sm;
    worst.sa_away = std::max(worst.sa_away, step.sa_away);
    if (step.hosts_cut_off.size() > worst.hosts_cut_off.size()) {
      worst.hosts_cut_off = step.hosts_cut_off;
    }
    if (share_moved(step) > share_moved(worst)) {
      worst.routes = step.routes;
      worst.routes_moved = step.routes_moved;
    }
  }
  return cost_row(drill.name + (drill.failed ? " (failed)" : ""), worst, 2);
}

std::vector<std::vector<std::string>> step_rows(const DrillAccount& drill) {
  std::vector<std::vector<std::string>> rows;
  for (const StepAccount& step : drill.steps) {
    rows.push_back(
        cost_row(fmt::format("{} {}: {}", drill.name, rows.size() + 1, step.event), step, 40));
  }
  return rows;
}

}  // namespace ibconform
