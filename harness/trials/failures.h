// What each single failure of a switch, or of a cable between switches, would cost.
#pragma once

#include "harness/results/catalogue.h"
#include "harness/trials/costs.h"

namespace ibconform {

namespace failure_check {
inline const DeclaredCheck routes(
    {.id = "failure.routes",
     .scope = Scope::events,
     .statement =
         "After any single failure, the hosts that are left have routes with no new credit loop"});
inline const DeclaredCheck intent(
    {.id = "failure.intent",
     .scope = Scope::events,
     .statement = "After any single failure, the intent still holds"});
}  // namespace failure_check

// What becomes of the SM of the largest part that a failure leaves.
enum class SmFate { stays, standby_takes_over, none_left };

// All its text is safe to print.
struct Failure {
  struct Breach {
    std::string rule;  // "site.toml:12".
    std::string text;
  };

  // The cables tell these.
  std::string lost;
  std::string brief;  // The same, for a narrow table.
  std::string event;  // As a drill would have it.
  SmFate sm = SmFate::stays;
  HostLosses hosts;

  // Playing it tells these.
  std::string not_judged;  // Why, if it was not.
  std::string sm_trouble;  // How the SM failed to get through it, if it did.
  std::string fell_back_to;
  size_t broken_routes = 0;  // From one host port that is left to another, beyond those before.
  DeadlockRisk deadlock = DeadlockRisk::unknown;
  bool new_credit_loop = false;
  size_t routes = 0, routes_moved = 0;
  std::optional<routing::BandwidthLeft> bandwidth;
  std::vector<Breach> breaches;  // Of the intent.
  std::string intent_doubt;

  std::vector<std::string> stands_for;  // The others of its class.
  size_t played = 1;                    // Of it and those.
};

bool is_worse(const Failure& one, const Failure& other);
// Whether two that were played came to the same, but for a few points of bandwidth.
bool cost_alike(const Failure& one, const Failure& other);

struct FailureRanking {
  std::vector<Failure> failures;  // Worst first.

  size_t count() const;  // With those that they stand for.
  size_t played() const;
};

// Not yet judged. Where the engine is a guess, what it does to the routes is only a warning.
CaseResult routes_case(const FailureRanking& ranking, bool engine_is_a_guess);
CaseResult intent_case(const FailureRanking& ranking);

std::vector<std::string> failure_columns();
// With no names, a row has brief ones and counts.
std::vector<std::vector<std::string>> failure_rows(const FailureRanking& ranking,
                                                   size_t most_names);
std::string worst_failure_sentence(const FailureRanking& ranking);

}  // namespace ibconform
