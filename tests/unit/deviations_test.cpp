#include "harness/results/deviations.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "harness/base/json_file.h"
#include "harness/results/circumstance.h"
#include "harness/results/deviation_lists.h"

namespace ibconform::deviations_test {

const std::vector<Check> checks = {{.id = "path.mtu"}, {.id = "path.mtu.best"}};

// One entry. `members` come on line 2.
std::vector<Deviation> entries(const std::string& members, const SmProfile& sm,
                               const std::string& scenario = "") {
  const std::string start = R"({"format": "ibconform-deviations", "version": 2, "deviations": [{)";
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
      entry(R"("check": "path.mtu", "symptom": "x", "objects": ["a \u001b[2J router"])");
  EXPECT_EQ(deviation.objects.names().at(0), "a \\x1b[2J router");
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
      {R"("check": "path.mtu", "symptom": "x", "only_when": "it rains")", "circumstances"},
      {R"("check": "path.mtu", "symptom": "x", "objects": [])", "must not be empty"},
      {R"("check": "path.mtu", "symptom": "x", "until": "2027-02-30")", "expected a day"},
      {R"("check": "path.mtu", "symptom": "x", "until": "soon")", "expected a day"},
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

std::vector<CaseResult> cases_of_built_in_lists() {
  std::vector<CaseResult> cases;
  for (const auto& list : std::filesystem::directory_iterator(SOURCE_DIR "/fixtures/deviations")) {
    const TextFile stored = read_text_file(list.path(), mebibyte);
    const JsonFile file(stored, "ibconform-deviations", 2);
    for (const JsonValue& listed : file.root()["deviations"].items()) {
      const Check check{.id = std::string(listed["check"].text())};
      cases.push_back({.check = check});
      for (const JsonValue& variant : listed.items_of("variants")) {
        cases.push_back({.check = check, .variant = std::string(variant.text())});
      }
    }
  }
  return cases;
}

TEST(Deviation, TheBuiltInListsMustNameCasesThatExist) {
  std::vector<CaseResult> cases = cases_of_built_in_lists();
  EXPECT_FALSE(built_in_deviations(cases, {assumed_sm}).empty());
  EXPECT_TRUE(built_in_deviations(cases, {}).empty());
  std::erase_if(cases, [](const CaseResult& each) { return each.variant == "MaxCreditHint"; });
  EXPECT_THROW(built_in_deviations(cases, {}), UsageError);
}

TEST(Deviation, NoneOfUpstreamsIsAssumedOfNvidiasSm) {
  for (const char* banner : {"OpenSM 5.17.0.MLNX20231105.d437ae0a", "OpenSM 3.3.9.MLNX_2011"}) {
    const SmProfile sm = profile_of_banner(banner);
    EXPECT_TRUE(built_in_deviations(cases_of_built_in_lists(), {sm}).empty()) << banner;
    EXPECT_TRUE(parse_sm_profile(sm.name()).is_vendors) << banner;
    EXPECT_EQ(entries(R"("check": "path.mtu", "symptom": "x", "sm": "opensm")", sm).size(), 1U);
  }
}

TEST(Deviation, NeedsEveryCircumstanceThatItNames) {
  using enum Circumstance;
  const Deviation deviation =
      entry(R"("check": "path.mtu", "symptom": "x", "only_when": ["another_sm", "Only_Full_Key"])");
  const auto covers = [&](const std::vector<Circumstance>& found) {
    return deviation.explains({.check = checks[0]}, {.symptom = "x", .circumstances = found});
  };
  EXPECT_TRUE(covers({only_full_key, rate_without_ndr, another_sm}));
  EXPECT_FALSE(covers({another_sm, only_limited_key}));
  EXPECT_FALSE(covers({}));
}

bool covers(const std::string& objects, const Subject& object,
            const std::vector<Subject>& affected = {}) {
  return entry(R"("check": "path.mtu", "symptom": "x", "objects": [)" + objects + "]")
      .explains({.check = checks[0]}, {.symptom = "x", .object = object, .affected = affected});
}

const NamedPort gpu1{"gpu01 mlx5_0", Guid{0xa1}, 1, Lid{7}, Guid{0xa0}};
const NamedPort gpu2{"gpu02 mlx5_0", Guid{0xb1}, 1, Lid{8}};

TEST(Deviation, NamesAPortInAnyOfItsWays) {
  for (const std::string name : {"GPU01", "gpu01 mlx5_0", "gpu?1*", "0xA1", "00000000000000a0"}) {
    EXPECT_TRUE(covers('"' + name + '"', gpu1)) << name;
    EXPECT_FALSE(covers('"' + name + '"', gpu2)) << name;
  }
  EXPECT_FALSE(covers(R"("gpu", "mlx5_0", "7")", gpu1));
}

TEST(Deviation, MustCoverEveryObjectOfAFinding) {
  const Subject path = Subject("from ") + gpu1 + " to " + gpu2;
  EXPECT_TRUE(covers(R"("gpu01", "gpu02")", path));
  EXPECT_FALSE(covers(R"("gpu01")", path));
  EXPECT_FALSE(covers(R"("gpu01")", gpu1, {gpu2}));
  EXPECT_FALSE(covers(R"("gpu*")", Subject::partition(default_pkey) + ", " + path));
  EXPECT_FALSE(covers(R"("*")", NamedPort{.lid = Lid{7}}));
  EXPECT_FALSE(covers(R"("*")", "gpu01"));
}

TEST(Deviation, NamesAGroupByItsMgidOrItsPartition) {
  const PKey key{0x8010};
  const Gid mgid = ipoib_broadcast_gid(key);
  const Subject group = Subject::group(mgid) + " of " + Subject::partition(key);
  for (const std::string name : {"0x10", "0x8010", "FF12:401B:8010:0:0:0:ffff:ffff", "ff12:*"}) {
    EXPECT_TRUE(covers('"' + name + '"', group)) << name;
  }
  EXPECT_FALSE(covers(R"("0x7fff", "ff12:401b:ffff::ffff:ffff")", group));
  EXPECT_FALSE(covers(R"("ff12:*")", Subject::partition(key)));
  EXPECT_TRUE(covers(R"("ff12:*")", RecordKey{"MGID", to_text(mgid)}));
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

}  // namespace ibconform::deviations_test
