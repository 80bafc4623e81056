#include "harness/watch/watch.h"

#include <cmath>
#include <csignal>

#include "harness/base/interrupt.h"
#include "harness/runner/run.h"
#include "harness/transport/port_choice.h"
#include "reports/console/timeline_text.h"
#include "tools/ibconform/cli/connection.h"
#include "tools/ibconform/cli/report_flags.h"

namespace ibconform {
namespace {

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
  }

  WatchPlan plan() const {
    if (std::isnan(seconds) || std::isnan(max_outage)) throw UsageError("nan is not a number");
    WatchPlan plan{.names = read_name_map(connection.name_map),
                   .state_of = [](const LocalPort& port) {
                     const auto now = read_port(port.device, port.number);
                     return now ? now->state : PortState::down;
                   }};
    if (seconds != not_given) plan.seconds = seconds;
    if (max_outage != not_given) plan.max_outage = max_outage;
    if (!reports.quiet) {
      plan.on_event = [this](const Timeline& timeline, const TimelineEvent& event) {
        reports.print(event_line(timeline, event));
      };
    }
    if (!reports.prometheus.empty()) {
      plan.on_progress = [this](const Timeline& timeline) { reports.refresh_metrics(timeline); };
    }
    return plan;
  }

  ExitStatus operator()() const {
    const WatchPlan chosen = plan();
    const RunFacts here = facts_of_this_host();
    // Under nohup it outlives the terminal.
    const bool ignores_hangups = std::signal(SIGHUP, SIG_IGN) == SIG_IGN;
    catch_interrupts();
    if (ignores_hangups) std::signal(SIGHUP, SIG_IGN);
    Report report{.command = "watch"};
    try {
      auto [port, options] = connection.open_lasting_port();
      report = watch_fabric(std::move(port), options, chosen);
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

Action declare_watch(Flags& flags) {
  const auto command = std::make_shared<WatchCommand>();
  command->declare(flags);
  return [command] { return (*command)(); };
}

const CommandRegistration watch_command(
    {"watch", "Follow the SM through an upgrade or a failover, and say what that cost. Read-only",
     "  ibconform watch --smkey-file key\n"
     "  ibconform watch --smkey-file key --for 600 --max-outage 30 --html timeline.html",
     declare_watch});

}  // namespace
}  // namespace ibconform
