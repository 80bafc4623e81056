#include <gmock/gmock.h>

#include "harness/merge/merger.h"
#include "harness/trials/qualification.h"
#include "reports/console/console.h"

namespace ibconform::last_screen_test {

using testing::EndsWith, testing::HasSubstr, testing::Not, testing::StartsWith;

class LastScreen : public testing::Test {
 protected:
  CaseResult& add(const char* id, Scope scope, Verdict verdict = Verdict::pass) {
    CaseResult result{.check = {.id = id, .scope = scope, .statement = "A rule"},
                      .verdict = verdict};
    if (verdict == Verdict::warning || verdict == Verdict::fail)
      result.findings = {{.symptom = "odd", .object = NamedPort{"n1", Guid{1}}}};
    return report.results.cases.emplace_back(result);
  }
  CaseResult& add_ipoib() {
    add("fabric.ipoib.group", Scope::fabric);
    add("fabric.ipoib.parameters", Scope::fabric);
    return add("fabric.ipoib.joinable", Scope::fabric);
  }
  std::string verdict() const { return conclude(report).word + ": " + conclude(report).detail(); }
  std::string screen() const { return console_report(report, {}); }

  Report report{.results = {.facts = {.trusted = true}}};
};

TEST_F(LastScreen, TheVerdictSaysWhatHoldsAndThenCounts) {
  add("node.get", Scope::sa);
  add("route.hosts", Scope::fabric);
  EXPECT_EQ(verdict(),
            "PASSED: the SA answers as expected and the routes between hosts are whole (2 cases: 2 "
            "passed)");
}

TEST_F(LastScreen, NothingIsClaimedThatWasSkippedWarnedOfOrSeenFromOneHostAlone) {
  CaseResult& joinable = add_ipoib();
  EXPECT_THAT(verdict(), HasSubstr("hosts can bring up IPoIB"));
  report.results.facts.trusted = false;
  EXPECT_THAT(verdict(), Not(HasSubstr("IPoIB")));
  report.results.facts.trusted = true;
  joinable.verdict = Verdict::skipped;
  EXPECT_THAT(verdict(), Not(HasSubstr("IPoIB")));
  joinable.verdict = Verdict::warning;
  EXPECT_THAT(verdict(),
              StartsWith("PASSED: nothing failed; warning: some hosts cannot bring up IPoIB ("));
}

TEST_F(LastScreen, AClaimIsHedgedWhereSomethingWasOutOfSight) {
  add("route.hosts", Scope::fabric);
  report.results.notes = {not_checked("the other partitions")};
  EXPECT_THAT(verdict(), StartsWith("PASSED: as far as could be seen, the routes between"));
}

TEST_F(LastScreen, AMergeKeepsWhatAHostCouldNotCheck) {
  add("route.hosts", Scope::fabric);
  report.results.notes = {not_checked("the other partitions"), "a remark"};
  Merger merger({});
  merger.add("one.json", report);
  report = std::move(merger).finish();
  EXPECT_THAT(screen(), HasSubstr("Not checked\n  - the other partitions\n"));
  EXPECT_THAT(screen(), Not(HasSubstr("a remark")));
}

TEST_F(LastScreen, ARefusedTableIsNotHeldAgainstTheRoutes) {
  add("route.hosts", Scope::fabric, Verdict::fail).findings[0].symptom = "table refused";
  EXPECT_THAT(verdict(), StartsWith("FAILED: the SA does not answer as expected ("));
}

TEST_F(LastScreen, ARunThatStoppedEarlyClaimsNothing) {
  add("node.get", Scope::sa);
  report.results.incomplete = "interrupted";
  EXPECT_EQ(verdict(), "COULD NOT TEST: the run is incomplete (1 case: 1 passed)");
}

TEST_F(LastScreen, QuietlyTheCauseComesBeforeTheCounts) {
  add("node.get", Scope::sa);
  add("route.hosts", Scope::fabric, Verdict::fail);
  EXPECT_THAT(verdict(), StartsWith("FAILED: some hosts have no route; still, the SA answers"));
  EXPECT_EQ(console_verdict(report), R"(FAILED: 1 cause: "n1": odd (2 cases: 1 failed, 1 passed))");
}

TEST_F(LastScreen, WhatDoesNotApplyIsShownOnlyIfNothingRan) {
  add("port.lmc", Scope::sa).skip(Lack::subject, "needs an LMC");
  EXPECT_THAT(screen(), HasSubstr("needs an LMC"));
  add("switch.get", Scope::sa).skip(Lack::sight, "needs a switch in view");
  add("node.get", Scope::sa);
  EXPECT_THAT(screen(), HasSubstr("needs a switch in view"));
  EXPECT_THAT(screen(), Not(HasSubstr("needs an LMC")));
  EXPECT_THAT(console_report(report, {.verbose = true}), HasSubstr("do not apply\n  needs an LMC"));
}

TEST_F(LastScreen, TheNextStepIsNeverCutShortNorTheRemedyAgain) {
  Finding& finding = add("route.hosts", Scope::fabric, Verdict::fail).findings[0];
  EXPECT_THAT(screen(), HasSubstr("Next: Look at \"n1\""));
  for (const Subject& object : {Subject(), Subject(std::string(200, 'x'))}) {
    finding.object = object;
    EXPECT_THAT(screen(), Not(HasSubstr("Next:")));
  }
}

TEST_F(LastScreen, APassingQualificationGivesNoAdviceOnItsFixtures) {
  add("node.get", Scope::sa);
  add("fabric.links.speed", Scope::fabric, Verdict::warning);
  report = {.command = "qualify",
            .results = combined_results({{.name = "uneven", .results = report.results}}, {})};
  EXPECT_EQ(screen(), "\nPASSED: the SA answers as expected (2 cases: 1 warning, 1 passed)\n");
  EXPECT_THAT(screen(), EndsWith(console_verdict(report) + '\n'));
}

}  // namespace ibconform::last_screen_test
