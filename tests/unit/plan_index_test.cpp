#include "harness/inventory/diff/plan_index.h"

#include <gtest/gtest.h>

#include <random>

#include "harness/base/text.h"

namespace ibconform::plan_index_test {

TEST(PlanIndex, AgreesWithTryingEveryPlan) {
  std::mt19937 random(1);
  const auto text_of = [&](std::string_view letters) {
    std::string text(random() % 6, ' ');
    for (char& letter : text) letter = letters[random() % letters.size()];
    return text;
  };
  for (int round = 0; round < 2000; ++round) {
    std::vector<PlannedChange> plans(20);
    std::vector<const PlannedChange*> all;
    std::set<const PlannedChange*> matching;
    const std::string name = text_of("aaabbB[]\\");
    for (PlannedChange& plan : plans) {
      plan.object = text_of("aaAbb**?[]!\\");
      all.push_back(&plan);
      if (plan.object == name || glob_matches(plan.object, name)) matching.insert(&plan);
    }

    diffing::PlanIndex index(all);
    ASSERT_EQ(index.match({name}), matching.empty() ? nullptr : *matching.begin()) << name;
    const std::vector<const PlannedChange*> used = index.used();
    ASSERT_EQ(std::set(used.begin(), used.end()), matching) << name;
  }
}

}  // namespace ibconform::plan_index_test
