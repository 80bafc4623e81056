#include "harness/runner/drill_run.h"

#include "harness/lab/access.h"
#include "harness/results/catalogue.h"

namespace ibconform {

DrillRun::DrillRun(std::string drill, RunOptions options)
    : drill_(std::move(drill)), options_(std::move(options)), moment_(*options_.lab->moment()) {}

CaseResult DrillRun::blank_case(const std::string& check) const {
  return {.check = check_named(check), .variant = drill_, .verdict = Verdict::pass};
}

CaseResult& DrillRun::case_of(const std::string& check) {
  return cases_.try_emplace(check, blank_case(check)).first->second;
}

Verdict DrillRun::worst_of(const Breaches& breaches) const {
  Verdict worst = Verdict::pass;
  for (const auto& [check, findings] : breaches) {
    const CaseResult result = blank_case(check);
    for (const Finding& finding : findings) {
      worst = std::max(worst, weight_of(finding, result, options_.deviations));
    }
  }
  return worst;
}

void DrillRun::run_checks() {
  const RunOptions all{
      .only = [](const CaseResult& each) { return each.check.needs.contains(Need::drill); },
      .deviations = options_.deviations,
      .diff_options = options_.diff_options,
      .lab = options_.lab};
  step_.breaches.clear();
  if (moment_.step == 0) gaps_.clear();
  for (CaseResult& result : Run(nullptr, all).check().cases) {
    if (result.verdict == Verdict::error) throw CouldNotTest(result.reason);
    const bool has_gap = result.lack == Lack::certainty;
    if (has_gap)
      gaps_[result.check.id] = result.findings.empty() ? result.reason : "could not tell";
    if (has_gap || result.verdict != Verdict::skipped) {
      step_.breaches[result.check.id] = std::move(result.findings);
    }
  }
}

// What is wrong before the first step is reported once.
void DrillRun::weigh_look() {
  for (auto& entry : step_.breaches) {
    std::erase_if(entry.second, [&](const Finding& finding) {
      return wrong_at_first_.contains(key_of(entry.first, finding));
    });
  }
  step_.doubts.weigh(step_.breaches,
                     {moment_.sm_work, options_.lab->sm_work(), moment_.was_sweeping});
}

void DrillRun::settle_doubts() {
  for (const auto& [check, findings] : step_.doubts.unexplained()) {
    std::ranges::copy(findings, std::back_inserter(step_.breaches[check]));
  }
  for (const auto& [check, findings] : step_.doubts.mended()) {
    forgiven_ += findings.size();
    case_of(check).reason = fmt::format("held once the SM had done its work; until then, {}: {}",
                                        findings[0].object, findings[0].symptom);
  }
}

// OpenSM sees some changes only at its next light sweep, so a breach counts once it has lasted.
// After a failure it takes two good looks to show that it is over.
std::optional<Clock::duration> DrillRun::look() {
  constexpr auto lasting = std::chrono::milliseconds(2500);
  constexpr int most_looks = 12;
  const int looks = ++step_.looks;
  if (looks == 1) step_.began = world_->now();
  run_checks();
  if (moment_.effect.unrest) return std::nullopt;
  weigh_look();
  const Verdict worst = worst_of(step_.breaches);
  const Verdict previous = std::exchange(step_.previous, worst);
  const bool is_good = worst <= (looks == 1 ? Verdict::known : Verdict::warning);
  const bool has_lasted =
      !is_good && previous == worst && looks > 3 && world_->now() > step_.began + lasting;
  if ((is_good && previous <= Verdict::warning) || has_lasted || looks == most_looks ||
      worst_of(step_.doubts.unexplained()) == Verdict::fail) {
    settle_doubts();
    return std::nullopt;
  }
  return (is_good ? 0 : looks * looks) * std::chrono::milliseconds(30);
}

bool DrillRun::end_step(const DrillStep& step) {
  Breaches breaches = std::exchange(step_, {}).breaches;
  for (auto& [check, findings] : breaches) {
    CaseResult& result = case_of(check);
    for (Finding& finding : findings) {
      if (step.number == 0) wrong_at_first_.insert(key_of(check, finding));
      if (step.number == 0 && finding.advisory && moment_.is_of_scenario) continue;
      finding.step = step;
      result.findings.push_back(finding);
    }
  }
  return counts_as_failure(worst_of(breaches), options_.strict);
}

void DrillRun::forget_passes() {
  std::erase_if(cases_, [](const auto& entry) { return entry.second.findings.empty(); });
}

Results DrillRun::conclude(bool ended_early) && {
  Results results{facts_of_this_host()};
  for (auto& [check, result] : cases_) {
    if (const auto gap = gaps_.find(check); gap != gaps_.end()) {
      result.skip(Lack::certainty, gap->second);
    } else if (ended_early) {
      result.skip(Lack::time, "a failure ended the drill early");
    }
    judge(result, options_.deviations);
    if (is_reported(result, options_)) results.cases.push_back(std::move(result));
  }
  results.facts.forgiven = forgiven_;
  results.facts.requests = moment_.requests;
  return results;
}

std::vector<Check> drill_checks() {
  std::vector<Check> checks = catalogue();
  std::erase_if(checks, [](const Check& check) { return !check.needs.contains(Need::drill); });
  return checks;
}

}  // namespace ibconform
