// What one look at a drill's lab has found.
#pragma once

#include <map>

#include "harness/results/results.h"

namespace ibconform {

// By check id. It has an entry, if only an empty one, for each check that was put to the test.
using Breaches = std::map<std::string, std::vector<Finding>>;

// The symptoms that matter beyond the check that finds them.
inline constexpr const char* hidden_key_symptom = "two masters, as the older SM hides its sm_key";
inline constexpr const char* second_master_symptom = "a second master";
inline constexpr const char* unchecked_symptom = "the SA cannot be checked";
inline constexpr const char* reassigned_symptom = "reassign_lids gives other LIDs";
inline constexpr const char* own_cache_symptom = "a master goes back to the LIDs in its cache";

}  // namespace ibconform
