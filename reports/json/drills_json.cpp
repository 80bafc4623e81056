#include "reports/json/drills_json.h"

#include <cmath>

#include "harness/base/json_document.h"
#include "harness/base/text.h"

namespace ibconform {

Json drills_json(const DrillReport& report) {
  Json drills = Json::array();
  for (const DrillAccount& drill : report.drills) {
    Json steps = Json::array();
    for (const StepAccount& step : drill.steps) {
      steps.push_back({{"event", step.event},
                       {"has_sm", step.has_sm},
                       {"sa_away_seconds", std::ceil(step.sa_away * 1000) / 1000},
                       {"hosts_cut_off", step.hosts_cut_off},
                       {"routes", step.routes},
                       {"routes_moved", step.routes_moved}});
    }
    drills.push_back(
        {{"name", drill.name}, {"about", drill.about}, {"failed", drill.failed}, {"steps", steps}});
  }
  return drills;
}

DrillReport drills_from(JsonValue drills) {
  DrillReport report;
  for (const JsonValue drill : drills.items()) {
    DrillAccount account{printable(drill["name"].text()), printable(drill["about"].text()),
                         drill["failed"].boolean()};
    for (const JsonValue step : drill["steps"].items()) {
      account.steps.push_back({.event = printable(step["event"].text()),
                               .has_sm = step["has_sm"].boolean(),
                               .sa_away = step["sa_away_seconds"].real(),
                               .routes = step["routes"].number(),
                               .routes_moved = step["routes_moved"].number()});
      for (const JsonValue host : step["hosts_cut_off"].items()) {
        account.steps.back().hosts_cut_off.push_back(printable(host.text()));
      }
    }
    report.drills.push_back(std::move(account));
  }
  return report;
}

}  // namespace ibconform
