#include "harness/runner/confirmation.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace ibconform {
namespace {

bool went_wrong(const CaseResult& result) { return result.verdict > Verdict::known; }

std::vector<std::string> signs_of(const CaseResult& result) {
  std::vector<std::string> signs;
  for (const Finding& finding : result.findings) {
    // What a case creates has another name each time.
    signs.push_back(finding.symptom + (result.check.level == Level::read ? finding.object : ""));
  }
  std::ranges::sort(signs);
  return signs;
}

}  // namespace

void Confirmation::settle_on(CaseResult result) {
  latest_ = std::move(result);
  settled_ = true;
}

void Confirmation::observe(CaseResult outcome) {
  outcome.seconds += latest_.seconds;
  outcome.requests += latest_.requests;
  const std::vector<std::string> signs = signs_of(outcome);
  if (attempts_++ == 0) constant_signs_ = signs;
  std::erase_if(constant_signs_,
                [&](const std::string& sign) { return !std::ranges::binary_search(signs, sign); });

  if (outcome.verdict == Verdict::pass && attempts_ > 1) {
    outcome.reason = "went wrong while the fabric was changing, and held on fresh tables";
  }
  latest_ = std::move(outcome);
  awaits_weather_ = went_wrong(latest_);
  // After an unexplained mismatch one good answer proves little: the SA may be wrong only
  // sometimes.
  if (!awaits_weather_ && (!struck_ || struck_->verdict == Verdict::error)) settled_ = true;
  if (!awaits_weather_ && !settled_ && attempts_ >= most_attempts) settle_on(conclusion());
}

void Confirmation::weigh(const Weather& weather) {
  if (!std::exchange(awaits_weather_, false)) return;
  if (weather.hosts_churn) struck_.reset();
  // Tables that change while the SM does nothing are the SA's own inconsistency, and an SM at
  // work proves no change. But where hosts are known to churn, either sign is enough.
  const unsigned signs_of_change = unsigned{weather.tables_changed} + weather.sm_was_active;
  const bool explained = weather.sa_was_away || signs_of_change >= (weather.hosts_churn ? 1 : 2);
  // Our own writes make the SM active, and a check that writes judges only its own objects.
  const bool calm =
      !weather.tables_changed && (!weather.sm_was_active || latest_.check.level != Level::read);
  if (!explained) {
    if (calm || struck_) {
      const bool earlier_is_worse = struck_ && struck_->verdict > latest_.verdict;
      return settle_on(earlier_is_worse ? *struck_ : latest_);
    }
    struck_ = latest_;
  }
  if (attempts_ >= most_attempts) settle_on(conclusion());
}

CaseResult Confirmation::conclusion() const {
  if (settled_) return latest_;
  const bool finished = attempts_ >= most_attempts;
  if (finished && !constant_signs_.empty()) return latest_;
  if (finished && struck_ && !went_wrong(latest_)) {
    CaseResult once = *struck_;
    once.verdict = Verdict::warning;
    once.reason = fmt::format("seen once in {} attempts, while the SM was at work", attempts_);
    return once;
  }
  CaseResult unsure = struck_.value_or(latest_);
  if (unsure.verdict != Verdict::error) {
    unsure.verdict = Verdict::error;
    unsure.reason = finished ? "the fabric kept changing under it; try again with --wait-ready"
                             : "the run ended before this could be confirmed against fresh tables";
  }
  return unsure;
}

}  // namespace ibconform
