#include "reports/json/results_file.h"

#include <algorithm>
#include <set>

#include "harness/base/json_file.h"
#include "harness/base/text.h"
#include "harness/results/load.h"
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

std::vector<std::string> texts(JsonValue list) {
  std::vector<std::string> all;
  for (const JsonValue item : list.items()) all.push_back(text(item));
  return all;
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
  return {.id = lower_case(name(check["id"])),
          .level = level(check["level"]),
          .basis = check["basis"].named({Basis::compliance, Basis::consistency, Basis::convention}),
          .cites = text(check["cites"]),
          .statement = text(check["statement"])};
}

Finding finding_from(JsonValue finding) {
  return {.symptom = text(finding["symptom"]),
          .request = text(finding["request"]),
          .object = text(finding["object"]),
          .expected = text(finding["expected"]),
          .actual = text(finding["actual"]),
          .advisory = finding["advisory"].boolean(),
          .affected = texts(finding["affected"])};
}

CaseResult case_from(JsonValue item, const std::map<std::string, Check>& checks) {
  const auto check = checks.find(lower_case(name(item["check"])));
  if (check == checks.end()) throw item["check"].error("this check is not in .checks");
  CaseResult result{
      .check = check->second,
      .variant = printable(trim(item["variant"].text())),
      .verdict = item["verdict"].named({Verdict::pass, Verdict::fail, Verdict::warning,
                                        Verdict::known, Verdict::skipped, Verdict::error}),
      .reason = text(item["reason"]),
      .seconds = amount(item["seconds"]),
      .requests = item["requests"].number(largest_count)};
  for (const JsonValue finding : item["findings"].items()) {
    result.findings.push_back(finding_from(finding));
  }
  return result;
}

std::vector<CaseResult> cases_from(JsonValue root) {
  std::map<std::string, Check> checks;
  for (const JsonValue item : root["checks"].items()) {
    const Check check = check_from(item);
    checks.emplace(check.id, check);
  }
  std::vector<CaseResult> cases;
  std::set<std::string> names;
  for (const JsonValue item : root["cases"].items()) {
    const CaseResult& result = cases.emplace_back(case_from(item, checks));
    // A step outside the checks, such as undoing, can go wrong more than once.
    if (!names.insert(result.name()).second && result.verdict != Verdict::error) {
      throw item.error(result.name() + " is listed twice");
    }
  }
  std::ranges::stable_sort(
      cases, {}, [](const CaseResult& c) -> auto& { return c.check.id; });
  return cases;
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
  const JsonFile file(read_text_file(path, largest_file), results_format, results_version);
  const JsonValue root = file.root();
  Report report{.command = lower_case(name(root["command"])),
                .results = {.facts = facts_from(root["run"]),
                            .cases = cases_from(root),
                            .incomplete = text(root["incomplete"]),
                            .notes = texts(root["notes"])}};
  if (const auto view = root.find("view")) {
    for (const auto& [aspect, value] : view->members()) {
      report.view[printable(lower_case(aspect))] = text(value);
    }
  }
  if (const auto found = root.find("load")) {
    LoadTest load{.mix = lower_case(name((*found)["mix"]))};
    for (const JsonValue step : (*found)["steps"].items()) load.steps.push_back(step_from(step));
    report.load = std::make_shared<LoadTest>(std::move(load));
  }
  return report;
}

}  // namespace ibconform
