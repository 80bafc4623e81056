#include "harness/trials/engines.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "harness/base/text.h"
#include "harness/results/report.h"

namespace ibconform {
namespace {

using TrialOutcome = EngineTrial::Outcome;

// Figures are rounded as the table has them, so that a difference that does not show decides
// nothing. A loop that needs the traffic of switches is not worth any bandwidth.
auto merit_of(const EngineTrial& trial) {
  return std::tuple(trial.outcome, !trial.is_sound(), !trial.is_whole,
                    std::max(trial.deadlock, DeadlockRisk::of_switches),
                    -std::round(100 * trial.bandwidth), trial.deadlock,
                    std::round(10 * trial.overload), std::round(100 * trial.mean_hops),
                    trial.routes_moved, trial.changes.size());
}

std::string deadlock_text(DeadlockRisk risk) {
  constexpr std::array words = {"none", "switches only", "by multicast", "not known",
                                "credit loop"};
  return words.at(raw(risk));
}

std::string routed_text(const EngineTrial& trial) {
  if (trial.outcome == TrialOutcome::not_judged) return "not judged";
  if (trial.outcome == TrialOutcome::fell_back) return "fell back to " + trial.routed_by;
  if (trial.is_whole) return "yes";
  return trial.broken_routes > 0 ? count_of(trial.broken_routes, "route") + " missing"
                                 : "not to each switch";
}

// Empty for one that is sound.
std::string flaw_of(const EngineTrial& trial) {
  const std::string why = trial.reason.empty() ? "" : ": " + trial.reason;
  if (trial.outcome == TrialOutcome::not_judged) return "was not judged" + why;
  if (trial.outcome == TrialOutcome::fell_back) return routed_text(trial) + why;
  if (trial.deadlock == DeadlockRisk::loop) return "can deadlock";
  if (!trial.is_whole) return "leaves out some routes";
  return trial.is_sound() ? "" : "has cycles, and it is not known whether its lanes break them";
}

bool is_undecided(const EngineTrial& trial) {
  return trial.outcome == TrialOutcome::not_judged ||
         (trial.is_whole && trial.deadlock == DeadlockRisk::unknown);
}

}  // namespace

bool is_better(const EngineTrial& one, const EngineTrial& other) {
  return merit_of(one) < merit_of(other);
}

const EngineTrial* EngineRanking::best() const {
  return !engines.empty() && engines[0].is_sound() ? engines.data() : nullptr;
}

std::vector<EngineTrial> ranked(std::vector<EngineTrial> trials) {
  std::ranges::stable_sort(trials, is_better);
  std::vector<EngineTrial> kept;
  for (EngineTrial& trial : trials) {
    const auto earlier = std::ranges::find(kept, trial.name, &EngineTrial::name);
    if (earlier == kept.end()) {
      kept.push_back(std::move(trial));
    } else if (earlier->outcome == TrialOutcome::fell_back && is_undecided(trial)) {
      // With those other roots it might have routed.
      kept.erase(earlier);
      kept.push_back(std::move(trial));
    }
  }
  return kept;
}

CaseResult engines_case(const EngineRanking& ranking) {
  CaseResult result{.check = engines_check, .verdict = Verdict::pass};
  const bool has_best = ranking.best() != nullptr;
  const auto undecided = std::ranges::find_if(ranking.engines, is_undecided);
  if (!has_best && undecided != ranking.engines.end()) {
    result.verdict = Verdict::error;
    result.lack = Lack::certainty;
    result.reason = fmt::format("no engine was seen to be sound, and {} {}", undecided->name,
                                flaw_of(*undecided));
    return result;
  }
  for (const EngineTrial& trial : ranking.engines) {
    if (has_best && !is_undecided(trial)) continue;
    result.findings.push_back({.symptom = has_best ? "engine not judged" : "no sound engine",
                               .object = "The engine " + trial.name,
                               .expected = "whole routes with no credit loop",
                               .actual = "it " + flaw_of(trial),
                               .advisory = has_best});
  }
  return result;
}

std::vector<std::string> engine_columns() {
  return {"Engine", "Routed", "Deadlock", "Bandwidth", "Busiest link", "Hops", "Routes moved"};
}

std::vector<std::vector<std::string>> engine_rows(const EngineRanking& ranking) {
  std::vector<std::vector<std::string>> rows;
  for (const EngineTrial& trial : ranking.engines) {
    if (trial.outcome != TrialOutcome::routed) {
      rows.push_back({trial.name, routed_text(trial), "-", "-", "-", "-", "-"});
      continue;
    }
    rows.push_back(
        {trial.name, routed_text(trial), deadlock_text(trial.deadlock),
         fmt::format("{:.0f}%", std::round(100 * trial.bandwidth)),
         trial.busiest_link.empty() ? "-" : fmt::format("{:.1f} x least", trial.overload),
         fmt::format("{:.2f}, most {}", trial.mean_hops, trial.most_hops),
         moved_text({trial.routes, trial.routes_moved})});
  }
  return rows;
}

std::vector<std::string> engine_remarks(const EngineRanking& ranking) {
  std::vector<std::string> remarks;
  if (const EngineTrial* best = ranking.best(); best != nullptr && !best->busiest_link.empty())
    remarks.push_back(
        fmt::format("Under {}, the busiest link is {}.", best->name, best->busiest_link));
  for (const EngineTrial& trial : ranking.engines) {
    if (!trial.reason.empty()) remarks.push_back(trial.name + ' ' + flaw_of(trial));
  }
  return remarks;
}

std::string best_engine_sentence(const EngineRanking& ranking) {
  const EngineTrial& today = ranking.today;
  const std::string flaw = flaw_of(today);
  const std::string now =
      fmt::format("As it is set up, the twin is routed by {}, which gives {:.0f}% of line rate{}.",
                  today.name.empty() ? "an engine that the SM does not name" : today.name,
                  std::round(100 * today.bandwidth), flaw.empty() ? "" : " and " + flaw);
  const EngineTrial* best = ranking.best();
  if (best == nullptr) return now + " No engine that was tried was seen to route it soundly.";
  return fmt::format(
      "{} The best of {} is {}: it gives {:.0f}%, the hosts' routes cannot deadlock{}, and {}.",
      now, count_of(ranking.engines.size(), "engine"), best->name,
      std::round(100 * best->bandwidth),
      best->deadlock == DeadlockRisk::by_multicast ? " without multicast" : "",
      moved_clause({best->routes, best->routes_moved}));
}

std::string how_to_adopt(const EngineRanking& ranking) {
  std::vector<std::string> lines;
  for (const std::string& change : ranking.best()->changes) lines.push_back('`' + change + '`');
  return fmt::format("{} ran with {}.{}", ranking.best()->name, series_of(lines),
                     ranking.keys.empty() ? ""
                                          : " Its files lack your " + series_of(ranking.keys) +
                                                ", so put those back.");
}

std::vector<std::string> shown_lines(std::string_view file) {
  constexpr size_t most_lines = 400;
  std::vector<std::string> lines;
  while (!file.empty() && lines.size() < most_lines) lines.push_back(printable(take_line(file)));
  if (!file.empty()) lines.emplace_back("... and more, which the JSON report has");
  return lines;
}

}  // namespace ibconform
