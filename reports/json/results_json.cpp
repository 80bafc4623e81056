#include "reports/json/results_json.h"

#include "harness/base/json_document.h"
#include "harness/diagnosis/advice.h"
#include "harness/diagnosis/diagnosis.h"
#include "harness/load/load.h"
#include "harness/results/baseline.h"
#include "harness/results/circumstance.h"
#include "harness/results/conclusion.h"
#include "harness/results/fleet.h"
#include "harness/trials/briefing.h"
#include "harness/trials/candidate.h"
#include "harness/trials/differences.h"
#include "harness/trials/drills.h"
#include "harness/trials/qualification.h"
#include "harness/watch/timeline.h"
#include "reports/json/choices_json.h"
#include "reports/json/reach_json.h"
#include "reports/json/routes_json.h"

namespace ibconform {
namespace {

Json json_of(const Check& check) {
  return {{"id", check.id},
          {"level", to_text(check.level)},
          {"basis", to_text(check.basis)},
          {"cites", check.cites},
          {"statement", check.statement}};
}

Json json_of(const std::string& words) { return words; }
Json json_of(const RecordKey& key) { return {{"field", key.field}, {"value", key.value}}; }

Json json_of(const NamedPort& port) {
  Json json{{"name", port.name}, {"guid", to_text(port.guid)}};
  if (port.number) json["port"] = *port.number;
  if (port.lid) json["lid"] = raw(*port.lid);
  return json;
}

Json json_of(const Subject& subject) {
  Json parts = Json::array();
  for (const Subject::Part& part : subject.parts()) {
    parts.push_back(std::visit([](const auto& each) { return json_of(each); }, part));
  }
  return parts;
}

Json json_of(const CaseResult& result, const Finding& finding) {
  Json affected = Json::array();
  Json subjects = Json::array({json_of(finding.object)});
  for (const Subject& other : finding.affected) {
    affected.push_back(other.text());
    subjects.push_back(json_of(other));
  }
  Json circumstances = Json::array();
  for (const Circumstance each : finding.circumstances) circumstances.push_back(to_text(each));
  Json json = {{"symptom", finding.symptom},      {"circumstances", std::move(circumstances)},
               {"request", finding.request.text}, {"object", finding.place().text()},
               {"expected", finding.expected},    {"actual", finding.actual},
               {"advisory", finding.advisory},    {"affected", std::move(affected)},
               {"subjects", std::move(subjects)}, {"remedy", remedy_for(result, finding)}};
  if (const Asked& asked = finding.request; !asked.record.empty())
    json["asked"] = {{"method", asked.method}, {"record", asked.record}};
  if (finding.step)
    json["step"] = {{"number", finding.step->number}, {"event", finding.step->event}};
  if (finding.nuance != Nuance::none) json["nuance"] = nuance_names.at(raw(finding.nuance));
  if (finding.partition) json["partition"] = to_text(PKey{partition_of(*finding.partition)});
  if (!finding.field.empty()) json["field"] = finding.field;
  if (finding.known) json["known"] = true;
  return json;
}

Json json_of(const CaseResult& result) {
  Json findings = Json::array();
  for (const Finding& finding : result.findings) findings.push_back(json_of(result, finding));
  Json json = {{"name", result.name()},          {"check", result.check.id},
               {"variant", result.variant},      {"verdict", to_text(result.verdict)},
               {"reason", result.reason},        {"seconds", rounded(result.seconds)},
               {"requests", result.requests},    {"not_asked_for", result.not_asked_for},
               {"findings", std::move(findings)}};
  if (result.lack != Lack::other) json["lack"] = lack_names.at(raw(result.lack));
  if (result.required) json["required"] = true;
  if (!result.scenario.empty()) json["scenario"] = result.scenario;
  return json;
}

Json json_of(const Note& note) {
  return {{"kind", note_kind_names.at(raw(note.kind))}, {"text", note.text}, {"flag", note.flag}};
}

Json json_of(const Cause& cause) {
  Json cases = Json::array();
  for (const CaseResult* result : cause.cases) cases.push_back(result->name());
  return {{"verdict", to_text(cause.verdict)},
          {"fails_the_run", cause.fails_the_run},
          {"in_baseline", cause.in_baseline},
          {"sentence", cause.sentence},
          {"culprit", cause.culprit.text()},
          {"subject", json_of(cause.culprit)},
          {"remedy", cause.remedy},
          {"cases", std::move(cases)}};
}

Json json_of(const Candidate& candidate) {
  Json files = Json::array();
  for (const auto& [role, path, sha256] : candidate.files) {
    files.push_back({{"role", role}, {"path", path}, {"sha256", sha256}});
  }
  Json all = {{"path", candidate.path},
              {"version", candidate.version},
              {"sha256", candidate.sha256},
              {"routing_engine", candidate.routing_engine},
              {"files", files}};
  if (const auto& older = candidate.older) {
    all["from"] = {{"path", older->path}, {"version", older->version}, {"sha256", older->sha256}};
  }
  return all;
}

Json json_of(const RunFacts& facts) {
  return {{"version", facts.version},
          {"started", facts.started},
          {"host", facts.host},
          {"port", facts.port},
          {"port_guid", facts.port_guid},
          {"sm", facts.sm},
          {"sm_profile", facts.sm_profile},
          {"trusted", facts.trusted},
          {"level", to_text(facts.level)},
          {"strict", facts.strict},
          {"seed", facts.seed},
          {"seconds", rounded(facts.seconds)},
          {"requests", facts.requests},
          {"reply_bytes", facts.reply_bytes},
          {"membership_changes", facts.membership_changes},
          {"ports_moved", facts.ports_moved},
          {"forgiven", facts.forgiven}};
}

Json json_of(const Qualification::Row& row) {
  return {{"name", row.name},       {"about", row.about},
          {"command", row.command}, {"verdict", to_text(row.verdict)},
          {"not_run", row.not_run}, {"cases", row.cases},
          {"failed", row.failed},   {"seconds", rounded(row.seconds)}};
}

Json json_of(const BuildDifference& each) {
  return {{"kind", each.kind},         {"attribute", each.attribute}, {"field", each.field},
          {"accepted", each.accepted}, {"scenarios", each.scenarios}, {"where", each.where},
          {"object", each.object},     {"request", each.request},     {"record", each.record},
          {"old", each.before},        {"new", each.after},           {"command", each.command}};
}

Json json_of(const Shift& shift) {
  return {{"name", shift.name},
          {"before", shift.before ? Json(to_text(*shift.before)) : Json()},
          {"after", to_text(shift.after)},
          {"new_objects", shift.new_objects}};
}

Json json_of(const HostGroup& group) {
  return {{"case", group.case_name},
          {"verdict", to_text(group.verdict)},
          {"symptom", group.symptom},
          {"hosts", group.hosts}};
}

Json json_of(const LoadStep& step) {
  return {{"offered", step.offered},
          {"throughput", rounded(step.throughput)},
          {"requests", step.requests()},
          {"lost", step.lost},
          {"wrong", step.wrong},
          {"sustained", step.sustained},
          {"hosts", step.hosts},
          {"latency_ms",
           {{"p50", step.latency.percentile_ms(0.5)},
            {"p90", step.latency.percentile_ms(0.9)},
            {"p99", step.latency.percentile_ms(0.99)},
            {"p99_9", step.latency.percentile_ms(0.999)},
            {"max", step.latency.percentile_ms(1)}}},
          {"histogram", step.latency.buckets()}};
}

Json json_of(const DrillAccount& drill) {
  Json steps = Json::array();
  for (const StepAccount& step : drill.steps) {
    steps.push_back({{"event", step.event},
                     {"in_words", step.in_words},
                     {"has_sm", step.has_sm},
                     {"new_master", step.new_master},
                     {"sa_away_seconds", std::ceil(step.sa_away * 1000) / 1000},
                     {"hosts_cut_off", step.hosts.cut_off},
                     {"rails_lost", step.hosts.rails_lost},
                     {"bandwidth", bandwidth_json(step.bandwidth)},
                     {"routes", step.routes},
                     {"routes_moved", step.routes_moved}});
  }
  return {{"name", drill.name},
          {"about", drill.about},
          {"upgrades", drill.upgrades},
          {"failed", drill.failed},
          {"steps", steps}};
}

Json json_of(const Outage& outage, const Timeline& timeline) {
  return {{"at", rounded(outage.start)},
          {"time", timeline.utc_at(outage.start)},
          {"seconds", rounded(outage.seconds)},
          {"ended", outage.ended},
          {"own_port_down_seconds", rounded(outage.own_port_down)}};
}

Json json_of(const TimelineEvent& event, const Timeline& timeline) {
  return {{"at", rounded(event.at)},
          {"time", timeline.utc_at(event.at)},
          {"kind", event.kind},
          {"text", event.text}};
}

Json json_of(const Absence& absence) {
  return {{"kind", to_text(absence.kind)},
          {"name", absence.name().text()},
          {"fate", to_text(absence.fate)},
          {"at", rounded(absence.since)},
          {"noticed_at", rounded(absence.noticed)}};
}

Json array_of(const auto& items, const auto&... context) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(json_of(item, context...));
  return array;
}

}  // namespace

std::string json_report(const Report& report) {
  const Results& results = report.results;
  Json counts;
  for (const Verdict verdict : all_verdicts) {
    counts[to_text(verdict)] = count_with(results.cases, verdict);
  }
  Json checks = Json::array();
  for (const auto cases : by_check(results.cases)) checks.push_back(json_of(cases[0].check));

  std::vector<std::string> sentences;
  for (const Note& note : results.notes) sentences.push_back(note.sentence());

  Json document = {{"format", results_format},
                   {"version", results_version},
                   {"command", report.command},
                   {"exit_status", static_cast<int>(conclude(report).status)},
                   {"incomplete", results.incomplete},
                   {"counts", counts},
                   {"run", json_of(results.facts)},
                   {"notes", sentences},
                   {"note_parts", array_of(results.notes)}};
  if (report.candidate) document["candidate"] = json_of(*report.candidate);
  if (const auto opening = briefing_of(report); !opening.empty()) document["summary"] = opening;
  if (!report.view.empty()) document["view"] = report.view;
  if (const auto& baseline = report.baseline) {
    document["baseline"] = {{"origin", baseline->origin},
                            {"worse", array_of(baseline->worse)},
                            {"better", array_of(baseline->better)},
                            {"not_run", baseline->not_run}};
  }
  if (const auto& load = report.load) {
    document["load"] = {{"mix", load->mix}, {"steps", array_of(load->steps)}};
  }
  if (const auto& fleet = report.fleet) {
    document["hosts"] = {{"reported", fleet->reported},
                         {"missing", fleet->missing},
                         {"groups", array_of(fleet->groups)}};
  }
  if (report.reach) document["reach"] = reach_changes_json(*report.reach);
  if (report.qualification) document["scenarios"] = array_of(report.qualification->scenarios);
  if (const auto& found = report.differences) {
    const auto& [path, version, sha256] = found->older;
    document["against"] = {{"path", path},
                           {"version", version},
                           {"sha256", sha256},
                           {"compared", found->samples},
                           {"by_chance", found->by_chance},
                           {"differences", array_of(found->all)}};
  }
  if (report.drills) document["drills"] = array_of(report.drills->drills);
  if (report.engines) document["engines"] = engines_json(*report.engines);
  if (report.failures) document["failures"] = failures_json(*report.failures);
  if (report.routes) add_routes(document, *report.routes);
  if (const auto& timeline = report.timeline) {
    document["outages"] = array_of(timeline->outages, *timeline);
    document["events"] = array_of(timeline->events, *timeline);
    document["events_left_out"] = timeline->events_left_out;
    document["missing"] = array_of(timeline->absences);
  }
  const Diagnosis diagnosis = diagnose(report);
  document["causes"] = array_of(diagnosis.causes);
  document["next_step"] = diagnosis.next_step;
  document["checks"] = std::move(checks);
  document["cases"] = array_of(results.cases);
  return JsonDocument().add(std::move(document)).finish();
}

std::string catalogue_json(const std::vector<Check>& checks) {
  Json document = {{"format", "ibconform-checks"}, {"version", 1}, {"checks", Json::array()}};
  for (const Check& check : checks) {
    Json& needs = document["checks"].emplace_back(json_of(check))["needs"] = Json::array();
    for (const Need need : check.needs) needs.push_back(to_text(need));
  }
  return JsonDocument().add(document).finish();
}

}  // namespace ibconform
