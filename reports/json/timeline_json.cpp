#include "reports/json/timeline_json.h"

#include "harness/base/json_document.h"
#include "reports/json/routes_json.h"

namespace ibconform {

void add_timeline(Json& document, const Timeline& timeline) {
  Json outages = Json::array();
  for (const Outage& outage : timeline.outages) {
    outages.push_back({{"at", rounded(outage.start)},
                       {"time", timeline.utc_at(outage.start)},
                       {"seconds", rounded(outage.seconds)},
                       {"ended", outage.ended},
                       {"own_port_down_seconds", rounded(outage.own_port_down)}});
  }
  Json events = Json::array();
  for (const TimelineEvent& event : timeline.events) {
    events.push_back({{"at", rounded(event.at)},
                      {"time", timeline.utc_at(event.at)},
                      {"kind", event.kind},
                      {"text", event.text}});
  }
  Json missing = Json::array();
  for (const Absence& absence : timeline.absences) {
    missing.push_back({{"kind", to_text(absence.kind)},
                       {"name", absence.name().text()},
                       {"fate", to_text(absence.fate)},
                       {"at", rounded(absence.since)}});
  }
  document["outages"] = std::move(outages);
  document["events"] = std::move(events);
  document["events_left_out"] = timeline.events_left_out;
  document["missing"] = std::move(missing);
}

}  // namespace ibconform
