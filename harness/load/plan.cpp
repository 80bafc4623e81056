#include "harness/load/plan.h"

#include <fmt/core.h>

#include <cmath>

#include "harness/base/interrupt.h"
#include "harness/base/terminal.h"
#include "harness/base/text.h"
#include "harness/load/lag.h"
#include "harness/results/catalogue.h"

namespace ibconform {
namespace {

using Seconds = std::chrono::duration<double>;

const DeclaredCheck answers_check({.id = "stress.answers",
                                   .level = Level::disruptive,
                                   .scope = Scope::traffic,
                                   .statement = "Answers under load are the answers at rest"});
const DeclaredCheck latency_check({.id = "stress.latency",
                                   .level = Level::disruptive,
                                   .scope = Scope::traffic,
                                   .statement = "99% of the answers come within --max-p99"});
const DeclaredCheck loss_check({.id = "stress.loss",
                                .level = Level::disruptive,
                                .scope = Scope::traffic,
                                .statement = "The SA drops no more requests than --max-loss"});
const DeclaredCheck rate_check({.id = "stress.rate",
                                .level = Level::disruptive,
                                .scope = Scope::traffic,
                                .statement = "The SA keeps up with the rate that was asked for"});

constexpr size_t most_findings = 100;
// A step has kept up if it ends within a tenth of its time, and this, of when it should.
constexpr Seconds grace{0.25};
// Likewise, a rate has reached the SA if the last request has left by then.
constexpr Seconds sending_grace{0.05};
// An SA, or a client, that is this far behind will not catch up.
constexpr Seconds most_lag{5};

bool was_turned_away(const AnyReply& reply) {
  return is_busy(reply.status) || reply.status == Status::no_resources;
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
      if (!step.sustained || step.wrong > 0 || rate >= plan_.top_rate) break;
    }
    fabric_changed_ = !faults_.empty() && !wrong_on_any_fabric_ && mix_.is_outdated(client_);
  }

  void judge(Results& results) const {
    if (steps_.empty() || steps_[0].requests() == 0) return;
    const bool finished = results.incomplete.empty();
    // A ramp is meant to end in overload, so only its first step is held to the limits.
    const LoadStep& first = steps_[0];
    results.cases.push_back(answers());
    results.cases.push_back(if_offered(latency(first)));
    results.cases.push_back(if_offered(loss(first)));
    if (finished) results.cases.push_back(rate());
    if (finished && plan_.top_rate > plan_.rate) results.notes.push_back(knee());
    if (finished && !host_limit_.empty()) results.notes.push_back(host_limit_advice());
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
    Clock::time_point start;
    LoadLag lag(step.offered);
    size_t sent = 0;
    Seconds last_sent{};
    // The wait for a lost answer is no part of a step's length.
    Seconds last_answer{};
    Seconds next_progress{};
    bool going_on = true;
    const auto request = [&](size_t index) {
      // Only now, since the client may have had to fetch a table first.
      if (index == 0) start = client_.world().now();
      last_sent = client_.world().now() - start;
      lag.note_sent(last_sent);
      ++sent;
      return mix_.request(index);
    };
    const auto done = [&](const Timed& timed) {
      const Seconds now = client_.world().now() - start;
      const bool answered = timed.reply && !was_turned_away(*timed.reply);
      const Seconds latency =
          timed.latency +
          lag.note_ended(timed.index, now,
                         answered ? std::optional<Seconds>(timed.latency) : std::nullopt);
      if (answered) {
        record_answer(timed, latency, step);
        last_answer = now;
      } else {
        ++step.lost;
      }
      going_on = going_on && static_cast<double>(step.lost) <= most_lost &&
                 lag.total() < most_lag && (!answered || latency < most_lag);
      const Seconds span = std::max(last_answer, sent == count ? planned : last_sent);
      if (span.count() > 0)
        step.throughput = static_cast<double>(step.latency.count()) / span.count();
      if (now >= next_progress) {
        next_progress = now + Seconds(0.2);
        progress_.show(fmt::format("{}: {} of {}, {} lost", rate_text(step.offered),
                                   step.requests(), count, step.lost));
      }
      return going_on;
    };
    client_.load(count, step.offered, request, done);

    const bool sent_late = lag.total() > std::min(planned * 0.1 + sending_grace, most_lag);
    const bool held_by_host = sent_late && !lag.is_the_sas();
    const bool kept_up =
        step.requests() == count && !held_by_host && last_answer <= planned * 1.1 + grace;
    step.sustained = kept_up && !too_lossy(step) && !too_slow(step);
    if (steps_.size() == 1) first_kept_up_ = kept_up;
    // What the SA cannot do at a lower rate, it cannot do at the one asked for.
    if (held_by_host && !too_lossy(step) && !too_slow(step)) {
      host_limit_ =
          fmt::format("this host was the limit: it sent {:.0f} of the {} asked for",
                      static_cast<double>(sent) / last_sent.count(), rate_text(step.offered));
    }
    if (steps_.size() == 1) first_was_offered_ = !held_by_host;
  }

  void record_answer(const Timed& timed, Seconds latency, LoadStep& step) {
    step.latency.add(std::chrono::duration_cast<std::chrono::microseconds>(latency).count());
    if (auto fault = mix_.fault_in(timed.index, *timed.reply)) {
      ++step.wrong;
      wrong_on_any_fabric_ |= LoadMix::is_wrong_on_any_fabric(*timed.reply);
      if (faults_.size() < most_findings) faults_.push_back(std::move(*fault));
    }
  }

  static CaseResult outcome(const Check& check, std::vector<Finding> findings) {
    return {.check = check,
            .verdict = findings.empty() ? Verdict::pass : Verdict::fail,
            .findings = std::move(findings)};
  }
  static CaseResult outcome(const Check& check, bool holds, Finding finding) {
    return outcome(check, holds ? std::vector<Finding>() : std::vector{std::move(finding)});
  }
  static CaseResult unless(bool untested, const char* reason, CaseResult result) {
    if (untested) return {.check = result.check, .verdict = Verdict::skipped, .reason = reason};
    return result;
  }

  CaseResult if_offered(const CaseResult& result) const {
    return unless(!first_was_offered_ && result.verdict == Verdict::pass,
                  "this host could not send at the rate", result);
  }

  CaseResult answers() const {
    CaseResult result = outcome(answers_check, faults_);
    if (fabric_changed_) {
      result.verdict = Verdict::error;
      result.reason =
          "the fabric changed during the test, which may explain why answers differ; run again "
          "when it is quiet";
    }
    return unless(steps_[0].latency.count() == 0, "no answer came", result);
  }

  CaseResult latency(const LoadStep& step) const {
    const CaseResult result =
        outcome(latency_check, !too_slow(step),
                {.symptom = "too slow",
                 .object = "at " + rate_text(step.offered),
                 .expected = fmt::format("at most {:g} ms", plan_.max_p99_ms),
                 .actual = fmt::format("{:.2f} ms", step.latency.percentile_ms(0.99))});
    return unless(plan_.max_p99_ms == 0, "needs --max-p99",
                  unless(step.latency.count() == 0, "no answer came", result));
  }

  CaseResult loss(const LoadStep& step) const {
    return outcome(loss_check, !too_lossy(step),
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
    CaseResult result = unless(
        too_lossy(steps_[0]) && plan_.min_rate == 0, "the test stopped when requests were dropped",
        outcome(rate_check, first_kept_up_ && enough,
                {.symptom = "rate not sustained",
                 .expected = rate_text(std::max(plan_.rate, plan_.min_rate)),
                 .actual = rate_text(first_kept_up_ ? best_rate() : steps_[0].throughput)}));
    // A step that this host held up says nothing about the SA.
    const bool undecided = !first_was_offered_ || (first_kept_up_ && !host_limit_.empty());
    if (result.verdict != Verdict::fail || !undecided) return result;
    return {.check = result.check,
            .verdict = Verdict::error,
            .reason = host_limit_.empty() ? "this host was the limit" : host_limit_};
  }

  static std::string host_limit_advice() {
    return fmt::format(
        "One host awaits at most {} answers, slow and lost ones included, and its CPU is a limit "
        "too. Share the rate among more hosts, or shorten -t.",
        most_requests_in_flight);
  }

  std::string knee() const {
    if (!host_limit_.empty()) return "No knee was found, as " + host_limit_ + '.';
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
  bool wrong_on_any_fabric_ = false;
  bool fabric_changed_ = false;
  bool first_kept_up_ = false;
  bool first_was_offered_ = true;
  std::string host_limit_;  // Why the last step says nothing about the SA; empty if it does.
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
