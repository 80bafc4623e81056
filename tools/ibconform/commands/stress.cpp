#include <fmt/format.h>

#include <cmath>

#include "harness/base/text.h"
#include "harness/load/plan.h"
#include "harness/runner/epilogue.h"
#include "tools/ibconform/cli/host_flags.h"

namespace ibconform {
namespace {

// The SM holds its lock while it builds a reply, and it keeps each in memory until it is sent.
constexpr double most_bytes_a_second = 200e6;

struct Stress {
  ConnectionFlags connection;
  ReportFlags reports;
  HostFlags hosts;
  bool disruptive = false;
  std::vector<std::string> mixes;
  bool ramp = false;
  double max_rate = 256'000;
  LoadPlan limits{.seconds = 5};

  void declare(Flags& flags) {
    flags.add("--disruptive", disruptive, "Required: the load can delay a fabric's own requests");
    flags.add("--mix", mixes, "What to send (default job-start); may be repeated")
        .one_of(mix_names());
    flags.add("--seconds", limits.seconds, "How long to hold each rate (default 5)")
        .between(0.1, 3600);
    flags.add("--ramp", ramp, "Start at --rate and double it until the SA falls behind");
    flags.add("--max-rate", max_rate, "Where --ramp stops at the latest (default 256000)")
        .between(1, 1e8);
    flags.add("--min-rate", limits.min_rate, "Fail if this rate is not sustained").between(0, 1e8);
    flags.add("--max-loss", limits.max_loss_percent, "Stop, and fail, above this loss (default 0)")
        .value_name("PERCENT")
        .between(0, 50);
    flags
        .add("--max-p99", limits.max_p99_ms, "Fail if the 99th percentile of latency is above this")
        .value_name("MS")
        .between(0.001, 1e6);
    reports.declare(flags);
    hosts.declare(flags);
    connection.declare(flags);
  }

  void validate() const {
    if (!disruptive) {
      throw UsageError(
          "stress loads the SA, which can delay a fabric's own requests; add --disruptive");
    }
    for (const double value : {connection.fixed_rate(), max_rate, limits.seconds, limits.min_rate,
                               limits.max_loss_percent, limits.max_p99_ms}) {
      if (std::isnan(value)) throw UsageError("nan is not a number");
    }
    if (ramp && max_rate < connection.fixed_rate()) throw UsageError("--max-rate is below --rate");
    if (limits.min_rate > (ramp ? max_rate : connection.fixed_rate())) {
      throw UsageError("--min-rate is above every rate that would be tried");
    }
  }

  LoadPlan plan_for(const LoadMix& mix, Results& results) const {
    const double count = hosts.count();
    const double ceiling = std::floor(most_bytes_a_second / mix.mean_reply_bytes());
    LoadPlan plan = limits;
    plan.rate = connection.fixed_rate();
    plan.min_rate /= count;
    if (std::max(plan.rate, plan.min_rate) > ceiling / count) {
      throw UsageError(
          fmt::format("the replies would pass the limit of {:g} MB a second; with this "
                      "mix on this fabric the most is --rate {}",
                      most_bytes_a_second / 1e6, ceiling));
    }
    plan.top_rate = ramp ? std::min(max_rate, ceiling) / count : plan.rate;
    if (ramp && ceiling < max_rate) {
      results.notes.push_back(
          fmt::format("The size of the replies caps the ramp at {} requests a second.", ceiling));
    }
    return plan;
  }

  void measure(Client& client, Report& report) const {
    const Clock::time_point start = Clock::now();
    Results& results = report.results;
    results.facts = facts_of_this_host();
    const auto load = std::make_shared<LoadTest>(LoadTest{fmt::to_string(fmt::join(mixes, "+"))});
    try {
      // About a second's worth, since each is asked once at rest first.
      const LoadMix mix(client, mixes,
                        std::clamp<size_t>(std::lround(connection.fixed_rate()), 8, 1024));
      run_load(client, mix, plan_for(mix, results), *load, results);
    } catch (const CouldNotTest& error) {
      results.incomplete = printable(error.what());
    }
    if (!load->steps.empty()) report.load = load;
    add_session_facts(results.facts, client);
    results.facts.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  }

  ExitStatus operator()() {
    validate();
    if (mixes.empty()) mixes = {"job-start"};
    hosts.apply(connection, reports);
    Report report =
        hosts.visit(connection, {}, reports, Level::disruptive,
                    [this](Session& session, Report& own) { measure(session.client, own); });
    report.command = "stress";
    return reports.publish(report);
  }
};

const CommandRegistration stress_command(
    {"stress", "Measure the SA's throughput, loss and latency under load",
     "  ibconform stress --disruptive --rate 2000 --max-p99 50\n"
     "  ibconform stress --disruptive --mix job-start --ramp --html load.html",
     action_of<Stress>, Job::strain});

}  // namespace
}  // namespace ibconform
