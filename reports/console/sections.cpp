// The tables that some commands print above the causes.
#include <fmt/core.h>

#include <algorithm>

#include "harness/base/screen.h"
#include "harness/load/load.h"
#include "harness/routing/route_report.h"
#include "harness/trials/drills.h"
#include "harness/trials/qualification.h"
#include "reports/console/console.h"
#include "reports/console/reach_report.h"
#include "reports/console/timeline_text.h"

namespace ibconform {
namespace {

std::string load_table(const LoadTest& load, ConsoleStyle style) {
  std::string text = style.paint("Load: " + load.mix, Colour::bold) + '\n';
  auto rows = load_rows(load);
  rows.insert(rows.begin(), load_columns());
  for (const auto& row : rows) {
    for (size_t column = 0; column < row.size(); ++column)
      text += fmt::format("  {:>{}}", row[column], rows[0][column].size());
    text += '\n';
  }
  return text;
}

std::string route_figures(const RouteReport& routes, ConsoleStyle style) {
  std::string text = style.paint("Routes of " + routes.source, Colour::bold) + '\n';
  for (const auto& row : figure_rows(routes)) {
    text += fmt::format("  {:<28}{}\n", row[0], row[1]);
    if (routes.before && row[2] != row[1]) text += fmt::format("  {:>26}  {}\n", "was", row[2]);
  }
  if (const auto& before = routes.before)
    text += fmt::format("  Since {}: {}\n", before->source, to_text(before->movement));
  return text;
}

// Once a drill has failed, the costs give way to the causes.
std::string drill_costs(const DrillReport& report, ConsoleStyle style) {
  const bool any_failed = std::ranges::any_of(report.drills, &DrillAccount::failed);
  std::vector<std::vector<std::string>> rows{drill_columns()};
  for (const DrillAccount& drill : report.drills) {
    if (style.verbose) {
      std::ranges::move(step_rows(drill), std::back_inserter(rows));
    } else if (!any_failed) {
      rows.push_back(drill_row(drill));
    }
  }
  if (rows.size() == 1) return "";
  std::array<size_t, 3> widths{};
  for (const auto& row : rows) {
    for (size_t column = 0; column < widths.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::string text;
  for (const auto& row : rows) {
    const std::string line = fmt::format("{:<{}}  {:<{}}  {:<{}}  {}", row[0], widths[0], row[1],
                                         widths[1], row[2], widths[2], row[3]);
    text += (text.empty() ? style.paint(line, Colour::bold) : line) + '\n';
  }
  return text + drill_times_caveat + "\n\n";
}

std::string scenario_table(const Qualification& qualification) {
  auto rows = scenario_rows(qualification);
  rows.insert(rows.begin(), scenario_columns());
  size_t width = 0;
  for (const auto& row : rows) width = std::max(width, row[0].size());
  std::string text;
  for (const auto& row : rows) {
    text += fmt::format("{:<{}}  {:<7}  {:>5}  {:>6}  {:>7}\n", row[0], width, row[1], row[2],
                        row[3], row[4]);
  }
  return text;
}

std::string scenarios_in_brief(const Qualification& qualification) {
  std::vector<std::string> parts;
  for (const Verdict verdict : all_verdicts) {
    std::vector<std::string> names;
    for (const Qualification::Row& row : qualification.scenarios) {
      if (row.verdict == verdict) names.push_back(row.name);
    }
    if (names.empty()) continue;
    parts.push_back(fmt::format("{} {}{}", names.size(), to_text(verdict),
                                verdict == Verdict::pass ? "" : " (" + list_of(names, 5) + ')'));
  }
  const std::string label = "Scenarios: ";
  return wrapped(label, list_of(parts, parts.size()), label.size());
}

}  // namespace

std::string console_sections(const Report& report, ConsoleStyle style) {
  std::string text;
  if (report.reach) text += reach_changes_text(*report.reach, style) + '\n';
  if (report.load) text += load_table(*report.load, style) + '\n';
  if (report.routes) text += route_figures(*report.routes, style) + '\n';
  if (report.timeline) text += timeline_summary(*report.timeline);
  if (report.drills) text += drill_costs(*report.drills, style);
  if (const auto& all = report.qualification)
    text += (style.verbose ? scenario_table(*all) : scenarios_in_brief(*all)) + '\n';
  return text;
}

}  // namespace ibconform
