#include "harness/runner/confirmation.h"

#include <gtest/gtest.h>

namespace ibconform {
namespace {

constexpr Weather calm{};
constexpr Weather sweeping{.sm_was_active = true};
constexpr Weather churn{.tables_changed = true, .sm_was_active = true};
constexpr Weather restless_tables{.tables_changed = true};

// One letter an attempt, the last repeated: '.' passes, any other fails on the object so named.
Verdict verdict_after(std::string_view attempts, Weather weather) {
  Confirmation confirmation;
  for (size_t index = 0; !confirmation.settled(); ++index) {
    const char letter = attempts[std::min(index, attempts.size() - 1)];
    CaseResult outcome{.verdict = letter == '.' ? Verdict::pass : Verdict::fail};
    if (letter != '.') outcome.findings.push_back({.symptom = "wrong", .object = {letter}});
    confirmation.observe(outcome);
    confirmation.weigh(weather);
  }
  return confirmation.conclusion().verdict;
}

TEST(Confirmation, OneMismatchOnACalmFabricFails) {
  EXPECT_EQ(verdict_after("a.", calm), Verdict::fail);
}

TEST(Confirmation, AMismatchThatAChangeExplainsIsForgiven) {
  EXPECT_EQ(verdict_after("ab.", churn), Verdict::pass);
  EXPECT_EQ(verdict_after("a.", {.sa_was_away = true}), Verdict::pass);
}

TEST(Confirmation, AHostThatLeavesAndReturnsIsNoFailure) {
  EXPECT_EQ(verdict_after("aa.", {.sm_was_active = true, .hosts_churn = true}), Verdict::pass);
  EXPECT_EQ(verdict_after("a.", {.hosts_churn = true}), Verdict::fail);
}

TEST(Confirmation, ChurnDoesNotHideWhatIsAlwaysWrong) {
  EXPECT_EQ(verdict_after("a", churn), Verdict::fail);
}

TEST(Confirmation, EndlessChurnIsAnErrorAndNotAFailure) {
  EXPECT_EQ(verdict_after("ab", churn), Verdict::error);
}

TEST(Confirmation, AnSaThatIsWrongOnlySometimesIsNotHidden) {
  EXPECT_EQ(verdict_after("a...b.", sweeping), Verdict::fail);
  EXPECT_EQ(verdict_after("a..b.", restless_tables), Verdict::fail);
  EXPECT_EQ(verdict_after("a.", sweeping), Verdict::warning);
}

}  // namespace
}  // namespace ibconform
