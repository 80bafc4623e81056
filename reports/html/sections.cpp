#include "reports/html/sections.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/findings/route_findings.h"
#include "harness/inventory/reach/reach_change.h"
#include "harness/load/load.h"
#include "harness/routing/route_report.h"
#include "harness/trials/differences.h"
#include "harness/trials/drills.h"
#include "harness/trials/engines.h"
#include "harness/trials/failures.h"
#include "harness/trials/qualification.h"

namespace ibconform {
namespace {

void add_load(Element section, const LoadTest& load) {
  draw_curve(section, load);
  add_table(section, load_columns(), load_rows(load));
}

void add_routes(Element section, const RouteReport& routes) {
  section.add("p").text(fmt::format("These are the routes of {}.", routes.source));
  if (const auto& before = routes.before)
    section.add("p").text(fmt::format("Since {}: {}.", before->source, to_text(before->movement)));
  std::vector<std::vector<std::string>> rows = figure_rows(routes);
  if (const std::string link = busiest_link_text(routes.graph, routes.figures); !link.empty())
    rows.push_back({"The busiest link", link});
  add_table(section, figure_columns(routes), rows);
  draw_routes(section, routes);
}

void add_scenarios(Element section, const Qualification& qualification) {
  add_table(section, scenario_columns(), scenario_rows(qualification));
}

void add_differences(Element section, const BuildDifferences& differences) {
  section.add("p").text(summary_of(differences) + '.');
  if (!differences.all.empty())
    add_table(section, difference_columns(), difference_rows(differences));
}

void add_drills(Element section, const DrillReport& report) {
  section.add("p").text(drill_times_caveat);
  std::vector<std::vector<std::string>> rows;
  for (const DrillAccount& drill : report.drills)
    std::ranges::move(step_rows(drill), std::back_inserter(rows));
  add_table(section, drill_columns(), rows);
}

void add_engines(Element section, const EngineRanking& ranking) {
  add_table(section, engine_columns(), engine_rows(ranking));
  for (const std::string& remark : engine_remarks(ranking)) section.add("p", "note").text(remark);
  const EngineTrial* best = ranking.best();
  if (best == nullptr) return;
  section.add("p").prose(how_to_adopt(ranking));
  for (const auto& [name, content] : best->files) {
    section.add("h3").text(name);
    const Element file = section.add("div");
    for (const std::string& line : shown_lines(content)) {
      file.add("div").add("code").text(line);
    }
  }
}

void add_failures(Element section, const FailureRanking& ranking) {
  constexpr size_t most_names = 40;
  section.add("p").text("The worst comes first. Each row also stands for those that are like it.");
  add_table(section, failure_columns(), failure_rows(ranking, most_names));
}

}  // namespace

PageSection reach_section(const std::vector<ReachChange>& changes) {
  return {"reach", "Who can reach whom", [&changes](Element section) {
            std::vector<std::vector<std::string>> rows;
            for (const ReachChange& change : changes)
              rows.push_back({change.is_gain ? "gain" : "loss", change.sentence});
            add_table(section, {"Change", "Hosts"}, rows);
          }};
}

std::vector<PageSection> sections_of(const Report& report) {
  std::vector<PageSection> sections;
  const auto add = [&](const char* id, const char* title, const auto& model, auto fill) {
    if (model) sections.push_back({id, title, [model, fill](Element at) { fill(at, *model); }});
  };
  if (report.reach) sections.push_back(reach_section(*report.reach));
  if (report.load && !report.load->steps.empty())
    add("load", "Latency under load", report.load, add_load);
  add("routes", may_route_adaptively(report) ? "Static routes" : "Routes", report.routes,
      add_routes);
  add("differences", "What the new SM does differently", report.differences, add_differences);
  add("scenarios", "Scenarios", report.qualification, add_scenarios);
  add("engines", "Routing engines", report.engines, add_engines);
  if (report.failures && !report.failures->failures.empty())
    add("failures", "Single failures", report.failures, add_failures);
  add("drills", "What each event cost", report.drills, add_drills);
  add("timeline", "Timeline", report.timeline, draw_timeline);
  return sections;
}

}  // namespace ibconform
