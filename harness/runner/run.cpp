// GoogleTest goes through the cases in rounds. The first runs most of them, the second those that
// run last, and later ones only what Confirmation wants to see again.
#include "harness/runner/run.h"

#include <fmt/core.h>
#include <unistd.h>

#include <map>

#include "harness/base/interrupt.h"
#include "harness/base/text.h"
#include "harness/base/version.h"
#include "harness/runner/attempt.h"
#include "harness/runner/catalogue.h"
#include "harness/runner/check.h"
#include "harness/runner/epilogue.h"
#include "harness/runner/weather_watch.h"

namespace ibconform {
namespace {

constexpr int rounds = Confirmation::most_attempts + 1;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

class Runner : public ::testing::EmptyTestEventListener {
 public:
  Runner(Fabric& fabric, const RunOptions& options) : context_{fabric, options} {
    for (const CatalogueEntry& entry : catalogue_entries()) {
      for (CaseResult& blank : cases_of(entry)) {
        if (!options.filters.empty() && !is_named_by(blank, options.filters)) continue;
        if (!index_.emplace(blank.name(), cases_.size()).second)
          throw std::logic_error("two cases are named " + blank.name());
        cases_.push_back({&entry, std::move(blank), {motion_, options.deviations}});
      }
    }
  }

  void OnTestIterationStart(const ::testing::UnitTest& /*tests*/, int round) override {
    round_ = round;
    halted_ = failed_fast();
    if (round == 0) guarded([this] { begin(); });
  }

  void OnTestEnd(const ::testing::TestInfo& /*test*/) override {
    if (!outcome_) return;
    auto [running, result] = *std::exchange(outcome_, std::nullopt);
    if (!running->confirmation.attempted() && options().progress)
      options().progress(result, ++done_, cases_.size());
    halted_ = options().fail_fast && counts_as_failure(result.verdict, options().strict);
    const bool reads = result.check.level == Level::read;
    running->confirmation.observe(std::move(result));
    if (!reads || !running->confirmation.awaits_weather()) return;
    guarded([this] {
      if (watch_->worth_a_look()) confirm();
    });
  }

  void OnTestIterationEnd(const ::testing::UnitTest& /*tests*/, int round) override {
    const auto is_open = [](const Case& each) { return !each.confirmation.settled(); };
    if ((round == 0 && !halted_) || failed_fast() || std::ranges::none_of(cases_, is_open)) return;
    guarded([this] {
      watch_->pause_if_active();
      confirm();
    });
  }

  void run(const Check& check, const std::string& variant, const std::function<void()>& body) {
    const auto found = index_.find(variant.empty() ? check.id : check.id + '/' + variant);
    if (found == index_.end() || halted_) return;
    Case& next = cases_[found->second];
    if (next.confirmation.settled() || next.confirmation.awaits_weather() ||
        (next.entry->runs_last && round_ == 0))
      return;
    guarded([&] { outcome_.emplace(&next, attempt_case(next, body)); });
  }

  void conclude(Results& results) {
    guarded([this] { watch_->take_last_look(); });
    results.incomplete = incomplete_;
    std::vector<Forgiven> forgiven;
    for (const Case& each : cases_) {
      for (Finding& finding : each.confirmation.forgiven()) {
        forgiven.push_back({each.blank.name(), std::move(finding)});
      }
      CaseResult& result = results.cases.emplace_back(
          each.confirmation.attempted() ? each.confirmation.conclusion() : each.blank);
      if (each.confirmation.attempted()) continue;
      result.verdict = Verdict::skipped;
      result.reason =
          incomplete_.empty() ? "--fail-fast ended the run before it" : "the run ended before it";
    }
    add_changes(context_.fabric, motion_, watch_ && watch_->sm_swept_in_the_run(), forgiven,
                results);
  }

 private:
  struct Case {
    const CatalogueEntry* entry;
    CaseResult blank;
    Confirmation confirmation;
  };
  struct Prepared {
    std::exception_ptr thrown;
    std::vector<Finding> findings;
  };

  const RunOptions& options() const { return context_.options; }
  Client& client() const { return context_.fabric.client(); }

  void guarded(const std::function<void()>& step) {
    try {
      if (incomplete_.empty() && interrupted()) throw Interrupted();
      if (incomplete_.empty()) step();
    } catch (const std::exception& error) {
      incomplete_ = printable(error.what());
    }
  }

  bool failed_fast() const {
    return options().fail_fast && std::ranges::any_of(cases_, [this](const Case& each) {
             return each.confirmation.settled() &&
                    counts_as_failure(each.confirmation.latest().verdict, options().strict);
           });
  }

  void begin() {
    watch_.emplace(context_.fabric, motion_);
    prepare_all();
  }

  void prepare_all() {
    prepared_.clear();
    outages_when_prepared_ = client().traffic().outages;
    for (const Case& each : cases_) {
      if (each.entry->prepare && each.blank.check.level <= client().level() &&
          !prepared_.contains(each.entry))
        prepare_for(*each.entry);
    }
  }

  void prepare_for(const CatalogueEntry& entry) {
    Prepared& prepared = prepared_[&entry];
    prepared.thrown = prepare(context_, entry.prepare);
    prepared.findings = std::move(context_.findings);
  }

  CaseResult attempt_case(const Case& next, const std::function<void()>& body) {
    CaseResult result = next.blank;
    if (result.check.level > client().level()) {
      result.verdict = Verdict::skipped;
      result.reason = "needs " + flag_for(result.check.level);
      return result;
    }
    // An SA that was away has forgotten what was prepared.
    if (client().traffic().outages != outages_when_prepared_) prepare_all();
    const Clock::time_point start = Clock::now();
    const size_t requests_before = client().traffic().requests;
    if (next.entry->prepare && next.confirmation.attempted()) prepare_for(*next.entry);
    const auto whole_body = [&] {
      if (const auto first_half = prepared_.find(next.entry); first_half != prepared_.end()) {
        std::ranges::for_each(first_half->second.findings, report);
        if (first_half->second.thrown) std::rethrow_exception(first_half->second.thrown);
      }
      body();
    };
    attempt(context_, whole_body, result);
    result.seconds = seconds_since(start);
    result.requests = client().traffic().requests - requests_before;
    return result;
  }

  void confirm() {
    Verdict worst = Verdict::pass;
    for (const Case& each : cases_) {
      if (each.confirmation.awaits_weather())
        worst = std::max(worst, each.confirmation.latest().verdict);
    }
    if (worst == Verdict::pass) return;
    context_.sample.reset();
    // A warning alone is not worth fetching every table of a quiet fabric again.
    const Weather weather = watch_->look(worst == Verdict::warning);
    for (Case& each : cases_) each.confirmation.weigh(weather);
  }

  CaseContext context_;
  Motion motion_;
  std::vector<Case> cases_;
  std::map<std::string, size_t> index_;
  std::map<const CatalogueEntry*, Prepared> prepared_;
  std::optional<WeatherWatch> watch_;
  std::optional<std::pair<Case*, CaseResult>> outcome_;
  std::string incomplete_;
  int round_ = 0;
  size_t done_ = 0;
  size_t outages_when_prepared_ = 0;
  bool halted_ = false;
};

Runner* active_runner = nullptr;

// GoogleTest also reads its flags from the environment, where a CI job may have left some.
void start_google_test() {
  for (const char* name : {"GTEST_TOTAL_SHARDS", "GTEST_SHARD_INDEX", "GTEST_SHARD_STATUS_FILE",
                           "TEST_PREMATURE_EXIT_FILE"})
    unsetenv(name);
  GTEST_FLAG_SET(output, "");
  GTEST_FLAG_SET(filter, "*");
  GTEST_FLAG_SET(shuffle, false);
  GTEST_FLAG_SET(stream_result_to, "");
  GTEST_FLAG_SET(repeat, rounds);
  ::testing::InitGoogleTest();
  auto& listeners = ::testing::UnitTest::GetInstance()->listeners();
  delete listeners.Release(listeners.default_result_printer());
}

}  // namespace

void run_case(const Check& check, const std::string& variant, const std::function<void()>& body) {
  active_runner->run(check, variant, body);
}

RunFacts facts_of_this_host() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return {.version = version(), .started = utc_timestamp(), .host = printable(host.data())};
}

Results run_checks(Fabric& fabric, const RunOptions& options) {
  const Clock::time_point start = Clock::now();
  Client& client = fabric.client();
  Results results{facts_of_this_host()};
  if (client.level() != Level::read) recover_leftovers(client, results);

  Runner runner(fabric, options);
  active_runner = &runner;
  start_google_test();
  auto& listeners = ::testing::UnitTest::GetInstance()->listeners();
  listeners.Append(&runner);
  if (RUN_ALL_TESTS() != 0)
    add_error(results, "run.framework", "The checks run",
              "GoogleTest reported a failure outside every check");
  listeners.Release(&runner);

  runner.conclude(results);
  if (const size_t count = fabric.virtual_ports_seen()) {
    results.notes.push_back("The checks left out the records of " +
                            count_of(count, "virtual port") + ".");
  }
  finish_run(client, options, results);
  results.facts.seconds = seconds_since(start);
  return results;
}

}  // namespace ibconform
