#include "harness/diagnosis/diagnosis.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "harness/base/screen.h"
#include "harness/results/baseline.h"
#include "harness/results/conclusion.h"
#include "random_results.h"

namespace ibconform::diagnosis_test {

NamedPort host(unsigned number) {
  return {fmt::format("node{:02}", number), Guid{0xa00 + number}, 1, static_cast<Lid>(number)};
}

const NamedPort leaf{"leaf1", Guid{0xb00}, {}, Lid{200}};

Scope scope_of(const std::string& name) {
  if (name.starts_with("drill.")) return Scope::events;
  if (name.starts_with("inventory.")) return Scope::changes;
  return name.starts_with("fabric.") ? Scope::fabric : Scope::sa;
}

class Diagnosing : public testing::Test {
 protected:
  void add(const std::string& name, const Finding& finding) {
    const size_t slash = std::min(name.find('/'), name.size());
    std::vector<CaseResult>& cases = report.results.cases;
    if (cases.empty() || cases.back().name() != name) {
      cases.push_back({.check = {.id = name.substr(0, slash), .scope = scope_of(name)},
                       .variant = name.substr(std::min(slash + 1, name.size())),
                       .verdict = finding.advisory ? Verdict::warning : Verdict::fail});
    }
    cases.back().findings.push_back(finding);
  }
  void add_slow_link(const char* check, unsigned number) {
    add(check, {.symptom = "slow",
                .object = host(number) + Subject(" to ") + Subject(leaf).at_port(number),
                .advisory = true});
  }
  void add_flood(const std::string& record, const std::string& symptom) {
    for (int check = 0; check < 30; ++check) {
      add(fmt::format("{}.rule{}", record, check),
          {.symptom = symptom, .request = {"Set", record}, .object = host(check)});
    }
  }
  std::vector<Cause> causes() const { return diagnose(report).causes; }

  Report report;
};

TEST_F(Diagnosing, FindingsAboutOneLinkAreOneCauseHoweverTheyNameItsEnds) {
  add_slow_link("fabric.links.speed", 3);
  add_slow_link("fabric.links.speed", 4);
  add("fabric.ipoib.joinable", {.symptom = "too slow", .object = host(3), .advisory = true});
  add("inventory.links", {.symptom = "link degraded",
                          .object = Subject("Slower link at ") + NamedPort{"leaf1", leaf.guid, 3}});

  const std::vector<Cause> found = causes();
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0].verdict, Verdict::fail);
  EXPECT_EQ(found[0].sightings.size(), 3);
  EXPECT_EQ(found[1].culprit.guids(), (std::vector{host(4).guid, leaf.guid}));
}

TEST_F(Diagnosing, ThePartitionThatAPortLeftIsPartOfTheCulprit) {
  add("inventory.partitions",
      {.symptom = "pkey membership",
       .object = Subject("Left partition 0x0010: ") + host(1) + " and 2 more",
       .partition = PKey{0x10}});
  EXPECT_EQ(causes().at(0).culprit, Subject("partition 0x0010, at ") + host(1));
}

TEST_F(Diagnosing, ManyObjectsWithOneSymptomAreOneCause) {
  for (unsigned number = 1; number <= 47; ++number) add_slow_link("fabric.links.speed", number);
  ASSERT_EQ(causes().size(), 1);
  EXPECT_TRUE(causes()[0].sentence.ends_with("and 44 more.")) << causes()[0].sentence;
}

TEST_F(Diagnosing, AFloodFromTheSaHidesNeitherAnotherFaultOfItNorOneOfTheFabric) {
  add_flood("PathRecord", "DLID is wrong");
  add("service.get", {.symptom = "wrong", .request = {"Get", "ServiceRecord"}});
  add("inventory.nodes", {.symptom = "node missing", .object = Subject("Missing switch ") + leaf});

  const std::vector<Cause> found = causes();
  ASSERT_EQ(found.size(), 3);
  EXPECT_EQ(found[0].culprit, Subject(leaf));
  EXPECT_EQ(found[1].cases.size(), 30);
}

TEST_F(Diagnosing, RefusedJoinsAloneAreNotPutDownToAllowBothPkeys) {
  const std::string refused = "REQ_INVALID (0x0200) instead of OK";
  add_flood("MCMemberRecord", refused);
  EXPECT_EQ(causes().at(0).sentence.find("allow_both_pkeys"), std::string::npos);
  add_flood("ServiceRecord", refused);
  ASSERT_EQ(causes().size(), 1);
  EXPECT_EQ(causes()[0].culprit.text(), "allow_both_pkeys");
}

TEST_F(Diagnosing, OneBrokenThingInManyDrillsAndStepsIsOneCause) {
  for (const char* check : {"drill.lids", "drill.restored"}) {
    for (unsigned drill = 0; drill < 9; ++drill) {
      for (unsigned step = 1; step < 4; ++step) {
        add(fmt::format("{}/drill{}", check, drill),
            {.symptom = check, .object = host(drill + step), .step = DrillStep{step, "restart"}});
      }
    }
  }
  add("drill.reports/other",
      {.symptom = "not told", .object = "the subscriber", .step = DrillStep{1, "cut"}});

  const std::vector<Cause> found = causes();
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0].cases.size(), 18);
  EXPECT_EQ(found[0].culprit.text(), "step 1 (restart) of drill0, at " + Subject(host(1)).text());
}

TEST_F(Diagnosing, WhatTheBaselineHasTooIsKeptApartFromWhatIsNew) {
  add("fabric.ports.active", {.symptom = "stuck", .object = host(1)});
  const Results before = report.results;
  add("fabric.ports.active", {.symptom = "stuck", .object = host(2)});
  report.baseline = std::make_shared<Comparison>(compare_with_baseline(before, report.results));

  const std::vector<Cause> found = causes();
  ASSERT_EQ(found.size(), 2);
  EXPECT_TRUE(found[0].fails_the_run && !found[0].in_baseline);
  EXPECT_EQ(found[0].culprit, Subject(host(2)));
  EXPECT_TRUE(found[1].in_baseline && !found[1].fails_the_run);
}

TEST_F(Diagnosing, EveryFindingIsUnderOneCauseAndAFailedRunHasACauseThatFailsIt) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    report = {.results = random_results(seed)};
    report.results.facts.strict = seed % 3 == 0;
    if (seed % 2 == 0) {
      report.baseline = std::make_shared<Comparison>(
          compare_with_baseline(random_results(seed + 1), report.results));
    }
    std::map<const Finding*, int> times;
    bool fails = false;
    for (const Cause& cause : causes()) {
      for (const Sighting& sighting : cause.sightings) ++times[sighting.finding];
      fails = fails || cause.fails_the_run;
    }
    ASSERT_EQ(fails, conclude(report).status == ExitStatus::findings) << seed;
    for (const CaseResult& result : report.results.cases) {
      for (const Finding& finding : result.findings)
        ASSERT_EQ(times[&finding], result.verdict >= Verdict::warning ? 1 : 0) << seed;
    }
  }
}

TEST(Screen, ListsOfNumbersAreCutButNothingElse) {
  EXPECT_EQ(with_short_lists("in 0x01, 0x02 (1 of 7), 0x03, 0x04, 0x05: all"),
            "in 0x01, 0x02 (1 of 7), 0x03 and 2 more: all");
  EXPECT_EQ(with_short_lists("0x01, 0x02, 0x03, 0x04, "), "0x01, 0x02, 0x03, 0x04, ");
}

TEST(Screen, ANameAndACommandAreNeverSplit) {
  const std::string filler(screen_width - 12, 'x');
  EXPECT_EQ(wrapped("> ", filler + " \"node01 mlx5_0\" `a b`", 2),
            "> " + filler + "\n  \"node01 mlx5_0\" `a b`\n");
}

TEST(Screen, ShorteningNeverSplitsACharacter) {
  EXPECT_EQ(shortened("\u00e9\u00e9\u00e9\u00e9\u00e9\u00e9", 9), "\u00e9\u00e9 ...");
  EXPECT_EQ(shortened("short", 5), "short");
}

}  // namespace ibconform::diagnosis_test
