// A run, and the words of a check, on checks that only this file has.
#include <gtest/gtest.h>

#include "harness/fabric/session.h"
#include "harness/runner/check.h"
#include "harness/runner/patience.h"
#include "tests/unit/scripted_sa.h"

namespace ibconform::run_test {

std::function<void()> given_body;

CHECK(Given, Body, .id = "given.body", .statement = "Whatever the test says") { given_body(); }
CHECK(Given, Record, .id = "given.record", .scope = Scope::fabric, .needs = {Need::record},
      .statement = "The record has a node") {
  about().expect(!record().nodes.empty(), "no node");
}
CHECK(Given, Files, .id = "given.files", .needs = {Need::sm_files}, .statement = "Left out") {
  held();
}
CHECK(Given, Smps, .id = "given.smps", .needs = {Need::hardware}, .statement = "Skipped") {
  held();
}

std::map<std::string, Verdict> verdicts_of(const Results& results) {
  std::map<std::string, Verdict> verdicts;
  for (const CaseResult& result : results.cases) verdicts[result.name()] = result.verdict;
  return verdicts;
}

TEST(RunOnARecord, JudgesWhatNeedsOnlyARecordAndSkipsTheRest) {
  const auto given = std::make_shared<Inventory>();
  RunOptions options{.hardware = true};
  EXPECT_EQ(verdicts_of(ibconform::Run(given, options).check()),
            (std::map<std::string, Verdict>{{"given.body", Verdict::skipped},
                                            {"given.record", Verdict::fail},
                                            {"given.smps", Verdict::skipped}}));
  given->nodes.emplace_back();
  options.only = [](const CaseResult& each) { return each.check.scope == Scope::fabric; };
  EXPECT_EQ(verdicts_of(ibconform::Run(given, options).check()),
            (std::map<std::string, Verdict>{{"given.record", Verdict::pass}}));
}

class Running : public ::testing::Test {
 protected:
  CaseResult run(std::function<void()> body) {
    given_body = std::move(body);
    Session session(scripted_world->open_port({}),
                    {.level = Level::write, .request_rate = 0.1, .world = scripted_world}, {});
    const RunOptions options{.filters = {"given.body"}};
    return ibconform::Run(session.fabric, options).check().cases.at(0);
  }

  std::shared_ptr<ScriptedWorld> scripted_world = std::make_shared<ScriptedWorld>();
};

// It would take hours by a real clock: a request leaves every 10 s, and the poll lasts an hour.
TEST_F(Running, TheSameWorldGetsTheSameRequestsWithoutAnyWaiting) {
  const auto join_and_wait = [] {
    const Gid mgid{0xff12'0000'0000'0000, Guid{sa().run_tag()}};
    require_ok(sa().set(Query<McMemberRecord>()
                            .where(McMemberRecord::mgid, mgid)
                            .where(McMemberRecord::port_gid, here)
                            .where(McMemberRecord::join_state, join_state::full)));
    open_smps(0);
    Patience(std::chrono::hours(1)).poll(world(), [] {
      return !sa().get(Query<ClassPortInfo>()).ok();
    });
    about().expect(false, "to be confirmed");
  };
  const auto requests_with = [&](uint32_t draws) {
    scripted_world = std::make_shared<ScriptedWorld>();
    scripted_world->draws = draws;
    const CaseResult result = run(join_and_wait);
    EXPECT_EQ(result.verdict, Verdict::fail) << result.reason;
    EXPECT_EQ(result.findings.at(0).symptom, "to be confirmed");
    EXPECT_GE(result.seconds, 3600);
    EXPECT_GT(scripted_world->smp_ports, 0U);
    EXPECT_TRUE(scripted_world->sa.joined.empty());
    return scripted_world->sa.mads;
  };
  const std::vector<Bytes> first = requests_with(0);
  EXPECT_GT(first.size(), 300U);
  EXPECT_TRUE(requests_with(0) == first);
  EXPECT_FALSE(requests_with(7) == first);
}

TEST_F(Running, EachRunHasAMemoryOfItsOwn) {
  std::vector<int> counts;
  const auto count_twice = [&] {
    for (int time = 0; time < 2; ++time) counts.push_back(++per_run().get([] { return 0; }));
    held();
  };
  EXPECT_EQ(run(count_twice).verdict, Verdict::pass);
  EXPECT_EQ(run(count_twice).verdict, Verdict::pass);
  EXPECT_EQ(counts, (std::vector{1, 2, 1, 2}));
}

TEST_F(Running, ASecondAttemptAsksTheSaAgain) {
  // An SM whose activity cannot be read counts as busy, so a failure has to be confirmed.
  ScriptedSa& scripted = scripted_world->sa;
  scripted.fate = [](const SaHeader& request) {
    const bool is_sm_info = request[SaHeader::attribute] == SmInfoRecord::layout.attribute;
    return is_sm_info ? Status::no_records : Status::ok;
  };
  std::vector<size_t> sent;
  run([&] {
    const size_t before = scripted.received.size();
    sa().get(Query<ClassPortInfo>());
    sent.push_back(scripted.received.size() - before);
    about().expect(false, "wrong");
  });
  EXPECT_GT(sent.size(), 1U);
  EXPECT_EQ(sent, std::vector<size_t>(sent.size(), 1));
}

TEST_F(Running, ACaseThatExpectsNothingOrLacksWhatItNeedsIsSkipped) {
  EXPECT_EQ(run([] {}).verdict, Verdict::skipped);
  EXPECT_EQ(run([] { need(std::vector<int>(), "a number"); }).reason, "needs a number");
}

TEST_F(Running, AMatcherDescribesValuesAsPeopleKnowThem) {
  const CaseResult result = run([] {
    about().expect_that(uint8_t{9}, Le(uint8_t{4}), "too many");
    about().expect_that(Mtu::bytes_256, Eq(Mtu::bytes_4096), "too small");
    about().expect_that(2, Between(1, 3), "out of range");
  });
  EXPECT_EQ(result.verdict, Verdict::fail);
  ASSERT_EQ(result.findings.size(), 2U);
  EXPECT_EQ(result.findings[0].expected, "<= 4");
  EXPECT_EQ(result.findings[0].actual, "9");
  EXPECT_EQ(result.findings[1].expected, to_text(Mtu::bytes_4096));
}

TEST_F(Running, ASetHasAFindingForEachMemberThatIsWrong) {
  const CaseResult result = run([] {
    about().advisory().expect_set(std::multiset{Lid{11}, Lid{11}, Lid{13}, Lid{15}},
                                  {.must = {Lid{11}, Lid{12}}, .may = {Lid{13}, Lid{14}}},
                                  {.missing = "missing", .extra = "extra", .repeated = "repeated"});
  });
  std::vector<std::string> found;
  for (const Finding& finding : result.findings) {
    found.push_back(finding.symptom + ' ' + finding.object.text());
  }
  EXPECT_EQ(found, (std::vector<std::string>{"missing LID 12", "repeated LID 11", "extra LID 15"}));
  EXPECT_EQ(result.verdict, Verdict::warning);
}

}  // namespace ibconform::run_test
