#include "harness/trials/failures.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/base/text.h"
#include "harness/results/report.h"

namespace ibconform {
namespace {

std::set<std::string> rules_broken_by(const Failure& failure) {
  std::set<std::string> rules;
  for (const Failure::Breach& breach : failure.breaches) rules.insert(breach.rule);
  return rules;
}

// The gravest first. One that was not judged may be as bad as any with the same cables.
auto harm_of(const Failure& failure) {
  return std::tuple(failure.sm == SmFate::none_left || !failure.sm_trouble.empty(),
                    failure.hosts.cut_off.size(), !failure.not_judged.empty(),
                    failure.broken_routes, failure.new_credit_loop, failure.hosts.rails_lost.size(),
                    rules_broken_by(failure).size());
}

std::pair<double, double> bandwidth_kept(const Failure& failure) {
  const auto& left = failure.bandwidth;
  return left ? std::pair(left->kept_at_leaf(), left->kept()) : std::pair(0.0, 0.0);
}

// Each in a few words for a table, and as a clause.
std::vector<std::pair<std::string, std::string>> other_harm(const Failure& failure) {
  std::vector<std::pair<std::string, std::string>> all;
  const auto add = [&](bool holds, const std::string& brief, const std::string& clause) {
    if (holds) all.emplace_back(brief, clause);
  };
  const std::string routes = count_of(failure.broken_routes, "route");
  add(!failure.not_judged.empty(), "not judged", "the routes could not be judged");
  add(!failure.sm_trouble.empty(), "the SM fails", "the SM does not get through it");
  add(failure.sm == SmFate::none_left, "no SM", "no SM is left");
  add(failure.sm == SmFate::standby_takes_over, "failover", "a standby SM takes over");
  add(failure.broken_routes > 0, routes + " broken", "the other hosts lack " + routes);
  add(failure.new_credit_loop, "credit loop", "the new routes can deadlock");
  add(!failure.fell_back_to.empty(), "falls back to " + failure.fell_back_to,
      "routing falls back to " + failure.fell_back_to);
  add(!failure.breaches.empty(), "breaks the intent", "the intent does not hold");
  return all;
}

std::string with_its_like(const Failure& failure) {
  if (failure.stands_for.empty()) return failure.lost;
  return fmt::format("{} (or of {} like it)", failure.lost,
                     count_of(failure.stands_for.size(), "other"));
}

CaseResult blank_case(const Check& check, const FailureRanking& ranking) {
  CaseResult result{.check = check, .verdict = Verdict::pass};
  if (ranking.failures.empty()) result.skip(Lack::subject, "needs a switch");
  return result;
}

void cannot_tell_of(const Failure& failure, const std::string& why, CaseResult& result) {
  if (why.empty() || result.verdict == Verdict::error) return;
  result.verdict = Verdict::error;
  result.lack = Lack::certainty;
  result.reason = fmt::format("the loss of {} was not judged: {}", failure.lost, why);
}

}  // namespace

bool is_worse(const Failure& one, const Failure& other) {
  if (harm_of(one) != harm_of(other)) return harm_of(one) > harm_of(other);
  return bandwidth_kept(one) < bandwidth_kept(other);
}

bool cost_alike(const Failure& one, const Failure& other) {
  constexpr double leeway = 0.03;
  const auto [leaf, mean] = bandwidth_kept(one);
  const auto [other_leaf, other_mean] = bandwidth_kept(other);
  return harm_of(one) == harm_of(other) && other_harm(one) == other_harm(other) &&
         rules_broken_by(one) == rules_broken_by(other) && one.intent_doubt == other.intent_doubt &&
         (one.deadlock == DeadlockRisk::unknown) == (other.deadlock == DeadlockRisk::unknown) &&
         std::abs(leaf - other_leaf) <= leeway && std::abs(mean - other_mean) <= leeway;
}

size_t FailureRanking::count() const {
  size_t all = 0;
  for (const Failure& failure : failures) all += 1 + failure.stands_for.size();
  return all;
}

size_t FailureRanking::played() const {
  size_t all = 0;
  for (const Failure& failure : failures) all += failure.played;
  return all;
}

CaseResult routes_case(const FailureRanking& ranking, bool engine_is_a_guess) {
  CaseResult result = blank_case(failure_check::routes, ranking);
  const Failure* unsure = nullptr;
  for (const Failure& failure : ranking.failures) {
    const auto add = [&](const char* symptom, const std::string& actual, bool advisory) {
      result.findings.push_back({.symptom = symptom,
                                 .object = with_its_like(failure),
                                 .expected = "an SM, and whole routes with no new credit loop",
                                 .actual = actual,
                                 .advisory = advisory});
    };
    cannot_tell_of(failure, failure.not_judged, result);
    if (!failure.not_judged.empty()) continue;
    const std::string routes = count_of(failure.broken_routes, "route");
    if (!failure.sm_trouble.empty()) {
      add("the SM fails", "the SM does not get through its sweep: " + failure.sm_trouble, false);
    } else if (failure.sm == SmFate::none_left) {
      // Without a bandwidth, no two hosts are left to miss it.
      if (failure.bandwidth || failure.broken_routes > 0)
        add("no SM is left", "no SM is left to answer the other hosts or to mend their routes",
            true);
    } else if (failure.broken_routes > 0) {
      add("no route", "the hosts that are still cabled together lack " + routes, engine_is_a_guess);
    } else if (failure.deadlock == DeadlockRisk::unknown) {
      unsure = &failure;
    }
    if (failure.new_credit_loop)
      add("new credit loop", "the new routes form a credit loop", engine_is_a_guess);
  }
  // As for `route.deadlock`, a fabric that relies on lanes may be too large to prove sound.
  if (unsure != nullptr && result.verdict == Verdict::pass) {
    result.skip(Lack::certainty,
                "could not tell whether lanes break every cycle after the loss of " + unsure->lost);
  }
  return result;
}

CaseResult intent_case(const FailureRanking& ranking) {
  CaseResult result = blank_case(failure_check::intent, ranking);
  for (const Failure& failure : ranking.failures) {
    for (const std::string& why : {failure.not_judged, failure.sm_trouble, failure.intent_doubt})
      cannot_tell_of(failure, why, result);
    for (const auto& [rule, text] : failure.breaches) {
      result.findings.push_back({.symptom = "intent not met",
                                 .request = rule,
                                 .object = with_its_like(failure),
                                 .expected = "that the rule still holds",
                                 .actual = text});
    }
  }
  return result;
}

std::vector<std::string> failure_columns() {
  return {"Lost", "Hosts cut off", "Rails lost", "Bandwidth left", "Also", "Stands for"};
}

std::vector<std::vector<std::string>> failure_rows(const FailureRanking& ranking,
                                                   size_t most_names) {
  std::vector<std::vector<std::string>> rows;
  for (const Failure& failure : ranking.failures) {
    std::vector<std::string> also;
    for (const auto& [brief, clause] : other_harm(failure)) also.push_back(brief);
    const std::vector<std::string>& like = failure.stands_for;
    rows.push_back({most_names > 0 ? failure.lost : failure.brief,
                    std::to_string(failure.hosts.cut_off.size()),
                    std::to_string(failure.hosts.rails_lost.size()),
                    bandwidth_text(failure.bandwidth),
                    also.empty() ? "-" : list_of(also, also.size()),
                    like.empty()     ? "-"
                    : most_names > 0 ? list_of(like, most_names)
                                     : fmt::format("{} more", like.size())});
  }
  return rows;
}

std::string worst_failure_sentence(const FailureRanking& ranking) {
  if (ranking.failures.empty()) return "";
  const Failure& worst = ranking.failures.front();
  std::vector<std::string> clauses = host_clauses(worst.hosts);
  for (const auto& [brief, clause] : other_harm(worst)) clauses.push_back(clause);
  if (worst.bandwidth) clauses.push_back(bandwidth_clause(*worst.bandwidth));
  return fmt::format("The worst of {} is the loss of {}: {}.",
                     count_of(ranking.count(), "single failure"), with_its_like(worst),
                     series_of(clauses));
}

}  // namespace ibconform
