#include "harness/watch/watch.h"

#include <cmath>
#include <csignal>
#include <future>
#include <utility>

#include "harness/base/interrupt.h"
#include "harness/runner/run.h"
#include "harness/transport/port_choice.h"
#include "harness/transport/settings_files.h"
#include "reports/console/timeline_text.h"
#include "tools/ibconform/cli/connection.h"
#include "tools/ibconform/cli/report_flags.h"

namespace ibconform {
namespace {

// Gives the key once after each change to its file.
std::function<std::optional<uint64_t>()> key_after_a_change(const std::string& path) {
  return [path, known = version_of_file(path)]() mutable -> std::optional<uint64_t> {
    const auto version = version_of_file(path);
    if (!version || std::exchange(known, version) == version) return std::nullopt;
    try {
      return parse_key_file(read_text_file(path, mebibyte));
    } catch (const UsageError&) {
      return std::nullopt;  // It may be half written.
    }
  };
}

struct WatchCommand {
  static constexpr double not_given = -1;
  static constexpr double a_year = 366 * 86'400;

  double seconds = not_given;
  double max_outage = not_given;
  bool strict = false;
  ReportFlags reports;
  ConnectionFlags connection;

  void declare(Flags& flags) {
    flags.add("--for", seconds, "Stop after this long (default: at Ctrl-C or SIGTERM)")
        .value_name("SECONDS")
        .between(0, a_year);
    flags.add("--max-outage", max_outage, "Fail if the SA is silent for longer than this at a time")
        .value_name("SECONDS")
        .between(0, a_year);
    flags.add("--strict", strict, "Count warnings as failures");
    reports.declare(flags);
    connection.declare(flags);
    connection.declare_no_routes(flags);
  }

  // In the background, since a slow disk must not blind the watch.
  std::function<void(const Timeline&)> metrics_writer() const {
    return [this, writing = std::shared_future<void>()](const Timeline& timeline) mutable {
      if (writing.valid() && writing.wait_for(Milliseconds(0)) != std::future_status::ready) return;
      writing =
          std::async(std::launch::async, [this, timeline] { reports.refresh_metrics(timeline); });
    };
  }

  WatchPlan plan() const {
    if (std::isnan(seconds) || std::isnan(max_outage)) throw UsageError("nan is not a number");
    WatchPlan plan{.names = read_name_map(connection.name_map),
                   .state_of =
                       [](const LocalPort& port) {
                         const auto now = read_port(port.device, port.number);
                         return now ? now->state : PortState::down;
                       },
                   .mended_key = key_after_a_change(connection.key_file)};
    if (seconds != not_given) plan.seconds = seconds;
    if (max_outage != not_given) plan.max_outage = max_outage;
    if (!reports.quiet) {
      plan.on_event = [this](const Timeline& timeline, const TimelineEvent& event) {
        reports.print(event_line(timeline, event));
      };
    }
    if (!reports.prometheus.empty()) plan.on_progress = metrics_writer();
    return plan;
  }

  // The end of the plan waits for the last write of the metrics.
  Report watch() const {
    const WatchPlan chosen = plan();
    auto [port, options] = connection.open_lasting_port();
    const KeyRefusals refusals = connection.key_refusals(port->local());
    refusals.require_a_try_left();
    try {
      Report report = watch_fabric(std::move(port), options, chosen);
      if (report.results.facts.trusted) refusals.forget();
      return report;
    } catch (const KeyProblem&) {
      refusals.note_refusal();
      throw;
    }
  }

  ExitStatus operator()() const {
    const RunFacts here = facts_of_this_host();
    // Under nohup it outlives the terminal.
    const bool ignores_hangups = std::signal(SIGHUP, SIG_IGN) == SIG_IGN;
    catch_interrupts();
    if (ignores_hangups) std::signal(SIGHUP, SIG_IGN);
    Report report{.command = "watch"};
    try {
      report = watch();
    } catch (const CouldNotTest& error) {
      report.results = unreachable(error.what());
      report.timeline = std::make_shared<Timeline>(Timeline{.finished = true});
    }
    RunFacts& facts = report.results.facts;
    facts.version = here.version;
    facts.started = here.started;
    facts.host = here.host;
    facts.strict = strict;
    return reports.publish(report);
  }
};

const CommandRegistration watch_command(
    {"watch", "Follow the SM through an upgrade or a failover, and say what that cost. Read-only",
     "  ibconform watch --smkey-file key\n"
     "  ibconform watch --smkey-file key --for 600 --max-outage 30 --html timeline.html",
     action_of<WatchCommand>});

}  // namespace
}  // namespace ibconform
