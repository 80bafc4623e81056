#include "harness/diagnosis/digest.h"

#include <algorithm>
#include <map>
#include <set>

#include "harness/results/report.h"

namespace ibconform {
namespace {

// The request is left out: many requests can meet one wrong record.
std::string identity_of(const Finding& finding) {
  std::string identity = finding.symptom + '\n' + finding.place().text() + '\n' + finding.expected +
                         '\n' + finding.actual;
  for (const Subject& other : finding.affected) identity += '\n' + other.text();
  return identity;
}

struct Gathered {
  Problem problem;
  std::set<std::string> identities;
};

std::vector<Gathered> by_symptom(std::span<const CaseResult> cases, Verdict verdict) {
  std::vector<Gathered> groups;
  std::map<std::string_view, size_t> places;
  for (const CaseResult& result : cases) {
    if (result.verdict != verdict) continue;
    for (const Finding& finding : result.findings) {
      const auto [place, is_new] = places.emplace(finding.symptom, groups.size());
      if (is_new) groups.emplace_back();
      auto& [problem, identities] = groups[place->second];
      if (is_new || problem.cases.back() != &result) problem.cases.push_back(&result);
      if (identities.insert(identity_of(finding)).second) problem.findings.push_back(&finding);
    }
  }
  return groups;
}

}  // namespace

std::vector<Problem> problems_with(std::span<const CaseResult> cases, Verdict verdict) {
  std::vector<Problem> problems;
  std::map<std::set<std::string>, size_t> places;
  for (const auto check : by_check(cases)) {
    for (auto& [problem, identities] : by_symptom(check, verdict)) {
      const auto [place, is_new] = places.emplace(std::move(identities), problems.size());
      if (is_new) {
        problems.push_back(std::move(problem));
      } else {
        auto& earlier = problems[place->second].cases;
        earlier.insert(earlier.end(), problem.cases.begin(), problem.cases.end());
      }
    }
  }
  return problems;
}

std::vector<Reason> reasons_for(std::span<const CaseResult> cases, Verdict verdict) {
  std::vector<Reason> reasons;
  std::map<std::pair<Lack, std::string_view>, size_t> places;
  for (const CaseResult& result : cases) {
    if (result.verdict != verdict) continue;
    const auto [place, is_new] = places.try_emplace({result.lack, result.reason}, reasons.size());
    if (is_new) reasons.push_back({result.reason, {}});
    reasons[place->second].cases.push_back(&result);
  }
  std::ranges::stable_sort(reasons, std::greater{}, [](const Reason& r) { return r.cases.size(); });
  return reasons;
}

std::vector<std::string> check_ids(const std::vector<const CaseResult*>& cases) {
  std::vector<std::string> ids;
  for (const CaseResult* result : cases) {
    if (ids.empty() || ids.back() != result->check.id) ids.push_back(result->check.id);
  }
  return ids;
}

}  // namespace ibconform
