#include "reports/metrics/metrics.h"

#include <algorithm>
#include <ctime>

#include "harness/base/version.h"
#include "harness/load/load.h"
#include "harness/results/conclusion.h"
#include "harness/routing/route_report.h"
#include "harness/watch/timeline.h"
#include "reports/metrics/exposition.h"

namespace ibconform {
namespace {

Exposition exposition_for(const std::string& command, const std::string& name) {
  Exposition metrics({{"command", command}, {"report", name}});
  metrics.add("build_info", "The version that wrote this.", 1, {{"version", version()}});
  metrics.add("report_timestamp_seconds", "When this was written.",
              static_cast<double>(std::time(nullptr)));
  return metrics;
}

void add_verdict_metrics(Exposition& metrics, const Report& report) {
  const Results& results = report.results;
  metrics.add("exit_status", "0 clean, 1 findings, 3 could not test.",
              raw(conclude(report).status));
  metrics.add("duration_seconds", "How long the command took.", results.facts.seconds);
  metrics.add("sa_requests", "Requests that the command sent.", results.facts.requests);
  for (const Verdict verdict : all_verdicts) {
    metrics.add("cases", "Cases by verdict.", count_with(results.cases, verdict),
                {{"verdict", to_text(verdict)}});
  }
  // A step outside the checks can be among the cases twice, and a series cannot be.
  std::map<std::string, std::pair<size_t, size_t>> by_id;
  for (const CaseResult& result : results.cases) {
    if (result.verdict == Verdict::skipped) continue;
    auto& [failing, warning] = by_id[result.check.id];
    failing += fails_the_run(report, result) ? 1 : 0;
    warning += result.verdict == Verdict::warning ? 1 : 0;
  }
  for (const auto& [id, counts] : by_id) {
    metrics.add("check_failures", "Cases of a check that make the exit status 1.", counts.first,
                {{"check", id}});
    metrics.add("check_warnings", "Cases of a check that are warnings.", counts.second,
                {{"check", id}});
  }
}

void add_change_metrics(Exposition& metrics, const Diff& diff) {
  for (const ChangeClass category : all_change_classes()) {
    if (diff.not_compared.contains(category)) continue;
    for (const Standing standing : {Standing::finding, Standing::minor, Standing::accepted}) {
      const auto count = std::ranges::count_if(diff.changes, [&](const Change& change) {
        return class_of(change.kind) == category && change.standing == standing;
      });
      metrics.add("changes", "Changes since the record, in the classes that were compared.",
                  static_cast<double>(count),
                  {{"class", to_text(category)}, {"standing", to_text(standing)}});
    }
  }
}

void add_route_metrics(Exposition& metrics, const RouteReport& routes) {
  const routing::Figures& figures = routes.figures;
  metrics.add("routes_hosts", "Hosts whose routes were followed.", figures.hosts);
  metrics.add("routes_links", "Links between switches, in each direction.", figures.links);
  metrics.add("routes_links_in_use", "Those that carry a route between hosts.",
              figures.links_in_use);
  metrics.add("routes_mean_hops", "Cables on the mean route.", figures.mean_hops);
  metrics.add("routes_most_hops", "Cables on the longest route.", figures.most_hops);
  metrics.add("routes_overload_ratio", "The busiest link's load over the least that it could be.",
              figures.overload());
  metrics.add("routes_bandwidth_ratio",
              "The part of their line rate that random pairs of hosts get.",
              figures.random_bandwidth);
  metrics.add("routes_credit_loop", "1 if a credit loop was found.", routes.loop().empty() ? 0 : 1);
}

void add_load_metrics(Exposition& metrics, const LoadTest& load) {
  double sustained = 0;
  for (const LoadStep& step : load.steps) {
    if (step.sustained) sustained = std::max(sustained, step.offered);
  }
  metrics.add("stress_sustained_requests_per_second", "The highest rate that was sustained.",
              sustained);
  const LoadStep& last = load.steps.back();
  metrics.add("stress_offered_requests_per_second", "The last rate that was tried.", last.offered);
  metrics.add("stress_answers_per_second", "Throughput at the last rate.", last.throughput);
  metrics.add("stress_loss_ratio", "The part of the requests lost at the last rate.",
              last.loss_percent() / 100);
  if (last.latency.count() == 0) return;
  for (const int percentile : {50, 90, 99, 100}) {
    metrics.add("stress_latency_seconds", "Latency at the last rate.",
                last.latency.percentile_ms(percentile / 100.0) / 1000,
                {{"percentile", std::to_string(percentile)}});
  }
}

void add_watch_metrics(Exposition& metrics, const Timeline& timeline) {
  double total = 0;
  double longest = 0;
  double open = 0;
  for (const Outage& outage : timeline.outages) {
    total += outage.seconds;
    longest = std::max(longest, outage.seconds);
    open = outage.ended ? 0 : outage.seconds;
  }
  metrics.add("watch_running", "1 until the watch ends.", timeline.finished ? 0 : 1);
  metrics.add("watch_ready", "1 once the first reading is done.", timeline.ready ? 1 : 0);
  metrics.add("watch_sa_up", "1 if the SA answers.", timeline.sa_answers ? 1 : 0);
  metrics.add("watch_outages_total", "Outages of the SA.", timeline.outages.size());
  metrics.add("watch_outage_seconds_total", "Time in outages.", total);
  metrics.add("watch_longest_outage_seconds", "The longest outage.", longest);
  metrics.add("watch_open_outage_seconds", "How long the SA has now been silent.", open);
  metrics.add("watch_master_changes_total", "Times that another SM became master.",
              std::max<size_t>(timeline.reigns.size(), 1) - 1);
  if (!timeline.reigns.empty()) metrics.add("watch_standbys", "Standby SMs.", timeline.standbys);
  for (const Watched kind : all_watched) {
    const std::vector<Headcount>& counts = timeline.headcounts.at(raw(kind));
    if (counts.empty()) continue;
    const Exposition::Labels labels{{"kind", to_text(kind)}};
    metrics.add("watch_present", "What the SA listed at the last reading.", counts.back().count,
                labels);
    metrics.add("watch_lost", "What has not come back.", timeline.losses_of(kind), labels);
  }
}

}  // namespace

std::string metrics_report(const Report& report, const std::string& name, const Diff* diff) {
  Exposition metrics = exposition_for(report.command, name);
  add_verdict_metrics(metrics, report);
  if (diff != nullptr) add_change_metrics(metrics, *diff);
  if (report.routes) add_route_metrics(metrics, *report.routes);
  if (report.load && !report.load->steps.empty()) add_load_metrics(metrics, *report.load);
  if (report.timeline) add_watch_metrics(metrics, *report.timeline);
  return metrics.text();
}

std::string metrics_so_far(const Timeline& timeline, const std::string& name) {
  Exposition metrics = exposition_for("watch", name);
  add_watch_metrics(metrics, timeline);
  return metrics.text();
}

}  // namespace ibconform
