#include "harness/trials/qualification.h"

#include <gtest/gtest.h>

namespace ibconform {
namespace {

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

}  // namespace
}  // namespace ibconform
