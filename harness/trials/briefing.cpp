#include "harness/trials/briefing.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/trials/candidate.h"
#include "harness/trials/drills.h"
#include "harness/trials/engines.h"
#include "harness/trials/failures.h"

namespace ibconform {
namespace {

std::span<const DrillAccount> drills_in(const Report& report) {
  return report.drills ? std::span(report.drills->drills) : std::span<const DrillAccount>();
}

std::string tested_sentence(const Candidate& candidate) {
  std::vector<std::string> files;
  for (const Candidate::File& file : candidate.files) files.push_back(file.path);
  return fmt::format("{} was tested{} on a simulated twin of the record {} ({}).",
                     candidate.version.empty() ? candidate.path : candidate.version,
                     files.empty() ? "" : " with " + list_of(files, 3), candidate.twin_of,
                     candidate.twin_size);
}

std::string upgrade_sentence(const Report& report) {
  const std::span<const DrillAccount> drills = drills_in(report);
  const auto& older = report.candidate->older;
  const std::string upgrade = "The upgrade" + (older ? " from " + older->version : "");
  std::vector<StepAccount> steps;
  for (const DrillAccount& drill : drills) {
    if (!drill.upgrades) continue;
    if (drill.failed) return fmt::format("{} {}.", upgrade, failure_in_words(drill));
    steps.insert(steps.end(), drill.steps.begin(), drill.steps.end());
  }
  if (steps.empty()) return "";
  return fmt::format("{} takes the SMs one at a time. At its worst step, {}.", upgrade,
                     cost_in_words(steps));
}

// The longest change of master that the upgrade has not planned.
std::string failover_sentence(const Report& report) {
  const StepAccount* longest = nullptr;
  for (const DrillAccount& drill : drills_in(report)) {
    if (drill.upgrades) continue;
    for (const StepAccount& step : drill.steps) {
      if (!step.new_master) continue;
      if (drill.failed && &step == &drill.steps.back())
        return fmt::format("A failover does not work: {} {}.", drill.name, failure_in_words(drill));
      if (longest == nullptr || step.sa_away > longest->sa_away) longest = &step;
    }
  }
  if (longest == nullptr) return "";
  return fmt::format("In the longest failover, {}. Then {}.", longest->in_words,
                     cost_in_words({longest, 1}));
}

// Without a ranking, the step of a drill that takes the most away.
std::string worst_step_sentence(const Report& report) {
  const auto harm = [](const StepAccount& step) {
    return std::tuple(step.hosts.cut_off.size(), step.hosts.rails_lost.size(),
                      step.bandwidth ? 1 - step.bandwidth->kept_at_leaf() : 0);
  };
  const StepAccount harmless;
  const StepAccount* worst = &harmless;
  for (const DrillAccount& drill : drills_in(report)) {
    for (const StepAccount& step : drill.steps) {
      if (!drill.upgrades && harm(step) > harm(*worst)) worst = &step;
    }
  }
  if (worst == &harmless) return "";
  return fmt::format("In the worst failure that was played, {}. Then {}.", worst->in_words,
                     cost_in_words({worst, 1}));
}

}  // namespace

std::vector<std::string> briefing_of(const Report& report) {
  if (!report.candidate || report.candidate->twin_of.empty()) return {};
  std::vector<std::string> sentences{
      tested_sentence(*report.candidate), upgrade_sentence(report), failover_sentence(report),
      report.failures ? worst_failure_sentence(*report.failures) : worst_step_sentence(report),
      report.engines ? best_engine_sentence(*report.engines) : ""};
  std::erase(sentences, "");
  return sentences;
}

std::string not_rehearsed(const Report& report) {
  std::vector<std::string> gaps;
  if (upgrade_sentence(report).empty()) gaps.emplace_back("an upgrade (--from)");
  if (failover_sentence(report).empty()) gaps.emplace_back("a failover (--drill master-dies)");
  if (!report.failures) gaps.emplace_back("each single failure (--lose each)");
  return gaps.empty() ? "" : "This report does not give the cost of " + series_of(gaps) + '.';
}

}  // namespace ibconform
