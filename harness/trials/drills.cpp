#include "harness/trials/drills.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/results/report.h"

namespace ibconform {
namespace {

double share_moved(const StepAccount& step) {
  return static_cast<double>(step.routes_moved) /
         static_cast<double>(std::max<size_t>(step.routes, 1));
}

void add_names(const std::vector<std::string>& more, std::vector<std::string>& names) {
  std::vector<std::string> all;
  std::ranges::set_union(names, more, std::back_inserter(all));
  names = std::move(all);
}

// With the hosts of every step.
StepAccount worst_of_steps(std::span<const StepAccount> steps) {
  StepAccount worst;
  for (const StepAccount& step : steps) {
    worst.has_sm &= step.has_sm;
    worst.sa_away = std::max(worst.sa_away, step.sa_away);
    add_names(step.hosts.cut_off, worst.hosts.cut_off);
    add_names(step.hosts.rails_lost, worst.hosts.rails_lost);
    if (share_moved(step) > share_moved(worst)) {
      worst.routes = step.routes;
      worst.routes_moved = step.routes_moved;
    }
    if (step.bandwidth &&
        (!worst.bandwidth || step.bandwidth->kept_at_leaf() < worst.bandwidth->kept_at_leaf())) {
      worst.bandwidth = step.bandwidth;
    }
  }
  return worst;
}

std::string away_text(const StepAccount& step) {
  return fmt::format("{:.1f} s", std::max(step.sa_away, 0.1));
}

std::vector<std::string> cost_row(std::string title, const StepAccount& step, size_t most_names) {
  const auto& [cut_off, rails] = step.hosts;
  return {std::move(title),
          !step.has_sm       ? "until an SM is back"
          : step.sa_away > 0 ? away_text(step)
                             : "no",
          moved_text({step.routes, step.routes_moved}), bandwidth_text(step.bandwidth),
          (cut_off.empty() ? "none" : list_of(cut_off, most_names)) +
              (rails.empty() ? "" : "; " + count_of(rails.size(), "rail") + " lost")};
}

// A drill that does not say what it is about is told by its events.
std::string subject_of(const DrillAccount& drill) {
  if (!drill.about.empty()) return drill.about.substr(0, drill.about.find_last_not_of(". ") + 1);
  constexpr size_t most_told = 3;
  std::string text;
  for (size_t index = 0; index < std::min(drill.steps.size(), most_told); ++index)
    text += (index == 0 ? "" : ", then ") + drill.steps[index].in_words;
  if (drill.steps.size() > most_told) text += ", and so on";
  return text.empty() ? "A drill" : "In one drill " + text;
}

}  // namespace

const char* const drill_times_caveat =
    "Times come from the SM's timers and its work on the twin, not from your hardware.";

std::vector<std::string> drill_columns() {
  return {"Drill", "SA away", "Routes moved", "Bandwidth left", "Hosts cut off"};
}

std::vector<std::string> drill_row(const DrillAccount& drill) {
  return cost_row(drill.name + (drill.failed ? " (failed)" : ""), worst_of_steps(drill.steps), 2);
}

std::vector<std::vector<std::string>> step_rows(const DrillAccount& drill) {
  std::vector<std::vector<std::string>> rows;
  for (const StepAccount& step : drill.steps) {
    rows.push_back(
        cost_row(fmt::format("{} {}: {}", drill.name, rows.size() + 1, step.in_words), step, 40));
  }
  return rows;
}

std::string cost_in_words(std::span<const StepAccount> steps) {
  const StepAccount worst = worst_of_steps(steps);
  std::vector<std::string> clauses = host_clauses(worst.hosts);
  clauses.insert(clauses.begin(), !worst.has_sm ? "hosts have no SM until one is back"
                                  : worst.sa_away > 0
                                      ? "hosts get no answer from the SM for " + away_text(worst)
                                      : "the SM keeps answering");
  clauses.push_back(moved_clause({worst.routes, worst.routes_moved}));
  if (worst.bandwidth) clauses.push_back(bandwidth_clause(*worst.bandwidth));
  return series_of(clauses);
}

std::string failure_in_words(const DrillAccount& drill) {
  if (drill.steps.empty()) return "failed before its first step";
  return fmt::format("failed at step {}, in which {}", drill.steps.size(),
                     drill.steps.back().in_words);
}

std::vector<std::string> drill_sentences(const DrillReport& report) {
  std::vector<std::string> sentences;
  for (const DrillAccount& drill : report.drills) {
    sentences.push_back(fmt::format("{} ({}). {}.", subject_of(drill), drill.name,
                                    drill.failed ? "It " + failure_in_words(drill)
                                                 : "At worst, " + cost_in_words(drill.steps)));
  }
  return sentences;
}

}  // namespace ibconform
