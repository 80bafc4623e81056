#include "harness/results/deviations.h"

#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

namespace ibconform {
namespace {

const std::vector<Check> checks = {{.id = "path.mtu"}, {.id = "path.mtu.best"}};

// One entry. `members` come on line 2.
Deviation entry(const std::string& members) {
  const std::string start = R"({"format": "ibconform-deviations", "version": 1, "deviations": [{)";
  const std::string end = R"(, "summary": "It is so.", "evidence": "It was seen."}]})";
  return parse_deviations({"site.json", start + '\n' + members + end}, checks).at(0);
}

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

TEST(Deviation, TheBuiltInListsMustNameChecksThatExist) {
  EXPECT_THROW(load_deviations({}, checks), UsageError);
}

}  // namespace
}  // namespace ibconform
