#include "harness/runner/confirmation.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace ibconform {
namespace {

bool went_wrong(const CaseResult& result) { return result.verdict > Verdict::known; }

}  // namespace

std::string Confirmation::sign_of(const Finding& finding) const {
  // What a case creates has another name each time.
  return finding.symptom + (latest_.check.level == Level::read ? finding.object.text() : "");
}

bool Confirmation::is_new(const Finding& finding) const {
  return weight_of(finding, latest_, *deviations_) != Verdict::known;
}

void Confirmation::settle_on(CaseResult result) {
  latest_ = std::move(result);
  settled_ = true;
  if (latest_.verdict == Verdict::pass && attempts_ > 1) {
    latest_.reason = "went wrong while the fabric was changing, and held for what stood still";
  }
}

void Confirmation::observe(CaseResult outcome) {
  outcome.seconds += latest_.seconds;
  outcome.requests += latest_.requests;
  latest_ = std::move(outcome);
  std::set<std::string> signs;
  for (const Finding& finding : latest_.findings) {
    if (is_new(finding)) seen_.emplace(*signs.insert(sign_of(finding)).first, finding);
  }
  if (attempts_++ == 0) constant_signs_ = signs;
  std::erase_if(constant_signs_, [&](const std::string& sign) { return !signs.contains(sign); });

  awaits_weather_ = went_wrong(latest_);
  if (awaits_weather_) return;
  // After an unexplained mismatch one good answer proves little: the SA may be wrong only
  // sometimes.
  if (!struck_ || struck_->verdict == Verdict::error || motion_->seen()) return settle_on(latest_);
  if (attempts_ >= most_attempts) settle_on(conclusion());
}

void Confirmation::weigh(const Weather& weather) {
  if (!std::exchange(awaits_weather_, false)) return;
  if (attempts_ == 1) first_reading_ = motion_->readings();
  motion_->seen() ? weigh_in_motion() : weigh_on_a_still_fabric(weather);
  if (!settled_ && attempts_ >= most_attempts) settle_on(conclusion());
}

void Confirmation::weigh_on_a_still_fabric(const Weather& weather) {
  // Tables that change while the SM does nothing are the SA's own inconsistency, and an SM at work
  // proves no change.
  if (weather.sa_was_away || (weather.tables_changed && weather.sm_was_active)) return;
  // Our own writes make the SM active, and a check that writes judges only its own objects.
  const bool calm =
      !weather.tables_changed && (!weather.sm_was_active || latest_.check.level != Level::read);
  const bool confirmed = struck_ && (!weather.sm_swept || constant_warning());
  if (calm || confirmed) {
    return settle_on(struck_ && struck_->verdict > latest_.verdict ? *struck_ : latest_);
  }
  struck_in_a_sweep_ = weather.sm_swept && (!struck_ || struck_in_a_sweep_);
  struck_ = latest_;
}

bool Confirmation::constant_warning() const {
  return latest_.verdict == Verdict::warning && !constant_signs_.empty();
}

// Only what every attempt has shown, of something that has since held still, stands.
void Confirmation::weigh_in_motion() {
  struck_.reset();
  if (attempts_ == 1 || latest_.verdict == Verdict::error) return;
  CaseResult lasting = latest_;
  bool doubtful = false;
  std::erase_if(lasting.findings, [&](const Finding& finding) {
    if (!is_new(finding)) return false;
    const bool constant = constant_signs_.contains(sign_of(finding));
    if (constant && !motion_->moved_after(first_reading_, finding)) return false;
    // One that is constant may be of a port that has left for good.
    doubtful |= constant ? attempts_ < most_attempts : !motion_->involves(finding);
    return true;
  });
  lasting.verdict = Verdict::pass;
  judge(lasting, *deviations_);
  if (lasting.verdict == Verdict::fail ? attempts_ >= most_attempts
                                       : !doubtful && !latest_.abandoned) {
    settle_on(std::move(lasting));
  }
}

CaseResult Confirmation::conclusion() const {
  if (settled_) return latest_;
  const bool finished = attempts_ >= most_attempts;
  if (finished && !constant_signs_.empty() && !motion_->seen()) return latest_;
  if (finished && struck_ && !went_wrong(latest_)) {
    if (struck_in_a_sweep_) return latest_;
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

std::vector<Finding> Confirmation::forgiven() const {
  const CaseResult result = conclusion();
  if (result.verdict >= Verdict::error) return {};
  std::map<std::string, Finding> left = seen_;
  for (const Finding& finding : result.findings) left.erase(sign_of(finding));
  std::vector<Finding> findings;
  for (auto& [sign, finding] : left) findings.push_back(std::move(finding));
  return findings;
}

}  // namespace ibconform
