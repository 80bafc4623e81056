// The tables that some commands print above the causes.
#include <fmt/core.h>

#include "harness/results/load.h"
#include "harness/results/route_report.h"
#include "reports/console/console.h"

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

}  // namespace

std::string console_sections(const Report& report, ConsoleStyle style) {
  std::string text;
  if (report.load) text += load_table(*report.load, style) + '\n';
  if (report.routes) text += route_figures(*report.routes, style) + '\n';
  return text;
}

}  // namespace ibconform
