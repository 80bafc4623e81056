#include "reports/json/results_file.h"

#include <algorithm>
#include <set>

#include "harness/base/json_file.h"
#include "harness/base/text.h"
#include "harness/load/load.h"
#include "harness/results/catalogue.h"
#include "harness/results/circumstance.h"
#include "harness/results/migration.h"
#include "harness/trials/drills.h"
#include "reports/json/results_json.h"

namespace ibconform {
namespace {

constexpr size_t largest_file = 256 * mebibyte;
// Far above any real figure, and low enough that sums over all hosts cannot overflow.
constexpr uint64_t largest_count = 1'000'000'000'000;

std::string text(JsonValue value) { return printable(value.text()); }

std::string name(JsonValue value) {
  if (trim(value.text()).empty()) throw value.error("the name is empty");
  return printable(trim(value.text()));
}

std::string text_of(JsonValue object, std::string_view member) {
  const auto found = object.find(member);
  return found ? text(*found) : "";
}

bool is_set(JsonValue object, std::string_view member) {
  const auto found = object.find(member);
  return found && found->boolean();
}

// The first of the enumerators stands for one that is absent, or that a later release has added.
template <class Enum>
Enum named_in(JsonValue object, std::string_view member, std::span<const char* const> names) {
  const auto found = std::ranges::find(names, lower_case(text_of(object, member)));
  return static_cast<Enum>(found == names.end() ? 0 : found - names.begin());
}

double amount(JsonValue value, double least = 0) {
  if (value.real() < least || value.real() > largest_count) throw value.error("out of range");
  return value.real();
}

Level level(JsonValue value) { return value.named({Level::read, Level::write, Level::disruptive}); }

RunFacts facts_from(JsonValue run) {
  const auto count_or_zero = [&](std::string_view name) {
    const auto count = run.find(name);
    return count ? count->number(largest_count) : 0;
  };
  return {.version = text(run["version"]),
          .started = text(run["started"]),
          .host = name(run["host"]),
          .port = text(run["port"]),
          .port_guid = text(run["port_guid"]),
          .sm = text(run["sm"]),
          .sm_profile = text_of(run, "sm_profile"),
          .trusted = run["trusted"].boolean(),
          .level = level(run["level"]),
          .strict = run["strict"].boolean(),
          .seed = static_cast<unsigned>(run["seed"].number(UINT32_MAX)),
          .seconds = amount(run["seconds"]),
          .requests = run["requests"].number(largest_count),
          .reply_bytes = run["reply_bytes"].number(100 * largest_count),
          .membership_changes = run["membership_changes"].number(largest_count),
          .ports_moved = count_or_zero("ports_moved"),
          .forgiven = count_or_zero("forgiven")};
}

Check check_from(JsonValue check) {
  const std::string id = lower_case(name(check["id"]));
  const Check* ours = find_check(id);
  return {.id = id,
          .level = level(check["level"]),
          .basis = check["basis"].named(
              {Basis::compliance, Basis::consistency, Basis::convention, Basis::advice}),
          .cites = text(check["cites"]),
          .scope = ours ? ours->scope : Scope::sa,
          .statement = text(check["statement"])};
}

Subject subject_from(JsonValue parts) {
  Subject subject;
  for (const JsonValue part : parts.items()) {
    if (part.is_text()) {
      subject += text(part);
    } else if (const auto field = part.find("field")) {
      subject += RecordKey{text(*field), text(part["value"])};
    } else {
      NamedPort port{text(part["name"]), Guid{part["guid"].number()}};
      if (const auto number = part.find("port")) port.number = number->number(UINT8_MAX);
      if (const auto lid = part.find("lid")) port.lid = static_cast<Lid>(lid->number(UINT16_MAX));
      subject += port;
    }
  }
  return subject;
}

// A later release may know more of them.
std::vector<Circumstance> circumstances_from(JsonValue finding) {
  std::vector<Circumstance> all;
  for (const JsonValue item : finding.items_of("circumstances")) {
    if (const auto circumstance = circumstance_named(item.text())) all.push_back(*circumstance);
  }
  return all;
}

// Results of the first release hold each subject only as text.
std::vector<Subject> subjects_from(JsonValue item, Results& results) {
  std::vector<std::string> shown = item["affected"].items(text);
  shown.insert(shown.begin(), text(item["object"]));
  const std::vector<JsonValue> stored = item.items_of("subjects");
  std::vector<Subject> subjects;
  for (size_t index = 0; index < shown.size(); ++index) {
    Subject& subject =
        subjects.emplace_back(index < stored.size() ? subject_from(stored[index]) : Subject());
    if (subject.text() == shown[index] || item.find("step")) continue;
    subject = subject_in(shown[index]);
    results.subjects_from_text = true;
  }
  return subjects;
}

Finding finding_from(JsonValue item, Results& results) {
  const std::vector<Subject> subjects = subjects_from(item, results);
  Finding finding{.symptom = text(item["symptom"]),
                  .request = text(item["request"]),
                  .object = subjects.front(),
                  .expected = text(item["expected"]),
                  .actual = text(item["actual"]),
                  .advisory = item["advisory"].boolean(),
                  .affected = {subjects.begin() + 1, subjects.end()},
                  .remedy = text_of(item, "remedy"),
                  .circumstances = circumstances_from(item),
                  .nuance = named_in<Nuance>(item, "nuance", nuance_names),
                  .field = text_of(item, "field"),
                  .known = is_set(item, "known")};
  if (const auto asked = item.find("asked")) {
    finding.request.method = text_of(*asked, "method");
    finding.request.record = text_of(*asked, "record");
  }
  if (const auto step = item.find("step"))
    finding.step = DrillStep{(*step)["number"].number(largest_count), text((*step)["event"])};
  if (const auto key = item.find("partition"))
    finding.partition = static_cast<PKey>(key->number(UINT16_MAX));
  return finding;
}

CaseResult case_from(JsonValue item, const std::map<std::string, Check>& checks, Results& results) {
  const auto check = checks.find(lower_case(name(item["check"])));
  if (check == checks.end()) throw item["check"].error("this check is not in .checks");
  CaseResult result{
      .check = check->second,
      .variant = printable(trim(item["variant"].text())),
      .verdict = item["verdict"].named({Verdict::pass, Verdict::fail, Verdict::warning,
                                        Verdict::known, Verdict::skipped, Verdict::error}),
      .reason = text(item["reason"]),
      .seconds = amount(item["seconds"]),
      .requests = item["requests"].number(largest_count),
      .not_asked_for = is_set(item, "not_asked_for"),
      .lack = named_in<Lack>(item, "lack", lack_names),
      .required = is_set(item, "required"),
      .scenario = text_of(item, "scenario")};
  for (const JsonValue finding : item["findings"].items()) {
    result.findings.push_back(finding_from(finding, results));
  }
  return result;
}

Results results_from(JsonValue root) {
  Results results{.facts = facts_from(root["run"]), .incomplete = text(root["incomplete"])};
  for (const JsonValue note : root.items_of("note_parts"))
    results.notes.emplace_back(text(note["text"]),
                               named_in<Note::Kind>(note, "kind", note_kind_names),
                               text_of(note, "flag"));
  std::map<std::string, Check> checks;
  for (const JsonValue item : root["checks"].items()) {
    const Check check = check_from(item);
    checks.emplace(check.id, check);
  }
  std::set<std::string> names;
  for (const JsonValue item : root["cases"].items()) {
    const CaseResult& result = results.cases.emplace_back(case_from(item, checks, results));
    // A step outside the checks, such as undoing, can go wrong more than once.
    if (!names.insert(result.name()).second && result.verdict != Verdict::error) {
      throw item.error(result.name() + " is listed twice");
    }
  }
  std::ranges::stable_sort(
      results.cases, {}, [](const CaseResult& c) -> auto& { return c.check.id; });
  if (!root.find("note_parts")) migrate(root["notes"].items(text), results);
  return results;
}

std::optional<routing::BandwidthLeft> bandwidth_from(JsonValue step) {
  const auto left = step.find("bandwidth");
  if (!left) return {};
  const auto share = [&](std::string_view name) { return amount((*left)[name], 1e-9); };
  return {{share("before"), share("after"), text((*left)["leaf"]), share("leaf_before"),
           share("leaf_after")}};
}

StepAccount drill_step_from(JsonValue step) {
  const auto rails = step.find("rails_lost");
  return {.event = text(step["event"]),
          .in_words = text(step.find("in_words").value_or(step["event"])),
          .has_sm = step["has_sm"].boolean(),
          .new_master = is_set(step, "new_master"),
          .sa_away = step["sa_away_seconds"].real(),
          .hosts = {step["hosts_cut_off"].items(text),
                    rails ? rails->items(text) : std::vector<std::string>()},
          .routes = step["routes"].number(),
          .routes_moved = step["routes_moved"].number(),
          .bandwidth = bandwidth_from(step)};
}

DrillAccount drill_from(JsonValue drill) {
  return {text(drill["name"]), text(drill["about"]), is_set(drill, "upgrades"),
          drill["failed"].boolean(), drill["steps"].items(drill_step_from)};
}

LoadStep step_from(JsonValue item) {
  LoadStep step{.offered = amount(item["offered"], 1e-6),
                .throughput = amount(item["throughput"]),
                .lost = item["lost"].number(largest_count),
                .wrong = item["wrong"].number(largest_count),
                .sustained = item["sustained"].boolean(),
                .hosts = static_cast<unsigned>(item["hosts"].number(UINT32_MAX))};
  for (const JsonValue bucket : item["histogram"].items()) {
    const std::vector<JsonValue> pair = bucket.items();
    if (pair.size() != 2) throw bucket.error("expected [microseconds, count]");
    step.latency.add(pair[0].number(largest_count), pair[1].number(largest_count));
  }
  return step;
}

}  // namespace

Report read_report(const std::string& path) {
  return parse_report(read_text_file(path, largest_file));
}

Report parse_report(const TextFile& stored) {
  const JsonFile file(stored, results_format, results_version);
  const JsonValue root = file.root();
  Report report{.command = lower_case(name(root["command"])), .results = results_from(root)};
  if (const auto view = root.find("view")) {
    for (const auto& [aspect, value] : view->members()) {
      report.view[printable(lower_case(aspect))] = text(value);
    }
  }
  if (const auto found = root.find("drills")) {
    report.drills = std::make_shared<DrillReport>(DrillReport{.drills = found->items(drill_from)});
  }
  if (const auto found = root.find("load")) {
    report.load = std::make_shared<LoadTest>(LoadTest{.mix = lower_case(name((*found)["mix"])),
                                                      .steps = (*found)["steps"].items(step_from)});
  }
  return report;
}

}  // namespace ibconform
