// Who is blamed when a load falls behind, with an SA that is only arithmetic.
#include <gtest/gtest.h>

#include <functional>
#include <map>

#include "harness/load/lag.h"

namespace ibconform::load_lag_test {

using Seconds = LoadLag::Seconds;

constexpr double rate = 1000;
constexpr size_t count = 5000;
constexpr double timeout = 10;

struct Outcome {
  LoadLag lag{rate};
  size_t delayed_by_sa = 0;
};

// `answer` gives the time at which a request that leaves now is answered, if it ever is.
Outcome simulate(const std::function<std::optional<double>(size_t index, double now)>& answer,
                 double cost_of_sending = 0) {
  Outcome outcome;
  std::multimap<double, std::pair<size_t, std::optional<Seconds>>> endings;
  double now = 0;
  for (size_t next = 0; next < count || !endings.empty();) {
    const double due = std::max(now, static_cast<double>(next) / rate);
    if (next < count && endings.size() < most_requests_in_flight &&
        (endings.empty() || due < endings.begin()->first)) {
      outcome.lag.note_sent(Seconds(due));
      const std::optional<double> at = answer(next, due);
      endings.insert({at.value_or(due + timeout),
                      {next++, at ? std::optional(Seconds(*at - due)) : std::nullopt}});
      now = due + cost_of_sending;
      continue;
    }
    const auto ending = endings.extract(endings.begin());
    now = std::max(now, ending.key());
    const auto& [index, round_trip] = ending.mapped();
    if (outcome.lag.note_ended(index, Seconds(now), round_trip) > Seconds(0.01)) {
      ++outcome.delayed_by_sa;
    }
  }
  return outcome;
}

void expect_host_is_blamed(const Outcome& outcome) {
  EXPECT_GT(outcome.lag.total(), Seconds(1));
  EXPECT_FALSE(outcome.lag.is_the_sas());
  EXPECT_EQ(outcome.delayed_by_sa, 0U);
}

TEST(LoadLag, AnSaThatIsOnlyFarAwayIsNotBlamed) {
  expect_host_is_blamed(simulate([](size_t, double now) { return now + 0.9; }));
}

TEST(LoadLag, NorIsItForTheWaitForLostAnswers) {
  expect_host_is_blamed(simulate([](size_t index, double now) {
    return index % 5 == 0 ? std::nullopt : std::optional(now + 0.001);
  }));
}

TEST(LoadLag, NorForASlowHost) {
  expect_host_is_blamed(simulate([](size_t, double now) { return now + 0.001; }, 2 / rate));
}

TEST(LoadLag, AnSaThatCannotKeepUpIsBlamed) {
  double free_at = 0;
  const Outcome outcome =
      simulate([&](size_t, double now) { return free_at = std::max(free_at, now) + 2 / rate; });
  EXPECT_GT(outcome.lag.total(), Seconds(1));
  EXPECT_TRUE(outcome.lag.is_the_sas());
}

TEST(LoadLag, AStallCountsAgainstEveryRequestThatItHeldUp) {
  const Outcome outcome =
      simulate([](size_t, double now) { return (now > 1 ? std::max(now, 3.0) : now) + 0.0001; });
  EXPECT_NEAR(static_cast<double>(outcome.delayed_by_sa + most_requests_in_flight), 2 * rate, 20);
  EXPECT_EQ(outcome.lag.total(), Seconds(0));
}

}  // namespace ibconform::load_lag_test
