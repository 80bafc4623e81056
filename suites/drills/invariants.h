// What must hold after each step of a drill.
#pragma once

#include <map>

#include "harness/results/results.h"

namespace ibconform::drills {

// In order of id.
enum class Invariant {
  alive,
  configuration,
  hardware,
  lids,
  master,
  multicast,
  pkeys,
  ports,
  registrations,
  reports,
  restored,
  routes,
  settles,
};

const std::vector<Check>& checks();
inline const Check& check_for(Invariant invariant) {
  return checks().at(static_cast<size_t>(invariant));
}

// The checks of a run that stand for an invariant, by glob.
const std::map<std::string, Invariant>& borrowed_checks();

constexpr const char* hidden_key_symptom = "two masters, as the older SM hides its sm_key";
constexpr const char* second_master_symptom = "a second master";
constexpr const char* unchecked_symptom = "the SA cannot be checked";
constexpr const char* reassigned_symptom = "reassign_lids gives other LIDs";
constexpr const char* own_cache_symptom = "a master goes back to the LIDs in its cache";

// It has an entry, if only an empty one, for each invariant that was put to the test.
using Breaches = std::map<Invariant, std::vector<Finding>>;

}  // namespace ibconform::drills
