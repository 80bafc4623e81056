#include "tools/lab/drills/drill.h"

#include <gmock/gmock.h>

#include "harness/runner/doubts.h"
#include "tools/lab/drills/plan.h"
#include "tools/lab/sm/timers.h"

namespace ibconform::lab::drill_test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Drill drill_of(const std::string& text) { return parse_drill({"dir/mine.drill", text}); }

std::vector<std::string> texts_of(const std::vector<Step>& steps) {
  std::vector<std::string> texts;
  texts.reserve(steps.size());
  for (const Step& step : steps) texts.push_back(step.text());
  return texts;
}

TEST(DrillFile, ReadsStepsHoweverTheyAreTyped) {
  const Drill drill = drill_of(
      "About Two  things\r\n\r\n  CUT\t@Trunk ;Power-Off Node01; # why\r\n"
      "Repeat 2\r\n restart @MASTER Cold\r\nEND\r\n");
  EXPECT_EQ(drill.name, "mine");
  EXPECT_EQ(drill.about, "Two  things");
  EXPECT_THAT(texts_of(drill.steps), ElementsAre("cut @trunk; power-off Node01",
                                                 "restart @master cold", "restart @master cold"));
  EXPECT_EQ(texts_of(drill_of(file_text(drill)).steps), texts_of(drill.steps));
}

TEST(DrillFile, NamesTheLineOfAMistake) {
  const std::pair<const char*, const char*> cases[] = {
      {"split\nexplode @host", "mine.drill:2: there is no event 'explode'"},
      {"cut", ":1: 'cut' takes 1 operand"},
      {"split\nrepeat 2\njoin", ":2: this 'repeat' has no 'end'"},
      {"end", ":1: this 'end' has no 'repeat'"},
      {"repeat 1000\nsplit\njoin\nend", ":4: a drill may have 1000 steps"},
      {"add-partitions many", ":1: 'many' is not a number"},
      {"set log_file /etc/passwd", ":1: a drill cannot set this option"},
      {"set event_plugin_name x", ":1: a drill cannot set this option"},
      {"split; random 3", ":1: 'random' needs a line of its own"},
      {"ignore @host Put PortInfo", ":1: the method must be Get or Set"},
      {"refuse @host Set Luck", ":1: the attribute must be one of NodeDescription, "},
      {"cut \"leaf 1", ":1: a quote is not closed"},
      {"cut \"\"", ":1: there is nothing between the quotes"},
      {"set log_prefix \"a#b\"", ":1: an options file cannot hold this value"},
      {"split;;join", ":1: there is no event ''"},
      {"about nothing", ":1: the drill has no steps"}};
  for (const auto& each : cases) {
    EXPECT_THAT([&] { drill_of(each.first); }, ThrowsMessage<UsageError>(HasSubstr(each.second)));
  }
}

TEST(DrillFile, TakesAnyNameBetweenQuotes) {
  const Drill drill = drill_of(R"(reboot "MF0;sw #1 ""a"""; cut "h3 mlx5_0":1 # it's "why)");
  for (const Drill& each : {drill, drill_of(file_text(drill))}) {
    EXPECT_THAT(each.steps.at(0).acts.at(0).operands, ElementsAre(R"(MF0;sw #1 "a")"));
    EXPECT_THAT(each.steps.at(0).acts.at(1).operands, ElementsAre("h3 mlx5_0:1"));
  }
}

TEST(DrillTimers, AreOnlyEverShortened) {
  const SmOptions usual = with_quick_timers({}, 10);
  EXPECT_EQ(usual.number("sweep_interval"), 1U);
  EXPECT_LT(seconds_to_notice(usual), 1);
  const SmOptions own{
      {"polling_retry_number", "0"}, {"sminfo_polling_timeout", "50"}, {"sweep_interval", "0"}};
  EXPECT_EQ(with_quick_timers(own, 10), own);
}

TEST(DrillDoubts, OnlyTheSmsWorkExcusesAFindingThatGoes) {
  const Finding one{.symptom = "stale", .object = "one port"};
  const Finding other{.symptom = "stale", .object = "another port"};
  const auto weighed = [&](Doubts::Work first, Doubts::Work second) {
    Doubts doubts;
    doubts.weigh({{"drill.hardware", {one}}}, first);
    doubts.weigh({{"drill.hardware", {other}}}, second);
    return std::pair(doubts.unexplained().size(), doubts.mended().size());
  };
  EXPECT_THAT(weighed({5, 5}, {5, 5}), testing::Pair(1U, 0U));
  EXPECT_THAT(weighed({5, 5}, {6, 6}), testing::Pair(0U, 1U));
  EXPECT_THAT(weighed({5, 5, true}, {5, 5}), testing::Pair(0U, 1U));
}

TEST(DrillFile, NeverShowsAKey) {
  EXPECT_EQ(drill_of("set SM_Key 0x1234").steps[0].text(), "set sm_key (hidden)");
}

TEST(DrillPlan, PlaysASwitchOfEachTierOrThoseToLose) {
  const Drill drill = drill_of("reboot @switch");
  const Blueprint tree = fat_tree(100);
  EXPECT_THAT(texts_of(planned(drill, tree, {}).steps),
              ElementsAre("reboot @tier1", "reboot @tier2"));
  EXPECT_THAT(texts_of(planned(drill, built_in_fabric("plain"), {.lose = {"edge"}}).steps),
              ElementsAre("reboot edge"));
}

TEST(DrillPlan, TellsAWrongNameFromARoleThatNobodyFills) {
  const Blueprint plain = built_in_fabric("plain");
  EXPECT_THAT([&] { planned(drill_of("split\nreboot nobody"), plain, {}); },
              ThrowsMessage<UsageError>(HasSubstr("mine.drill:2:")));
  EXPECT_THROW(planned(drill_of("kill node01"), plain, {}), UsageError);
  EXPECT_THROW(planned(drill_of("replace leaf1"), plain, {}), UsageError);
  EXPECT_THROW(planned(drill_of("cut @trunk6"), plain, {}), Unfit);
}

TEST(DrillCast, KeepsTheSmsOutOfHarmsWay) {
  const Blueprint tree = fat_tree(100);
  const Cast cast(tree, true);
  const auto leaf_of = [&](PortAddress host) { return tree.fabric.at(host).peer->node; };
  ASSERT_EQ(cast.sms().size(), 2U);
  EXPECT_NE(leaf_of(cast.sms()[0]), leaf_of(cast.sms()[1]));
  EXPECT_NE(leaf_of(cast.cable("@host1")), leaf_of(cast.cable("@host2")));
  for (const PortAddress sm : cast.sms()) {
    EXPECT_NE(cast.nodes("@tier1")[0], leaf_of(sm));
    EXPECT_THAT(cast.nodes("@hosts"), testing::Not(testing::Contains(sm.node)));
  }
}

TEST(RandomDrill, DependsOnTheSeedAloneAndFitsTheFabric) {
  const Drill drill = drill_of("random 30");
  for (const Blueprint& fabric : {built_in_fabric("demo"), fat_tree(3)}) {
    for (unsigned seed = 1; seed < 20; ++seed) {
      const Drill drawn = planned(drill, fabric, {.seed = seed});
      const auto texts = texts_of(drawn.steps);
      EXPECT_EQ(texts, texts_of(planned(drill, fabric, {.seed = seed}).steps));
      EXPECT_NE(texts, texts_of(planned(drill, fabric, {.seed = seed + 1}).steps));
      EXPECT_EQ(texts, texts_of(planned(drill_of(file_text(drawn)), fabric, {}).steps));
    }
  }
}

}  // namespace ibconform::lab::drill_test
