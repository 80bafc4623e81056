#include "harness/runner/confirmation.h"

#include <gtest/gtest.h>

namespace ibconform {
namespace {

constexpr Weather calm{};
constexpr Weather watchful{.sm_was_active = true};
constexpr Weather sweeping{.sm_was_active = true, .sm_swept = true};
constexpr Weather changing{.tables_changed = true, .sm_was_active = true, .sm_swept = true};
constexpr Weather restless_tables{.tables_changed = true};

// Each letter is a host, and its code is its LID.
void show(Motion& motion, std::string_view in_nodes, std::string_view in_ports) {
  std::vector<NodeRecord> nodes;
  std::vector<PortInfoRecord> ports;
  for (const unsigned char host : in_nodes) {
    nodes.push_back(
        NodeRecord().set(NodeRecord::lid, Lid{host}).set(NodeRecord::port_guid, Guid{host}));
  }
  for (const unsigned char host : in_ports) {
    ports.push_back(PortInfoRecord().set(PortInfoRecord::lid, Lid{host}));
  }
  motion.observe(nodes, ports, {});
}

Finding about(char host) {
  return {.symptom = "wrong", .object = NamedPort{.lid = static_cast<Lid>(host)}};
}

class Confirming : public ::testing::Test {
 protected:
  // One word an attempt, the last repeated: "." passes, and any other fails for those hosts.
  // The hosts in `flapping` come or go between any two attempts.
  CaseResult after(const std::vector<std::string>& attempts, Weather weather,
                   const std::string& flapping = "") {
    Confirmation confirmation(motion, deviations);
    if (!flapping.empty()) show(motion, "abc" + flapping, "abc" + flapping);
    for (size_t index = 0; !confirmation.settled(); ++index) {
      CaseResult outcome{.check = {.id = "rule"}, .verdict = Verdict::pass, .abandoned = abandons};
      for (const char host : attempts[std::min(index, attempts.size() - 1)]) {
        if (host == 'k') outcome.findings.push_back({.symptom = "listed"});
        if (host != 'k' && host != '.') outcome.findings.push_back(about(host));
      }
      judge(outcome, deviations);
      confirmation.observe(outcome);
      const std::string present = "abc" + (index % 2 ? flapping : "");
      if (!flapping.empty()) show(motion, present, present);
      confirmation.weigh(weather);
    }
    forgiven = confirmation.forgiven().size();
    return confirmation.conclusion();
  }

  Motion motion;
  std::vector<Deviation> deviations{{.check = "rule", .symptom = "listed"}};
  bool abandons = false;
  size_t forgiven = 0;
};

TEST_F(Confirming, OneMismatchOnACalmFabricFails) {
  EXPECT_EQ(after({"a", "."}, calm).verdict, Verdict::fail);
}

TEST_F(Confirming, AMismatchThatAChangeExplainsIsForgivenAndCounted) {
  EXPECT_EQ(after({"a", "b", "."}, changing).verdict, Verdict::pass);
  EXPECT_EQ(forgiven, 2U);
  EXPECT_EQ(after({"a", "."}, {.sa_was_away = true}).verdict, Verdict::pass);
}

TEST_F(Confirming, AHostThatLeavesAndReturnsUnseenIsNoFailure) {
  EXPECT_EQ(after({"a", "a", ".", "a", "."}, sweeping).verdict, Verdict::pass);
  EXPECT_EQ(forgiven, 1U);
}

TEST_F(Confirming, AnSaThatIsWrongOnlySometimesIsNotHidden) {
  EXPECT_EQ(after({"a", ".", ".", "b", "."}, watchful).verdict, Verdict::fail);
  EXPECT_EQ(after({"a", ".", "b", "."}, restless_tables).verdict, Verdict::fail);
  EXPECT_EQ(after({"a", "."}, watchful).verdict, Verdict::warning);
}

TEST_F(Confirming, SweepsDoNotHideWhatIsAlwaysWrong) {
  EXPECT_EQ(after({"a"}, sweeping).verdict, Verdict::fail);
  EXPECT_EQ(after({"a"}, changing).verdict, Verdict::fail);
}

TEST_F(Confirming, WhatMovesIsNotJudged) {
  EXPECT_EQ(after({"x", "y"}, changing, "xy").verdict, Verdict::pass);
  EXPECT_EQ(after({"x"}, changing, "xy").verdict, Verdict::pass);
  EXPECT_EQ(after({"kx", "ky"}, changing, "xy").verdict, Verdict::known);
}

TEST_F(Confirming, WhatHoldsStillIsJudgedAloneAmidMotion) {
  const CaseResult result = after({"xa", "ya"}, changing, "xy");
  EXPECT_EQ(result.verdict, Verdict::fail);
  ASSERT_EQ(result.findings.size(), 1U);
  EXPECT_EQ(result.findings[0].object, about('a').object);
}

TEST_F(Confirming, AHostThatLeftForGoodIsJudged) {
  show(motion, "ax", "ax");
  show(motion, "a", "a");
  EXPECT_EQ(after({"x"}, changing).verdict, Verdict::fail);
}

TEST_F(Confirming, MismatchesThatWanderAmongStillHostsAreAnError) {
  EXPECT_EQ(after({"ka", "kb"}, changing, "x").verdict, Verdict::error);
}

TEST_F(Confirming, ACaseThatNeverGotToItsEndDoesNotPass) {
  abandons = true;
  EXPECT_EQ(after({"x"}, changing, "x").verdict, Verdict::error);
}

TEST(Motion, NewSettingsAreAChangeButNoMove) {
  Motion motion;
  const auto node = NodeRecord().set(NodeRecord::lid, Lid{'a'});
  auto port = PortInfoRecord().set(PortInfoRecord::lid, Lid{'a'});
  motion.observe({&node, 1}, {&port, 1}, {});
  motion.observe({&node, 1}, {&port.set(PortInfoRecord::mkey_violations, 1), 1}, {});
  EXPECT_FALSE(motion.moved_after(1, about('a')));
  motion.observe({&node, 1}, {&port.set(PortInfoRecord::master_sm_sl, 1), 1}, {});
  EXPECT_TRUE(motion.moved_after(1, about('a')));
  EXPECT_FALSE(motion.seen());
}

TEST(Motion, APortShortOfActiveHoldsStillOnlyOnceTheSmDoes) {
  Motion motion;
  const auto port = PortInfoRecord()
                        .set(PortInfoRecord::lid, Lid{'a'})
                        .set(PortInfoRecord::port_state, PortState::init);
  for (int reading = 0; reading < 2; ++reading) motion.observe({}, {&port, 1}, {});
  EXPECT_FALSE(motion.moved_after(1, about('a')));
  motion.note_sweep();
  EXPECT_TRUE(motion.moved_after(1, about('a')));
}

TEST(Motion, ARecordThatOneTableDropsIsNoMotion) {
  Motion motion;
  show(motion, "ab", "ab");
  show(motion, "a", "ab");
  show(motion, "ab", "ab");
  EXPECT_FALSE(motion.seen());
  show(motion, "ab", "a");
  EXPECT_TRUE(motion.involves(about('b')));
  EXPECT_FALSE(motion.involves(about('a')));
}

}  // namespace
}  // namespace ibconform
