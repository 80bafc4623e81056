#include "harness/trials/qualification.h"

#include <gtest/gtest.h>

#include "tools/lab/behaviour/tally.h"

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

}  // namespace ibconform::qualification_test
