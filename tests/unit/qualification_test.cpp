#include "harness/trials/qualification.h"

#include <gtest/gtest.h>
#include <infiniband/umad_sm.h>

#include "tools/lab/behaviour/tally.h"
#include "tools/lab/drawing/blanks.h"
#include "tools/lab/drawing/recipes.h"
#include "tools/lab/network/port_info.h"
#include "tools/lab/process/protocol.h"

namespace ibconform::qualification_test {

Verdict held(const char* id, Basis basis, bool advisory,
             const std::vector<std::string>& insisted = {},
             const std::vector<std::string>& advised = {}) {
  const Scope scope = std::string_view(id).starts_with("route.") ? Scope::fabric : Scope::sa;
  Results results{.cases = {{.check = {.id = id, .basis = basis, .scope = scope},
                             .verdict = Verdict::warning,
                             .findings = {{.symptom = "listed"}, {.advisory = advisory}}}}};
  hold_to_conventions(results, insisted, advised, {{.check = id, .symptom = "listed"}});
  return results.cases[0].verdict;
}

TEST(Qualification, ConventionsFailAndAdviceDoesNot) {
  EXPECT_EQ(held("path.mtu", Basis::convention, false), Verdict::fail);
  EXPECT_EQ(held("path.mtu", Basis::consistency, true), Verdict::fail);
  EXPECT_EQ(held("path.mtu", Basis::consistency, true, {}, {"path.*"}), Verdict::warning);
  EXPECT_EQ(held("route.balance", Basis::advice, false), Verdict::warning);
  EXPECT_EQ(held("route.deadlock", Basis::consistency, true), Verdict::warning);
  EXPECT_EQ(held("route.deadlock", Basis::consistency, true, {"route.*"}), Verdict::fail);
}

TEST(Qualification, KeepsASkipOnlyIfNoScenarioRanTheCase) {
  const auto trial = [](const char* name, Verdict verdict) {
    return Trial{.name = name,
                 .command = "again",
                 .results = {.cases = {{.check = {.id = "a"}, .variant = "x y", .verdict = verdict},
                                       {.check = {.id = "b"}, .verdict = Verdict::skipped}}}};
  };
  const Results all =
      combined_results({trial("one", Verdict::skipped), trial("two", Verdict::fail)}, {});
  ASSERT_EQ(all.cases.size(), 2U);
  EXPECT_EQ(all.cases[0].name(), "a/two/x y");
  EXPECT_TRUE(all.cases[0].reason.ends_with("again --filter 'a/x y'"));
  EXPECT_EQ(all.cases[1].name(), "b/one");
}

// One step, after which the SM has written this file.
std::string transcript_with(const std::string& file) {
  lab::Transcript transcript;
  for (const lab::Sample& sample :
       {lab::Sample{.attribute = lab::state_of_sms},
        lab::Sample{.channel = lab::Channel::file, .attribute = "dump", .value = file}}) {
    transcript[key_of(sample)] = sample;
  }
  return packed(transcript);
}

std::vector<std::string> suspects_after(const std::vector<std::string>& old_files,
                                        const std::vector<std::string>& new_files) {
  lab::Tally tally;
  for (const std::string& file : new_files) tally.add_new(transcript_with(file));
  for (const std::string& file : old_files) tally.add_old(transcript_with(file));
  std::vector<std::string> found;
  for (const lab::Discrepancy& each : tally.suspects()) {
    found.push_back(each.field + ' ' + each.before + ' ' + each.after);
  }
  return found;
}

TEST(Tally, ChanceInOneFieldHidesNoOther) {
  EXPECT_EQ(suspects_after({"time=1 sl=0", "time=2 sl=0"}, {"time=3 sl=1", "time=4 sl=1"}),
            std::vector<std::string>{"sl sl=0 sl=1"});
}

TEST(Tally, AFieldThatVariesInOneRecordIsChanceInTheOthers) {
  EXPECT_TRUE(suspects_after({"sl=0\nsl=0", "sl=1\nsl=0"}, {"sl=0\nsl=1"}).empty());
}

TEST(Tally, TheNewBuildMayVaryButNeverGiveTheOldValue) {
  EXPECT_EQ(suspects_after({"sl=0", "sl=0"}, {"sl=1", "sl=2"}).size(), 1U);
  EXPECT_TRUE(suspects_after({"sl=0", "sl=0"}, {"sl=1", "sl=0"}).empty());
}

TEST(Tally, ShowsNoKeyOfAFile) {
  EXPECT_EQ(suspects_after({"id=1 key=0x1 pkey=0x1"}, {"id=1 key=0x2 pkey=0x2"}),
            (std::vector<std::string>{"key (withheld) (withheld)", "pkey pkey=0x1 pkey=0x2"}));
}

std::vector<std::string> fields_that_differ(const lab::Programmed& before,
                                            const lab::Programmed& after) {
  const auto transcript_of = [](const lab::Programmed& set) {
    const lab::Sample state{.attribute = lab::state_of_sms};
    const lab::Sample sample{.channel = lab::Channel::hardware,
                             .code = UMAD_SM_ATTR_SM_INFO,
                             .value = std::string(lab::bytes_of(set))};
    return lab::Transcript{{key_of(state), state}, {key_of(sample), sample}};
  };
  std::vector<std::string> fields;
  for (const auto& each : discrepancies(transcript_of(before), transcript_of(after)))
    fields.push_back(each.field);
  return fields;
}

TEST(Discrepancies, ASetDiffersInItsPaddingOrInBeingSentAgain) {
  using Fields = std::vector<std::string>;
  lab::Programmed leaky{};
  leaky.data.back() = 1;
  const lab::Programmed left_alone{.is_of_this_step = 0};
  EXPECT_EQ(fields_that_differ({}, {}), Fields{});
  EXPECT_EQ(fields_that_differ({}, leaky), Fields{"reserved"});
  EXPECT_EQ(fields_that_differ(left_alone, {}), Fields{"sending"});
  EXPECT_EQ(fields_that_differ(left_alone, leaky), Fields{"reserved"});
}

TEST(Discrepancies, APortThatIsUnsettledHasOneOtherSetting) {
  for (uint64_t choice = 0; choice < 20; ++choice) {
    PortInfoRecord port;
    lab::change_a_setting(port.bytes.data() + PortInfoRecord::mkey.offset / 8, true, choice);
    const auto differs = [&](const Field* field) { return !field->zero_in(port.bytes); };
    EXPECT_EQ(std::ranges::count_if(PortInfoRecord::layout.fields, differs), 1);
  }
}

TEST(Recipes, BlanksGiveEveryChoiceAndNoOther) {
  const lab::Lists lists{{"far-host", {"a", "b{0-1}"}}, {"none", {}}};
  lab::Dice dice(1);
  std::set<std::string> seen;
  for (int draw = 0; draw < 200; ++draw)
    seen.insert(filled_in("<{|{far-host}|{none}|x}>", lists, dice).value_or("left out"));
  EXPECT_EQ(seen, (std::set<std::string>{"<>", "<a>", "<b0>", "<b1>", "<x>", "left out"}));
  EXPECT_THROW(filled_in("{typo}", lists, dice), std::logic_error);
  EXPECT_THROW(filled_in("{a|b", lists, dice), std::logic_error);
}

std::string outline_of(const lab::DrawnScenario& drawn) {
  const lab::Blueprint& blueprint = drawn.scenario.blueprint;
  return lab::sm_config_text({}, blueprint.settings, "") + blueprint.partitions +
         lab::exact_name(blueprint.sm) + (drawn.drill ? file_text(*drawn.drill) : "");
}

TEST(Recipes, EachSeedDrawsAWholeFabricOfItsOwn) {
  for (const lab::Recipe& recipe : lab::built_in_recipes()) {
    const std::string name = recipe.names().at(0);
    std::set<std::string> outlines;
    constexpr uint64_t seeds = 60;
    for (uint64_t seed = 0; seed < seeds; ++seed) {
      const lab::DrawnScenario drawn = draw_scenario(recipe, name, seed);
      const lab::Blueprint& blueprint = drawn.scenario.blueprint;
      std::set<Guid> reached;
      for (const PortAddress port : lab::end_ports_reached_from(blueprint.fabric, blueprint.sm))
        reached.insert(port.node);
      EXPECT_EQ(reached.size(), blueprint.fabric.nodes.size()) << name << ", seed " << seed;
      outlines.insert(outline_of(drawn));
    }
    EXPECT_EQ(outlines.size(), seeds) << name;
    EXPECT_TRUE(outlines.contains(outline_of(draw_scenario(recipe, name, 0)))) << name;
  }
}

}  // namespace ibconform::qualification_test
