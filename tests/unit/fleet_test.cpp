#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "harness/merge/merger.h"
#include "random_results.h"

namespace ibconform::fleet_test {

using Names = std::vector<std::string>;
using Reports = std::vector<Report>;

Report merged(const Reports& reports, const MergeOptions& options = {}) {
  Merger merger(options);
  for (const Report& report : reports) merger.add(report.results.facts.host + ".json", report);
  return std::move(merger).finish();
}

Report clean_host(const std::string& name, const std::string& port = "mlx5_0/1") {
  return {.results = {.facts = {.host = name, .port = port},
                      .cases = {{.check = {.id = "path.mtu"}, .verdict = Verdict::pass}}}};
}

Report host_in(const std::string& name, const std::string& partitions) {
  Report report = clean_host(name);
  report.view[partitions_aspect] = partitions;
  return report;
}

Reports random_hosts(unsigned seed) {
  Reports reports;
  for (unsigned host = seed * 10; host < seed * 10 + 1 + seed % 4; ++host) {
    reports.push_back({.results = random_results(host), .view = {{"sm", host % 2 ? "a" : "b"}}});
  }
  return reports;
}

std::map<std::string, Verdict> verdicts_of(const Report& report) {
  std::map<std::string, Verdict> verdicts;
  for (const CaseResult& result : report.results.cases) verdicts[result.name()] = result.verdict;
  return verdicts;
}

// Which finding stands as the example of a group is left to the order of the files.
auto outcome_of(const Report& report) {
  std::vector<std::tuple<std::string, Verdict, std::string, Names>> groups;
  for (const HostGroup& group : report.fleet->groups) {
    groups.emplace_back(group.case_name, group.verdict, group.symptom, group.hosts);
  }
  return std::tuple(verdicts_of(report), groups, report.fleet->reported, report.fleet->missing,
                    report.results.notes, report.results.facts.requests);
}

Names hosts_with(const Report& report, const std::string& case_name) {
  Names hosts;
  for (const HostGroup& group : report.fleet->groups) {
    if (group.case_name == case_name)
      hosts.insert(hosts.end(), group.hosts.begin(), group.hosts.end());
  }
  return hosts;
}

TEST(Fleet, TheOrderOfTheFilesChangesNothing) {
  const MergeOptions options{.expected_hosts = {"node10", "node11", "node9"}};
  const auto by_host = [](const Report& report) { return report.results.facts.host; };
  for (unsigned seed = 1; seed <= 12; ++seed) {
    Reports reports = random_hosts(seed);
    const auto expected = outcome_of(merged(reports, options));
    while (std::ranges::next_permutation(reports, {}, by_host).found) {
      ASSERT_EQ(outcome_of(merged(reports, options)), expected) << seed;
    }
  }
}

TEST(Fleet, ACaseHasTheWorstVerdictOfAnyHost) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    const Reports reports = random_hosts(seed);
    std::map<std::string, Verdict> worst;
    for (const Report& report : reports) {
      for (const auto& [name, own] : verdicts_of(report)) worst[name] = std::max(worst[name], own);
    }
    const auto verdicts = verdicts_of(merged(reports));
    for (const auto& [name, verdict] : worst) ASSERT_EQ(verdicts.at(name), verdict) << seed;
  }
}

TEST(Fleet, EachHostIsListedOnceUnderEachOfItsTroublesAndNoOther) {
  using Trouble = std::tuple<std::string, std::string, Verdict, std::string>;
  for (unsigned seed = 0; seed < 40; ++seed) {
    Reports reports = random_hosts(seed);
    std::set<Trouble> expected;
    for (Report& report : reports) {
      report.view.clear();
      const std::string& host = report.results.facts.host;
      for (const CaseResult& result : report.results.cases) {
        if (result.verdict <= Verdict::known) continue;
        if (result.findings.empty())
          expected.emplace(host, result.name(), result.verdict, result.reason);
        for (const Finding& finding : result.findings) {
          expected.emplace(host, result.name(), result.verdict, finding.symptom);
        }
      }
    }

    const Report report = merged(reports);
    std::multiset<Trouble> listed;
    for (const HostGroup& group : report.fleet->groups) {
      for (const std::string& host : group.hosts) {
        listed.emplace(host, group.case_name, group.verdict, group.symptom);
      }
    }
    ASSERT_EQ(listed, std::multiset(expected.begin(), expected.end())) << seed;
    ASSERT_TRUE(std::ranges::is_sorted(report.fleet->groups, std::greater{}, &HostGroup::verdict));
  }
}

TEST(Fleet, AHostThatNeverReportedIsNamedAndIsNoPass) {
  const Reports reports = {clean_host("Node1.example.org"), clean_host("node3")};
  const Report whole = merged(reports, {.expected_hosts = {"node1", "node3.cluster"}});
  EXPECT_EQ(exit_status(whole.results), ExitStatus::clean);

  const Report partial = merged(reports, {.expected_hosts = {"node10", "node1", "node2", "node2"}});
  EXPECT_EQ(partial.fleet->missing, (Names{"node2", "node10"}));
  EXPECT_EQ(exit_status(partial.results), ExitStatus::could_not_test);
}

TEST(Fleet, AHostThatStoppedEarlyOrRanNothingIsNoPass) {
  Reports reports = {clean_host("fine"), clean_host("idle"), clean_host("stopped")};
  reports[1].results.cases[0].verdict = Verdict::skipped;
  reports[2].results.incomplete = "interrupted";
  const Report report = merged(reports);
  EXPECT_EQ(hosts_with(report, "hosts.finished"), (Names{"stopped", "idle"}));
  EXPECT_EQ(exit_status(report.results), ExitStatus::could_not_test);
}

TEST(Fleet, AHostMayReportOnceFromEachPort) {
  const Report report = merged({clean_host("a"), clean_host("a", "mlx5_1/1"), clean_host("b")});
  EXPECT_EQ(report.fleet->reported, (Names{"a:mlx5_0/1", "a:mlx5_1/1", "b"}));
  EXPECT_THROW(merged({clean_host("a"), clean_host("A")}), UsageError);
}

TEST(Fleet, TheHostThatSeesAnotherFabricGetsAWarning) {
  const Reports reports = {host_in("a", "0x7fff"), host_in("b", "0xffff"), host_in("c", "0xffff")};
  EXPECT_EQ(hosts_with(merged(reports), "hosts.alike/partitions"), Names{"a"});
  EXPECT_EQ(exit_status(merged(reports).results), ExitStatus::clean);
  EXPECT_EQ(exit_status(merged(reports, {.strict = true}).results), ExitStatus::findings);
}

TEST(Fleet, AFullMemberHoldsTheLimitedKeyButNotTheReverse) {
  const Report report = merged({host_in("full", "0xffff 0x8010"), host_in("limited", "0x0010"),
                                host_in("out", "0xffff"), clean_host("unknown")},
                               {.partitions = {PKey{0x0010}, PKey{0x8010}}});
  EXPECT_EQ(hosts_with(report, "hosts.partition/0x0010"), Names{"out"});
  EXPECT_EQ(hosts_with(report, "hosts.partition/0x8010"), (Names{"limited", "out"}));
  EXPECT_EQ(hosts_with(report, "hosts.partition"), Names{"unknown"});
}

TEST(Fleet, ASymptomForEachHostMakesFewGroupsAndLosesNoHost) {
  Reports reports;
  for (int host = 0; host < 500; ++host) {
    CaseResult& result = reports.emplace_back(clean_host(std::to_string(host))).results.cases[0];
    result.verdict = Verdict::fail;
    result.findings = {{.symptom = "symptom " + std::to_string(host)}};
  }
  const Report report = merged(reports);
  EXPECT_LT(report.fleet->groups.size(), 100U);
  EXPECT_EQ(hosts_with(report, "path.mtu").size(), reports.size());
}

TEST(Fleet, LoadsOfOneMixAddUp) {
  const auto loaded = [](const char* name, const char* mix, uint64_t microseconds, uint64_t lost) {
    LoadStep step{.offered = 100, .lost = lost, .sustained = lost == 0};
    step.latency.add(microseconds, 100 - lost);
    Report report = clean_host(name);
    report.load = std::make_shared<LoadTest>(LoadTest{mix, {step}});
    return report;
  };
  const Report report = merged({loaded("a", "tables", 50, 10), loaded("b", "tables", 10, 0)});

  const LoadStep& sum = report.load->steps.at(0);
  EXPECT_EQ(std::tuple(sum.hosts, sum.offered, sum.sustained), std::tuple(2U, 200.0, false));
  EXPECT_DOUBLE_EQ(sum.loss_percent(), 5);
  EXPECT_DOUBLE_EQ(sum.latency.percentile_ms(0.5), 0.01);
  EXPECT_DOUBLE_EQ(sum.latency.percentile_ms(0.9), 0.05);
  EXPECT_THROW(merged({loaded("a", "tables", 1, 0), loaded("b", "path-get", 1, 0)}), UsageError);
}

}  // namespace ibconform::fleet_test
