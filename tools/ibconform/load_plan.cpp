#include "tools/ibconform/load_plan.h"

#include <fmt/core.h>

#include <cmath>

#include "harness/base/interrupt.h"
#include "harness/base/text.h"
#include "reports/terminal.h"

namespace ibconform {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr size_t most_findings = 100;
// A step has kept up if it ends within a tenth of its time, and this, of when it should.
constexpr Seconds grace{0.25};
// An SA, or a client, that is this far behind will not catch up.
constexpr Seconds most_lag{5};

bool was_turned_away(const AnyReply& reply) {
  return (raw(reply.status) & raw(Status::busy)) != 0 || reply.status == Status::no_resources;
}

std::string rate_text(double rate) { return fmt::format("{:.6g} requests a second", rate); }

class Load {
 public:
  Load(Client& client, const LoadMix& mix, const LoadPlan& plan, LoadTest& load)
      : client_(client), mix_(mix), plan_(plan), steps_(load.steps) {}

  void run() {
    for (double rate = plan_.rate;; rate = std::min(2 * rate, plan_.top_rate)) {
      hold(steps_.emplace_back(LoadStep{.offered = rate, .sustained = false}));
      if (interrupted()) throw Interrupted();
      const LoadStep& step = steps_.back();
      if (!step.sustained || step.wrong > 0 || rate >= plan_.top_rate) return;
    }
  }

  void judge(Results& results) const {
    if (steps_.empty() || steps_[0].requests() == 0) return;
    const bool finished = results.incomplete.empty();
    // A ramp is meant to end in overload, so only its first step is held to the limits.
    const LoadStep& first = steps_[0];
    results.cases.push_back(answers());
    results.cases.push_back(latency(first));
    results.cases.push_back(loss(first));
    if (finished) results.cases.push_back(rate());
    if (finished && plan_.top_rate > plan_.rate) results.notes.push_back(knee());
  }

 private:
  bool too_lossy(const LoadStep& step) const {
    return step.loss_percent() > plan_.max_loss_percent;
  }
  bool too_slow(const LoadStep& step) const {
    return plan_.max_p99_ms > 0 && step.latency.percentile_ms(0.99) > plan_.max_p99_ms;
  }

  void hold(LoadStep& step) {
    const auto count = static_cast<size_t>(std::ceil(step.offered * plan_.seconds));
    const double most_lost = static_cast<double>(count) * plan_.max_loss_percent / 100;
    const Seconds planned(static_cast<double>(count) / step.offered);
    const Clock::time_point start = Clock::now();
    Seconds elapsed{};
    Seconds next_progress{};
    const auto done = [&](const Timed& timed) {
      record(timed, step);
      elapsed = Clock::now() - start;
      const bool going_on = static_cast<double>(step.lost) <= most_lost && timed.latency < most_lag;
      const Seconds span = going_on ? std::max(elapsed, planned) : elapsed;
      step.throughput = static_cast<double>(step.latency.count()) / span.count();
      if (elapsed >= next_progress) {
        next_progress = elapsed + Seconds(0.2);
        progress_.show(fmt::format("{}: {} of {}, {} lost", rate_text(step.offered),
                                   step.requests(), count, step.lost));
      }
      return going_on;
    };
    client_.load(
        count, step.offered, [&](size_t index) { return mix_.request(index); }, done);
    const bool kept_up = step.requests() == count && elapsed <= planned * 1.1 + grace;
    if (!kept_up && elapsed.count() > 0) {
      step.throughput = static_cast<double>(step.latency.count()) / elapsed.count();
    }
    step.sustained = kept_up && !too_lossy(step) && !too_slow(step);
    if (steps_.size() == 1) first_kept_up_ = kept_up;
  }

  void record(const Timed& timed, LoadStep& step) {
    if (!timed.reply || was_turned_away(*timed.reply)) {
      ++step.lost;
      return;
    }
    step.latency.add(std::chrono::duration_cast<std::chrono::microseconds>(timed.latency).count());
    if (auto fault = mix_.fault_in(timed.index, *timed.reply)) {
      ++step.wrong;
      if (faults_.size() < most_findings) faults_.push_back(std::move(*fault));
    }
  }

  static CaseResult outcome(const char* id, const char* statement, std::vector<Finding> findings) {
    return {.check = {.id = id, .level = Level::disruptive, .statement = statement},
            .verdict = findings.empty() ? Verdict::pass : Verdict::fail,
            .findings = std::move(findings)};
  }
  static CaseResult outcome(const char* id, const char* statement, bool holds, Finding finding) {
    return outcome(id, statement, holds ? std::vector<Finding>() : std::vector{std::move(finding)});
  }
  static CaseResult unless(bool untested, const char* reason, CaseResult result) {
    if (untested) return {.check = result.check, .verdict = Verdict::skipped, .reason = reason};
    return result;
  }

  CaseResult answers() const {
    return unless(steps_[0].latency.count() == 0, "no answer came",
                  outcome("stress.answers", "Answers under load are the answers at rest", faults_));
  }

  CaseResult latency(const LoadStep& step) const {
    const CaseResult result =
        outcome("stress.latency", "99% of the answers come within --max-p99", !too_slow(step),
                {.symptom = "too slow",
                 .object = "at " + rate_text(step.offered),
                 .expected = fmt::format("at most {:g} ms", plan_.max_p99_ms),
                 .actual = fmt::format("{:.2f} ms", step.latency.percentile_ms(0.99))});
    return unless(plan_.max_p99_ms == 0, "needs --max-p99",
                  unless(step.latency.count() == 0, "no answer came", result));
  }

  CaseResult loss(const LoadStep& step) const {
    return outcome("stress.loss", "The SA drops no more requests than --max-loss", !too_lossy(step),
                   {.symptom = "requests dropped",
                    .object = "at " + rate_text(step.offered),
                    .expected = fmt::format("at most {:g}%", plan_.max_loss_percent),
                    .actual = fmt::format("{:.3g}%: {} of {}", step.loss_percent(), step.lost,
                                          step.requests())});
  }

  double best_rate() const {
    double best = 0;
    for (const LoadStep& step : steps_) best = step.sustained ? step.offered : best;
    return best;
  }

  CaseResult rate() const {
    const bool enough = best_rate() >= plan_.min_rate;
    return unless(
        too_lossy(steps_[0]) && plan_.min_rate == 0, "the test stopped when requests were dropped",
        outcome("stress.rate", "The SA keeps up with the rate that was asked for",
                first_kept_up_ && enough,
                {.symptom = "rate not sustained",
                 .expected = rate_text(std::max(plan_.rate, plan_.min_rate)),
                 .actual = rate_text(first_kept_up_ ? best_rate() : steps_[0].throughput)}));
  }

  std::string knee() const {
    if (best_rate() == 0) return "No rate was sustained.";
    if (steps_.back().sustained) return "No knee up to " + rate_text(best_rate()) + '.';
    return fmt::format("The knee is between {:.6g} and {}.", best_rate(),
                       rate_text(steps_.back().offered));
  }

  Client& client_;
  const LoadMix& mix_;
  const LoadPlan& plan_;
  std::vector<LoadStep>& steps_;
  std::vector<Finding> faults_;
  bool first_kept_up_ = false;
  ProgressLine progress_;
};

}  // namespace

void run_load(Client& client, const LoadMix& mix, const LoadPlan& plan, LoadTest& load,
              Results& results) {
  Load test(client, mix, plan, load);
  try {
    test.run();
  } catch (const CouldNotTest& error) {
    results.incomplete = printable(error.what());
  }
  test.judge(results);
}

}  // namespace ibconform
