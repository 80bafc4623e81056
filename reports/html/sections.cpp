#include "reports/html/sections.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/inventory/reach/reach_change.h"
#include "harness/load/load.h"
#include "harness/routing/route_report.h"
#include "harness/trials/drills.h"
#include "harness/trials/qualification.h"

namespace ibconform {
namespace {

PageSection section_of(const LoadTest& load) {
  return {"load", "Latency under load", [&load](Element section) {
            draw_curve(section, load);
            add_table(section, load_columns(), load_rows(load));
          }};
}

PageSection section_of(const RouteReport& routes) {
  return {"routes", "Routes", [&routes](Element section) {
            section.add("p").text(fmt::format("These are the routes of {}.", routes.source));
            if (const auto& before = routes.before) {
              section.add("p").text(
                  fmt::format("Since {}: {}.", before->source, to_text(before->movement)));
            }
            add_table(section, figure_columns(routes), figure_rows(routes));
            draw_routes(section, routes);
          }};
}

PageSection section_of(const Qualification& qualification) {
  return {"scenarios", "Scenarios", [&qualification](Element section) {
            add_table(section, scenario_columns(), scenario_rows(qualification));
          }};
}

PageSection section_of(const DrillReport& report) {
  return {"drills", "What each event cost", [&report](Element section) {
            section.add("p").text(drill_times_caveat);
            std::vector<std::vector<std::string>> rows;
            for (const DrillAccount& drill : report.drills) {
              std::ranges::move(step_rows(drill), std::back_inserter(rows));
            }
            add_table(section, drill_columns(), rows);
          }};
}

PageSection section_of(const Timeline& timeline) {
  return {"timeline", "Timeline",
          [&timeline](Element section) { draw_timeline(section, timeline); }};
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
  if (report.reach) sections.push_back(reach_section(*report.reach));
  if (report.load && !report.load->steps.empty()) sections.push_back(section_of(*report.load));
  if (report.routes) sections.push_back(section_of(*report.routes));
  if (report.qualification) sections.push_back(section_of(*report.qualification));
  if (report.drills) sections.push_back(section_of(*report.drills));
  if (report.timeline) sections.push_back(section_of(*report.timeline));
  return sections;
}

}  // namespace ibconform
