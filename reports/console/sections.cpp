// The tables that some commands print above the causes.
#include <fmt/format.h>

#include <algorithm>

#include "harness/base/screen.h"
#include "harness/base/text.h"
#include "harness/findings/route_findings.h"
#include "harness/load/load.h"
#include "harness/routing/route_report.h"
#include "harness/trials/briefing.h"
#include "harness/trials/differences.h"
#include "harness/trials/drills.h"
#include "harness/trials/engines.h"
#include "harness/trials/failures.h"
#include "harness/trials/qualification.h"
#include "reports/console/console.h"
#include "reports/console/reach_report.h"
#include "reports/console/timeline_text.h"

namespace ibconform {
namespace {

using Rows = std::vector<std::vector<std::string>>;

// A column for each letter of `sides`, which is '<' for words and '>' for numbers.
std::string table_text(const std::vector<std::string>& heads, Rows rows, std::string_view sides,
                       ConsoleStyle style) {
  rows.insert(rows.begin(), heads);
  std::vector<std::string> lines(rows.size());
  for (size_t column = 0; column < sides.size(); ++column) {
    size_t width = 0;
    for (const auto& row : rows) width = std::max(width, row[column].size());
    for (size_t at = 0; at < rows.size(); ++at)
      lines[at] += fmt::format(fmt::runtime(sides[column] == '<' ? "{:<{}}  " : "{:>{}}  "),
                               rows[at][column], width);
  }
  for (std::string& line : lines) line.erase(line.find_last_not_of(' ') + 1);
  lines[0] = style.paint(lines[0], Colour::bold);
  return fmt::format("{}\n", fmt::join(lines, "\n"));
}

std::string load_table(const LoadTest& load, ConsoleStyle style) {
  return style.paint("Load: " + load.mix, Colour::bold) + '\n' +
         table_text(load_columns(), load_rows(load), std::string(load_columns().size(), '>'),
                    style);
}

std::string route_figures(const Report& report, ConsoleStyle style) {
  const RouteReport& routes = *report.routes;
  const char* title = may_route_adaptively(report) ? "Static routes of " : "Routes of ";
  std::string text = style.paint(title + routes.source, Colour::bold) + '\n';
  for (const auto& row : figure_rows(routes)) {
    text += fmt::format("  {:<28}{}\n", row[0], row[1]);
    if (routes.before && row[2] != row[1]) text += fmt::format("  {:>26}  {}\n", "was", row[2]);
  }
  if (const std::string link = busiest_link_text(routes.graph, routes.figures); !link.empty())
    text += style.paragraph(fmt::format("  {:<28}", "The busiest link"), link);
  if (const auto& before = routes.before)
    text += fmt::format("  Since {}: {}\n", before->source, to_text(before->movement));
  return text;
}

// Once a drill has failed, the costs give way to the causes.
std::string drill_costs(const DrillReport& report, ConsoleStyle style) {
  const bool any_failed = std::ranges::any_of(report.drills, &DrillAccount::failed);
  Rows rows;
  for (const DrillAccount& drill : report.drills) {
    if (style.verbose) {
      std::ranges::move(step_rows(drill), std::back_inserter(rows));
    } else if (!any_failed) {
      rows.push_back(drill_row(drill));
    }
  }
  if (rows.empty()) return "";
  return table_text(drill_columns(), rows, "<<<<<", style) + drill_times_caveat + "\n\n";
}

// With many drills, a screen has room only for their table.
std::string opening(const Report& report, ConsoleStyle style) {
  constexpr size_t most_drills_told = 3;
  std::string text;
  for (const std::string& sentence : briefing_of(report)) text += style.paragraph("", sentence);
  if (report.drills && (style.verbose || report.drills->drills.size() <= most_drills_told)) {
    for (const std::string& sentence : drill_sentences(*report.drills))
      text += style.paragraph("- ", sentence);
  }
  return text.empty() ? "" : text + '\n';
}

std::string engine_table(const EngineRanking& ranking, ConsoleStyle style) {
  std::string text = table_text(engine_columns(), engine_rows(ranking), "<<<>>>>", style);
  if (style.verbose) {
    for (const std::string& remark : engine_remarks(ranking)) text += remark + '\n';
  }
  const EngineTrial* best = ranking.best();
  if (best == nullptr) return text + '\n';
  text += style.paragraph("", how_to_adopt(ranking) + " `--save-engine DIR` writes its files.");
  if (style.verbose) {
    for (const auto& [name, content] : best->files) {
      text += style.paint("\n" + printable(name), Colour::bold) + '\n';
      for (const std::string& line : shown_lines(content)) text += "  " + line + '\n';
    }
  }
  return text + '\n';
}

std::string failure_table(const FailureRanking& ranking, ConsoleStyle style) {
  constexpr size_t rows_on_a_screen = 8;
  Rows rows = failure_rows(ranking, style.verbose ? SIZE_MAX : 0);
  if (rows.empty()) return "";
  const size_t all = rows.size();
  if (!style.verbose) rows.resize(std::min(all, rows_on_a_screen));
  return table_text(failure_columns(), rows, "<>><<<", style) +
         (rows.size() < all ? fmt::format("... and {} that cost less (-v)\n\n", all - rows.size())
                            : "\n");
}

// Under `qualify` they are causes too, which give their examples.
std::string differences_text(const BuildDifferences& differences, bool are_causes,
                             ConsoleStyle style) {
  const size_t most = style.verbose ? SIZE_MAX : are_causes ? 0 : 6;
  const Rows rows = difference_rows(differences);
  std::string text = style.paragraph("", summary_of(differences));
  for (const auto& row : std::span(rows).first(std::min(rows.size(), most))) {
    const std::string line = fmt::format("{}: {} -> {}, for {}", row[0], row[1], row[2], row[3]);
    text += "  " + (style.verbose ? line : shortened(line, screen_width - 2)) + '\n';
  }
  if (most > 0 && rows.size() > most)
    text += fmt::format("  and {} more (-v)\n", rows.size() - most);
  if (style.verbose && !differences.by_chance.empty())
    text +=
        fmt::format("  The old SM varies by chance: {}\n", fmt::join(differences.by_chance, ", "));
  return text + (are_causes ? "" : "\n");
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
  std::string text = opening(report, style);
  if (report.reach) text += reach_changes_text(*report.reach, style) + '\n';
  if (report.load) text += load_table(*report.load, style) + '\n';
  if (report.routes) text += route_figures(report, style) + '\n';
  if (report.timeline) text += timeline_summary(*report.timeline);
  if (report.engines) text += engine_table(*report.engines, style);
  if (report.failures) text += failure_table(*report.failures, style);
  if (report.drills) text += drill_costs(*report.drills, style);
  if (report.differences)
    text += differences_text(*report.differences, report.qualification != nullptr, style);
  if (const auto& all = report.qualification)
    text += (style.verbose ? table_text(scenario_columns(), scenario_rows(*all), "<<>>>", style)
                           : scenarios_in_brief(*all)) +
            '\n';
  return text;
}

}  // namespace ibconform
