#include "tools/ibconform/rehearsal/drill_runs.h"

#include <algorithm>

#include "harness/base/text.h"
#include "harness/results/catalogue.h"
#include "harness/trials/drills.h"
#include "reports/json/results_file.h"
#include "reports/json/results_json.h"

namespace ibconform {
namespace {

Report unplayed(const std::string& drill, Verdict verdict, const std::string& reason) {
  Report report{.command = "rehearse", .results = {facts_of_this_host()}};
  report.results.cases.push_back({.check = check_named("drill.settles"),
                                  .variant = drill,
                                  .verdict = verdict,
                                  .reason = printable(reason)});
  return report;
}

std::set<std::string> failed_symptoms(const Report& report, bool strict) {
  std::set<std::string> symptoms;
  for (const CaseResult& result : report.results.cases) {
    if (!counts_as_failure(result.verdict, strict)) continue;
    for (const Finding& finding : result.findings) {
      symptoms.insert(result.check.id + ' ' + finding.symptom);
    }
  }
  return symptoms;
}

// The drill without each run of `length` steps in turn.
std::vector<lab::Drill> without_runs(const lab::Drill& drill, size_t length) {
  std::vector<lab::Drill> all;
  for (size_t start = 0; start < drill.steps.size(); start += length) {
    std::vector<lab::Step>& steps = all.emplace_back(drill).steps;
    const auto first = steps.begin() + static_cast<ptrdiff_t>(start);
    steps.erase(first, first + static_cast<ptrdiff_t>(std::min(length, steps.size() - start)));
  }
  return all;
}

}  // namespace

lab::Job drill_job(const lab::Drill& drill, DrillSetting setting, const lab::PlanOptions& plan) {
  try {
    lab::Drill ready = planned(drill, setting.blueprint, plan);
    if (!setting.lab.keep.empty()) setting.lab.keep += "/drill-" + drill.name;
    return {[ready = std::move(ready), setting = std::move(setting)] {
              return json_report(play(ready, setting));
            },
            std::chrono::hours(24)};
  } catch (const lab::Unfit& unfit) {
    Report skipped = unplayed(drill.name, Verdict::skipped, "needs " + unfit.need);
    skipped.results.cases[0].lack = Lack::subject;
    if (!is_selected(skipped.results.cases[0], setting.run)) skipped.results.cases.clear();
    return {[skipped] { return json_report(skipped); }};
  }
}

Report drill_outcome(const std::string& drill, const lab::JobOutcome& outcome) {
  if (!outcome.failure.empty()) return unplayed(drill, Verdict::error, outcome.failure);
  return parse_report({drill, outcome.bytes});
}

lab::Drill shrunk(lab::Drill drill, const DrillSetting& setting, const Report& failure) {
  const std::set<std::string> symptoms = failed_symptoms(failure, setting.run.strict);
  DrillSetting unkept = setting;
  unkept.lab.keep.clear();
  const auto cut_after_failure = [](lab::Drill& failing, const Report& report) {
    failing.steps.resize(std::min(failing.steps.size(), report.drills->drills[0].steps.size()));
  };
  cut_after_failure(drill, failure);
  for (size_t length = drill.steps.size() / 2; length > 0;) {
    std::vector<lab::Drill> shorter = without_runs(drill, length);
    std::vector<lab::Job> jobs;
    for (const lab::Drill& each : shorter) jobs.push_back(drill_job(each, unkept, {}));
    bool found = false;
    lab::run_jobs(jobs, lab::usable_cores() + 1, [&](size_t index, const lab::JobOutcome& outcome) {
      const Report report = drill_outcome(drill.name, outcome);
      found = std::ranges::any_of(failed_symptoms(report, setting.run.strict),
                                  [&](const std::string& each) { return symptoms.contains(each); });
      // What fails before the first step fails in every drill.
      found = found && report.drills->drills[0].failed;
      if (!found) return true;
      drill = std::move(shorter[index]);
      cut_after_failure(drill, report);
      return false;
    });
    length = found ? std::min(length, drill.steps.size() / 2) : length / 2;
  }
  return drill;
}

}  // namespace ibconform
