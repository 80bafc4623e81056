#include "harness/results/deviations.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "harness/base/json_file.h"
#include "harness/results/deviation_lists.h"

namespace ibconform {
namespace {

const std::vector<Check> checks = {{.id = "path.mtu"}, {.id = "path.mtu.best"}};

// One entry. `members` come on line 2.
std::vector<Deviation> entries(const std::string& members, const SmProfile& sm,
                               const std::string& scenario = "") {
  const std::string start = R"({"format": "ibconform-deviations", "version": 1, "deviations": [{)";
  const std::string end = R"(, "summary": "It is so.", "evidence": "It was seen."}]})";
  return parse_deviations({"site.json", start + '\n' + members + end}, checks, {sm, scenario});
}

Deviation entry(const std::string& members) { return entries(members, assumed_sm).at(0); }

bool explains(const Deviation& deviation, const char* id, const char* variant,
              const char* symptom) {
  return deviation.explains({.check = {.id = id}, .variant = variant}, {.symptom = symptom});
}

TEST(Deviation, ExplainsOnlyTheWholeSymptomOfItsOwnCheck) {
  const Deviation deviation = entry(R"("check": "path.mtu", "symptom": "too large")");
  EXPECT_TRUE(explains(deviation, "path.mtu", "", "too large"));
  EXPECT_TRUE(explains(deviation, "path.mtu", "less", "too large"));
  EXPECT_FALSE(explains(deviation, "path.mtu.best", "", "too large"));
  for (const char* symptom : {"too", "too large by far", "far too large", ""}) {
    EXPECT_FALSE(explains(deviation, "path.mtu", "", symptom)) << symptom;
  }
}

TEST(Deviation, HasGlobsInItsVariantsAndNoneInItsSymptom) {
  const Deviation deviation =
      entry(R"("check": "path.mtu", "variants": ["less_*", "best"], "symptom": "*")");
  EXPECT_TRUE(explains(deviation, "path.mtu", "less_2048", "*"));
  EXPECT_TRUE(explains(deviation, "path.mtu", "best", "*"));
  EXPECT_FALSE(explains(deviation, "path.mtu", "best_2048", "*"));
  EXPECT_FALSE(explains(deviation, "path.mtu", "", "*"));
  EXPECT_FALSE(explains(deviation, "path.mtu", "best", "too large"));
}

TEST(Deviation, LetterCaseAndStraySpacesChangeNothing) {
  const Deviation deviation =
      entry(R"("check": " Path.MTU ", "variants": [" LESS "], "symptom": " mtu Is wrong ")");
  EXPECT_TRUE(explains(deviation, "path.mtu", "less", "MTU is wrong"));
}

CaseResult judged(Verdict ended, const std::vector<Finding>& findings,
                  Basis basis = Basis::consistency) {
  CaseResult result{
      .check = {.id = "path.mtu", .basis = basis}, .verdict = ended, .findings = findings};
  judge(result, {entry(R"("check": "path.mtu", "symptom": "listed")")});
  return result;
}

TEST(Deviation, MakesACaseKnownOnlyIfEveryFindingIsListed) {
  using enum Verdict;
  const Finding listed{.symptom = "listed"};
  const Finding other{.symptom = "other"};
  EXPECT_EQ(judged(pass, {}).verdict, pass);
  EXPECT_EQ(judged(pass, {listed, listed}).verdict, known);
  EXPECT_EQ(judged(pass, {listed}).reason, "It is so.");
  EXPECT_EQ(judged(pass, {listed, other}).verdict, fail);
  EXPECT_EQ(judged(pass, {other, listed}).verdict, fail);
  EXPECT_EQ(judged(pass, {listed, {.symptom = "other", .advisory = true}}).verdict, warning);
  EXPECT_EQ(judged(pass, {listed, other}, Basis::convention).verdict, warning);
}

TEST(Deviation, DoesNotHideThatACaseCouldNotTell) {
  EXPECT_EQ(judged(Verdict::error, {{.symptom = "listed"}}).verdict, Verdict::error);
  EXPECT_EQ(judged(Verdict::error, {{.symptom = "other"}}).verdict, Verdict::fail);
}

TEST(Deviation, KeepsItsWordsSafeToPrint) {
  const Deviation deviation =
      entry(R"("check": "path.mtu", "symptom": "x", "only_when": "a \u001b[2J router")");
  EXPECT_EQ(deviation.only_when, "a \\x1b[2J router");
  EXPECT_EQ(deviation.summary, "It is so.");
  EXPECT_EQ(deviation.evidence, "It was seen.");
  EXPECT_EQ(deviation.source, "site.json");
}

// A misspelt `variants` would otherwise excuse every variant.
TEST(Deviation, ABadEntryIsRefusedWithItsFileAndItsCause) {
  const std::vector<std::pair<std::string, std::string>> bad = {
      {R"("check": "path.*", "symptom": "x")", "there is no check path.*"},
      {R"("check": "path.mtu")", "symptom"},
      {R"("check": "path.mtu", "symptom": " ")", "must not be empty"},
      {R"("check": "path.mtu", "symptom": "x", "variant": ["less"])", "variant"},
      {R"("check": "path.mtu", "symptom": "x", "variants": "less")", "variants"},
      {R"("check": "path.mtu", "symptom": "x", "sm": "ufm")", "expected opensm"},
      {R"("check": "path.mtu", "symptom": "x", "since": "3.3.20")", "beside it"},
      {R"("check": "path.mtu", "symptom": "x", "sm": "opensm", "since": "3.3")", "a version"},
      {R"("check": "path.mtu" "symptom": "x")", "site.json:2"},
  };
  for (const auto& [members, cause] : bad) {
    try {
      entry(members);
      ADD_FAILURE() << "accepted " << members;
    } catch (const UsageError& error) {
      const std::string message = error.what();
      EXPECT_TRUE(message.starts_with("site.json")) << message;
      EXPECT_NE(message.find(cause), std::string::npos) << message;
    }
  }
}

TEST(Deviation, TheBuiltInListsMustNameCasesThatExist) {
  std::vector<CaseResult> cases;
  for (const auto& list : std::filesystem::directory_iterator(SOURCE_DIR "/fixtures/deviations")) {
    const JsonFile file(read_text_file(list.path(), mebibyte), "ibconform-deviations", 1);
    for (const JsonValue& listed : file.root()["deviations"].items()) {
      const Check check{.id = std::string(listed["check"].text())};
      cases.push_back({.check = check});
      for (const JsonValue& variant : listed.items_of("variants")) {
        cases.push_back({.check = check, .variant = std::string(variant.text())});
      }
    }
  }
  EXPECT_FALSE(built_in_deviations(cases, {assumed_sm}).empty());
  EXPECT_TRUE(built_in_deviations(cases, {}).empty());
  std::erase_if(cases, [](const CaseResult& each) { return each.variant == "MaxCreditHint"; });
  EXPECT_THROW(built_in_deviations(cases, {}), UsageError);
}

TEST(Deviation, AppliesFromItsFirstVersionUntilItsFix) {
  const std::string any = R"("check": "path.mtu", "symptom": "x")";
  const std::string some = any + R"(, "sm": "OpenSM", "since": "3.3.9", "fixed_in": "3.3.24")";
  for (const char* name : {"opensm-3.3.9", "opensm-3.3.10", " OpenSM-3.3.23_a1b2c3 "}) {
    EXPECT_EQ(entries(some, parse_sm_profile(name)).size(), 1U) << name;
  }
  for (const char* name : {"opensm-3.3.8", "opensm-3.3.24", "opensm-5.17.0.MLNX2023", "none"}) {
    EXPECT_EQ(entries(some, parse_sm_profile(name)).size(), 0U) << name;
    EXPECT_EQ(entries(any, parse_sm_profile(name)).size(), 1U) << name;
  }
}

TEST(Deviation, OfAScenarioAppliesNowhereElse) {
  const std::string members = R"("check": "path.mtu", "symptom": "x", "scenarios": ["*ftree"])";
  EXPECT_EQ(entries(members, assumed_sm, "ftree").size(), 1U);
  EXPECT_EQ(entries(members, assumed_sm, "updn").size(), 0U);
  EXPECT_EQ(entries(R"("check": "path.mtu", "symptom": "x", "scenarios": ["*"])", {}).size(), 0U);
}

TEST(SmProfile, ComesFromANameOrABanner) {
  EXPECT_EQ(profile_of_banner("OpenSM 3.3.24_fa74b98_dirty").name(), "opensm-3.3.24");
  EXPECT_EQ(profile_of_banner("OtherSM 3.3.24").name(), "none");
  for (const char* name : {"opensm", "opensm-3.3", "opensm-3.3.2x", "3.3.24", "opensm-3.3.-1"}) {
    EXPECT_THROW(parse_sm_profile(name), UsageError) << name;
  }
}

}  // namespace
}  // namespace ibconform
