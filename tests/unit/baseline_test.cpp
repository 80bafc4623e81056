#include "harness/results/baseline.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "random_results.h"
#include "reports/json/results_file.h"
#include "reports/json/results_json.h"

namespace ibconform::baseline_test {

using Names = std::vector<std::string>;
using enum Verdict;

const NamedPort host{"node01 mlx5_0", Guid{0xa1}, 1, Lid{7}};
const NamedPort other_host{"node02 mlx5_0", Guid{0xa2}, 1, Lid{8}};

Results one_case(Verdict verdict, const std::vector<Finding>& findings = {}) {
  return {.facts = {.host = "node01"},
          .cases = {{.check = {.id = "path.mtu"}, .verdict = verdict, .findings = findings}}};
}

// A baseline always comes from a file.
Results stored(const Results& results) {
  const std::string path = testing::TempDir() + "baseline-" + std::to_string(getpid());
  std::ofstream(path) << json_report({.results = results});
  Results read = read_report(path).results;
  std::filesystem::remove(path);
  return read;
}

Names names_of(const std::vector<Shift>& shifts) {
  Names names;
  for (const Shift& shift : shifts) names.push_back(shift.name);
  std::ranges::sort(names);
  return names;
}

bool is_worse(const std::vector<Finding>& before, const std::vector<Finding>& now,
              bool strict = false) {
  Results later = one_case(fail, now);
  later.facts.strict = strict;
  return compare_with_baseline(stored(one_case(fail, before)), later).is_worse(later.cases[0]);
}

bool is_new_object(const Subject& before, const Subject& now) {
  return is_worse({{.symptom = "wrong", .object = before}}, {{.symptom = "wrong", .object = now}});
}

// A row for each verdict of the baseline, and a column for each of the run: worse, better or
// neither.
Names table_of_shifts(bool strict) {
  constexpr std::array verdicts = {skipped, pass, known, warning, error, fail};
  Names rows;
  for (const Verdict before : verdicts) {
    std::string& row = rows.emplace_back();
    for (const Verdict after : verdicts) {
      Results now = one_case(after);
      now.facts.strict = strict;
      const Comparison comparison = compare_with_baseline(one_case(before), now);
      row += !comparison.worse.empty() ? 'W' : !comparison.better.empty() ? 'b' : '.';
    }
  }
  return rows;
}

TEST(Baseline, JudgesEachPairOfVerdictsAsTheManualSays) {
  EXPECT_EQ(table_of_shifts(false),
            (Names{".....W", "W.WWWW", ".b...W", ".bb..W", ".b...W", ".bbb.."}));
  EXPECT_EQ(table_of_shifts(true),
            (Names{"...W.W", "W.WWWW", ".b.W.W", ".bb..W", ".b.W.W", ".bbb.."}));
}

TEST(Baseline, ARunIsNeitherWorseNorBetterThanItself) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    Results results = random_results(seed);
    results.facts.strict = seed % 2 == 0;
    const Comparison comparison = compare_with_baseline(stored(results), results);
    ASSERT_EQ(names_of(comparison.worse), Names{}) << seed;
    ASSERT_EQ(names_of(comparison.better), Names{}) << seed;
    ASSERT_EQ(comparison.not_run, Names{}) << seed;
  }
}

TEST(Baseline, TheOrderOfCasesAndFindingsChangesNothing) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    const Results before = random_results(seed);
    Results now = random_results(seed + 1);
    const Comparison in_order = compare_with_baseline(before, now);
    std::ranges::reverse(now.cases);
    for (CaseResult& result : now.cases) std::ranges::reverse(result.findings);

    const Comparison reversed = compare_with_baseline(before, now);
    ASSERT_EQ(names_of(reversed.worse), names_of(in_order.worse)) << seed;
    ASSERT_EQ(names_of(reversed.better), names_of(in_order.better)) << seed;
    for (const CaseResult& result : now.cases) {
      ASSERT_EQ(reversed.is_worse(result), in_order.is_worse(result)) << seed;
    }
  }
}

TEST(Baseline, OnlyANewSymptomOrANewObjectMakesAFailureWorse) {
  const Finding first{.symptom = "wrong", .object = host};
  const Finding second{.symptom = "wrong", .object = other_host};
  EXPECT_FALSE(is_worse({first, second}, {second}));
  EXPECT_TRUE(is_worse({first}, {first, second}));
  EXPECT_TRUE(is_worse({first}, {{.symptom = "missing", .object = host}}));
  EXPECT_TRUE(is_worse({first}, {{.symptom = "wrong", .object = host, .affected = {other_host}}}));
  EXPECT_FALSE(
      is_worse({{.symptom = "wrong", .object = host, .affected = {other_host}}}, {second}));
}

TEST(Baseline, ANewAdvisoryFindingCountsOnlyWhenStrict) {
  const Finding old{.symptom = "wrong", .object = host};
  const Finding advice{.symptom = "slow", .object = host, .advisory = true};
  EXPECT_FALSE(is_worse({old}, {old, advice}));
  EXPECT_TRUE(is_worse({old}, {old, advice}, true));
}

TEST(Baseline, APortIsKnownByItsGuidAndNumber) {
  EXPECT_FALSE(is_new_object(host, NamedPort{"renamed, (twice)", host.guid, 1, Lid{300}}));
  EXPECT_TRUE(is_new_object(host, NamedPort{host.name, other_host.guid, 1, host.lid}));
  EXPECT_TRUE(is_new_object(host, NamedPort{host.name, host.guid, 2, host.lid}));
  EXPECT_TRUE(is_new_object(NamedPort{.lid = Lid{7}}, NamedPort{.lid = Lid{8}}));
}

TEST(Baseline, ARunsOwnGroupIsTheSameObjectButAnotherBroadcastGroupIsNot) {
  const auto group = [](const char* mgid) { return RecordKey{"MGID", mgid}; };
  EXPECT_FALSE(is_new_object(group("ff12:a01c:1111:1111::1"), group("ff12:a01c:2222:2222::1")));
  EXPECT_TRUE(
      is_new_object(group("ff12:401b:ffff::ffff:ffff"), group("ff12:401b:8010::ffff:ffff")));
}

TEST(Baseline, ACaseThatItLacksIsWorseOnlyIfItFails) {
  EXPECT_EQ(names_of(compare_with_baseline({}, one_case(fail)).worse), Names{"path.mtu"});
  EXPECT_EQ(names_of(compare_with_baseline({}, one_case(warning)).worse), Names{});
}

TEST(Baseline, ACaseThatWasNotAskedForIsListedButOneThatLostTheKeyIsWorse) {
  Results now = one_case(skipped);
  now.cases[0].not_asked_for = true;
  for (const Results& narrower : {now, Results{}}) {
    const Comparison comparison = compare_with_baseline(one_case(pass), narrower);
    EXPECT_EQ(names_of(comparison.worse), Names{});
    EXPECT_EQ(comparison.not_run, Names{"path.mtu"});
  }
  now.cases[0].not_asked_for = false;
  EXPECT_EQ(names_of(compare_with_baseline(one_case(pass), now).worse), Names{"path.mtu"});
}

TEST(Baseline, ARunThatStoppedEarlyAnswersOnlyForWhatItFound) {
  for (const Verdict verdict : {skipped, error, fail}) {
    Results now = one_case(verdict);
    now.incomplete = "interrupted";
    EXPECT_EQ(compare_with_baseline(one_case(pass), now).worse.empty(), verdict != fail);
  }
}

}  // namespace ibconform::baseline_test
