#include "harness/runner/patience.h"

#include <gtest/gtest.h>

#include "tests/unit/scripted_sa.h"

namespace ibconform::patience_test {

using namespace std::chrono_literals;

TEST(Patience, IsShortOnlyAfterAnEventStayedAway) {
  Patience patience(5000ms);
  patience.came_after(1ms);
  EXPECT_EQ(patience.allowed(), 5000ms);
  patience.stayed_away();
  EXPECT_EQ(patience.allowed(), 250ms);
  patience.came_after(1ms);
  EXPECT_EQ(patience.allowed(), 5000ms);
}

TEST(Patience, AllowsForAnSaThatWasSeenToBeSlow) {
  Patience patience(5000ms);
  patience.came_after(900ms);
  patience.stayed_away();
  EXPECT_EQ(patience.allowed(), 3600ms);
}

TEST(Patience, IsNotEarnedBackByAnEventThatComesOnlySometimes) {
  Patience patience(5000ms);
  for (int turn = 0; turn < 3; ++turn) {
    patience.stayed_away();
    patience.came_after(1ms);
  }
  EXPECT_EQ(patience.allowed(), 250ms);
}

TEST(Patience, CountsFromTheStartAndStillLooksOnce) {
  Patience patience(1h);
  ScriptedWorld world;
  int looks = 0;
  EXPECT_FALSE(patience.poll(
      world, [&] { return ++looks > 1; }, world.now() - 2h));
  EXPECT_TRUE(patience.poll(world, [&] { return ++looks > 3; }));
  EXPECT_EQ(looks, 4);
}

}  // namespace ibconform::patience_test
