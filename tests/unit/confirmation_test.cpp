#include "harness/runner/confirmation.h"

#include <gtest/gtest.h>

#include "harness/results/circumstance.h"

namespace ibconform::confirmation_test {

using namespace std::chrono_literals;

constexpr Weather calm{.began_quietly = true, .quiet = 2s};
constexpr Weather watchful{.began_quietly = true, .sm_was_active = true, .quiet = 2s};
constexpr Weather sweeping{.sm_was_active = true, .sm_swept = true};
constexpr Weather handover{.sm_was_active = true, .sm_swept = true, .sa_was_away = true};

// Each letter is a port, and its code is its LID. A capital is a switch, and "i" is in Init.
auto tables_of(std::string_view in_nodes, std::string_view in_ports) {
  std::vector<NodeRecord> nodes;
  std::vector<PortInfoRecord> ports;
  for (const unsigned char name : in_nodes) {
    nodes.push_back(
        NodeRecord()
            .set(NodeRecord::lid, Lid{name})
            .set(NodeRecord::port_guid, Guid{name})
            .set(NodeRecord::node_type, name < 'a' ? NodeType::switch_node : NodeType::adapter));
  }
  for (const unsigned char name : in_ports) {
    ports.push_back(
        PortInfoRecord()
            .set(PortInfoRecord::lid, Lid{name})
            .set(PortInfoRecord::port_state, name == 'i' ? PortState::init : PortState::active));
  }
  return std::pair(nodes, ports);
}

void show(Motion& motion, std::string_view in_nodes, std::string_view in_ports,
          Clock::time_point now = {}, bool torn = false) {
  const auto [nodes, ports] = tables_of(in_nodes, in_ports);
  motion.observe({nodes, ports, {}, torn}, now);
}

void probe(Motion& motion, char name, Clock::time_point now) {
  const auto [nodes, ports] = tables_of({&name, 1}, {&name, 1});
  motion.observe_at(static_cast<Lid>(name), {nodes, ports}, now);
}

Subject port_named(char name) { return NamedPort{.lid = static_cast<Lid>(name)}; }

class Confirming : public ::testing::Test {
 protected:
  // "." is no finding, "k" a known deviation, "?" a finding about no port, and "+" puts the ports
  // that follow into the finding before it.
  Attempt attempt_of(std::string_view word) const {
    CaseResult result{.check = check, .verdict = Verdict::pass, .abandoned = abandons};
    for (const char name : word.substr(0, word.find('+'))) {
      if (name == '.') continue;
      result.findings.push_back({.symptom = name == 'k' ? "listed" : "wrong",
                                 .request = request,
                                 .object = name == '?' ? Subject("all") : port_named(name),
                                 .circumstances = circumstances});
    }
    for (size_t index = word.find('+'); index != word.npos && ++index < word.size();)
      result.findings.back().affected.push_back(port_named(word[index]));
    judge(result, deviations);
    return {result, consulted, reply_bytes, table_bytes};
  }

  // One word an attempt, the last repeated. The ports in `flapping` come or go in each attempt.
  CaseResult after(const std::vector<std::string>& words, Weather weather,
                   const std::string& flapping = "") {
    Confirmation confirmation(deviations, false);
    const std::string still = "Sabciz";
    if (!motion.has_reading()) show(motion, still + flapping, still + flapping, now);
    weather.patience = 5s;
    for (attempts = 0; !confirmation.settled(); ++attempts) {
      weather.since = now += 10ms;
      confirmation.observe(attempt_of(words[std::min(attempts, words.size() - 1)]));
      const std::string present = still + (attempts % 2 ? flapping : "");
      if (!flapping.empty()) show(motion, present, present, now);
      for (const Clock::time_point start = now; now == start || confirmation.wants_time();) {
        weather.now = now += 250ms;
        for (const char name : probed) probe(motion, name, now);
        confirmation.weigh(motion, weather, now - start);
      }
      confirmation.close(motion, weather);
    }
    forgiven = confirmation.passing(motion);
    return confirmation.conclusion(motion);
  }

  Motion motion;
  Clock::time_point now{1h};
  std::vector<Deviation> deviations{{.check = "rule", .symptom = "listed"}};
  Check check{.id = "rule"};
  std::string request;
  std::vector<Circumstance> circumstances;
  Layouts consulted;
  size_t reply_bytes = 0;
  size_t table_bytes = 0;
  bool abandons = false;
  std::string probed = "ai";
  size_t attempts = 0;
  std::vector<Passing> forgiven;
};

TEST_F(Confirming, OneMismatchOnACalmFabricFailsWithoutARepeat) {
  EXPECT_EQ(after({"a", "."}, calm).verdict, Verdict::fail);
  EXPECT_EQ(attempts, 1U);
}

TEST_F(Confirming, APortsOwnChangeExcusesIt) {
  EXPECT_EQ(after({"x", "."}, sweeping, "x").verdict, Verdict::pass);
  ASSERT_EQ(forgiven.size(), 1U);
  EXPECT_TRUE(forgiven[0].excused);
  EXPECT_EQ(after({"x"}, sweeping, "xy").verdict, Verdict::pass);
  EXPECT_EQ(after({"kx", "ky"}, sweeping, "xy").verdict, Verdict::known);
}

TEST_F(Confirming, AnotherPortsChangeDoesNot) {
  EXPECT_EQ(after({"a", "."}, sweeping, "x").verdict, Verdict::error);
  EXPECT_EQ(after({"x+a", "."}, sweeping, "x").verdict, Verdict::error);
  EXPECT_EQ(after({"ka", "kb", "ka", "kb", "k"}, sweeping, "x").verdict, Verdict::error);
}

TEST_F(Confirming, AMoveMayDisguiseAKnownDeviationInTheSameAnswer) {
  request = "the query";
  EXPECT_EQ(after({"a", "k"}, sweeping).verdict, Verdict::error);
  EXPECT_EQ(after({"a", "."}, sweeping, "x").verdict, Verdict::error);
  EXPECT_EQ(after({"a", "k"}, sweeping, "x").verdict, Verdict::known);
}

TEST_F(Confirming, ASweepAloneIsNoExcuse) {
  EXPECT_EQ(after({"a", "."}, sweeping).verdict, Verdict::error);
  EXPECT_EQ(after({"?", "."}, sweeping).verdict, Verdict::error);
  EXPECT_EQ(after({"a", "."}, watchful).verdict, Verdict::error);
  EXPECT_EQ(after({"a", "b", "."}, watchful).verdict, Verdict::fail);
}

TEST_F(Confirming, ButForAFieldThatSweepsDealOutAndOnlyIfItComesRight) {
  circumstances = {Circumstance::dealt_out_by_sweeps};
  EXPECT_EQ(after({"a", "."}, sweeping).verdict, Verdict::pass);
  EXPECT_EQ(after({"a", "."}, watchful).verdict, Verdict::error);
  EXPECT_EQ(after({"a"}, sweeping).verdict, Verdict::fail);
}

TEST_F(Confirming, AHostMayEndItsSubscriptionUnseenButWhatLastsFails) {
  consulted = {&InformInfoRecord::layout};
  EXPECT_EQ(after({"a", "."}, calm).verdict, Verdict::pass);
  EXPECT_EQ(after({"a"}, calm).verdict, Verdict::fail);
}

TEST_F(Confirming, AnExcuseEnds) {
  EXPECT_EQ(after({"x", "."}, sweeping, "x").verdict, Verdict::pass);
  now += 1min;
  EXPECT_EQ(after({"x", "."}, sweeping).verdict, Verdict::error);
}

TEST_F(Confirming, AHandoverExcusesOnlyWhatGoesAway) {
  EXPECT_EQ(after({"a", "."}, handover).verdict, Verdict::pass);
  EXPECT_NE(after({"a"}, handover).verdict, Verdict::pass);
}

TEST_F(Confirming, AHostsMoveExcusesASwitchOnlyForItsForwardingTables) {
  EXPECT_EQ(after({"S", "."}, sweeping, "x").verdict, Verdict::error);
  consulted = {&LinearForwardingRecord::layout};
  EXPECT_EQ(after({"S", "."}, sweeping, "x").verdict, Verdict::pass);
  EXPECT_EQ(after({"S"}, sweeping, "x").verdict, Verdict::fail);
}

TEST_F(Confirming, OnlyASwitchsMoveExcusesThePathsOfOthers) {
  consulted = {&PathRecord::layout};
  EXPECT_EQ(after({"a", "."}, sweeping, "x").verdict, Verdict::error);
  EXPECT_EQ(after({"a", "."}, sweeping, "T").verdict, Verdict::pass);
  consulted = {&NodeRecord::layout};
  EXPECT_EQ(after({"a", "."}, sweeping, "T").verdict, Verdict::error);
}

TEST_F(Confirming, AStallAfterAMoveIsNotTakenForRestButWhatLastsFails) {
  consulted = {&PathRecord::layout};
  EXPECT_EQ(after({"a", "a", "a", "."}, watchful, "T").verdict, Verdict::pass);
  EXPECT_EQ(after({"a"}, watchful, "T").verdict, Verdict::fail);
  now += 1min;
  EXPECT_EQ(after({"a", "a", "a", "."}, watchful).verdict, Verdict::fail);
}

TEST_F(Confirming, APortThatIsStuckFailsAtTheSecondAttemptThoughTheSmNeverRests) {
  EXPECT_EQ(after({"i"}, sweeping, "x").verdict, Verdict::fail);
  EXPECT_EQ(attempts, 2U);
}

TEST_F(Confirming, APortThatNobodyWatchedMustBeWrongEveryTimeAmidMotion) {
  EXPECT_NE(after({"b", "b", "b", "."}, sweeping, "x").verdict, Verdict::fail);
  EXPECT_EQ(after({"b"}, sweeping, "x").verdict, Verdict::fail);
  now += 1min;
  EXPECT_EQ(after({"b", "b", "b", "."}, sweeping).verdict, Verdict::fail);
}

TEST_F(Confirming, WhatHoldsStillIsJudgedAloneAmidMotion) {
  const CaseResult result = after({"xa", "ya"}, sweeping, "xy");
  EXPECT_EQ(result.verdict, Verdict::fail);
  ASSERT_EQ(result.findings.size(), 1U);
  EXPECT_EQ(result.findings[0].object, port_named('a'));
  EXPECT_EQ(after({"x+a", "a"}, sweeping, "xy").verdict, Verdict::fail);
}

TEST_F(Confirming, AHostThatLeftForGoodIsJudged) {
  show(motion, "ax", "ax", now);
  show(motion, "a", "a", now);
  const Clock::time_point left = now;
  EXPECT_EQ(after({"x"}, sweeping).verdict, Verdict::fail);
  EXPECT_GE(now - left, 5s);
}

TEST_F(Confirming, ACostlyCaseIsNotRepeatedForAPortThatMoved) {
  reply_bytes = 1 << 20;
  EXPECT_EQ(after({"x"}, sweeping, "x").verdict, Verdict::pass);
  EXPECT_EQ(attempts, 1U);
  EXPECT_EQ(after({"xa"}, sweeping, "x").verdict, Verdict::fail);
}

TEST_F(Confirming, AWarningIsRepeatedOnceAfterASweepAndOtherwiseNot) {
  check.basis = Basis::advice;
  EXPECT_EQ(after({"a"}, watchful).verdict, Verdict::warning);
  EXPECT_EQ(attempts, 1U);
  EXPECT_EQ(after({"?"}, sweeping).verdict, Verdict::warning);
  EXPECT_EQ(attempts, 2U);
  EXPECT_EQ(after({"a", "."}, sweeping).verdict, Verdict::pass);
  EXPECT_FALSE(forgiven.at(0).excused);
}

TEST_F(Confirming, LargeTablesAreReadAgainForAFailureButNotForAWarning) {
  table_bytes = 1 << 20;
  EXPECT_EQ(after({"a"}, sweeping, "x").verdict, Verdict::fail);
  EXPECT_EQ(attempts, 2U);
  check.basis = Basis::advice;
  EXPECT_EQ(after({"xa"}, sweeping, "x").findings.size(), 1U);
  EXPECT_EQ(attempts, 1U);
}

TEST_F(Confirming, ACaseThatNeverGotToItsEndDoesNotPass) {
  abandons = true;
  EXPECT_EQ(after({"x"}, sweeping, "x").verdict, Verdict::error);
}

TEST(Motion, NewSettingsAreAChangeButNoMove) {
  Motion motion;
  const auto node = NodeRecord().set(NodeRecord::lid, Lid{'a'});
  auto port = PortInfoRecord().set(PortInfoRecord::lid, Lid{'a'});
  motion.observe({{&node, 1}, {&port, 1}}, {});
  motion.observe({{&node, 1}, {&port.set(PortInfoRecord::mkey_violations, 1), 1}}, {});
  EXPECT_EQ(motion.history(Lid{'a'}).altered, Motion::never);
  motion.observe({{&node, 1}, {&port.set(PortInfoRecord::master_sm_sl, 1), 1}}, {});
  EXPECT_NE(motion.history(Lid{'a'}).altered, Motion::never);
  EXPECT_EQ(motion.last_move(), Motion::never);
}

TEST(Motion, ARecordThatOneTableDropsIsNoChange) {
  Motion motion;
  show(motion, "ab", "ab");
  show(motion, "a", "ab");
  show(motion, "ab", "ab");
  EXPECT_EQ(std::max(motion.last_move(), motion.last_alteration()), Motion::never);
  show(motion, "ab", "a");
  EXPECT_EQ(motion.moved_since(Motion::never), std::set{Lid{'b'}});
}

TEST(Motion, UnlessTheSmWasAtWorkBetweenTheTables) {
  Motion motion;
  show(motion, "a", "ab", {}, true);
  show(motion, "ab", "ab");
  EXPECT_NE(motion.history(Lid{'b'}).altered, Motion::never);
  EXPECT_EQ(motion.history(Lid{'a'}).altered, Motion::never);
}

TEST(Motion, OnePortCanBeReadAlone) {
  Motion motion;
  show(motion, "abc", "abc");
  motion.observe_at(Lid{'b'}, {}, {});
  EXPECT_EQ(motion.moved_since(Motion::never), std::set{Lid{'b'}});
}

}  // namespace ibconform::confirmation_test
