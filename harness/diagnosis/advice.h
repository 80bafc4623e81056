// What to tell an operator about a check and its findings. The words are in advice_rows.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "harness/results/results.h"

namespace ibconform {

// A row may leave any of its words to a later row that also matches.
struct Advice {
  const char* checks;            // A glob on the id.
  const char* symptoms = "*";    // Likewise.
  Nuance nuance = Nuance::none;  // If it has one, a finding must have it too.
  // A finding as a sentence, with {object}, {symptom}, {request}, {expected} and {actual}. {before}
  // and {after} are the last two without the name of the field, which an inventory check puts
  // first.
  std::string_view sentence;
  std::string_view why;
  std::string_view remedy;
  std::string_view again;  // The command that shows it again, with {case}.
  bool cuts_off = false;   // A host loses IPoIB, a key or a path. The screen never leaves that out.
  size_t rank =
      SIZE_MAX;  // From advice_for(): the place in the table of the first row that matches.
};

// With `allow_both_pkeys`, OpenSM's osm_physp_has_pkey() finds only a limited key.
constexpr std::string_view hold_both_keys =
    "In the partition file, list the full members as `=both`, and restart the SM: under "
    "`allow_both_pkeys`, OpenSM takes a port with only the full key for no member.";

// A constant of this type at namespace scope adds a row for a site's own check.
struct SiteAdvice {
  explicit SiteAdvice(const Advice& row);
};

// In the order in which to look at things: what can cause others comes first.
std::span<const Advice> advice_table();

// The words for one finding, or without one for the check as a whole.
Advice advice_for(const std::string& check, const Finding* finding = nullptr);

// The finding's own, or else the table's. A known deviation needs none.
std::string remedy_for(const CaseResult& result, const Finding& finding);
// For a case that went wrong without a finding.
std::string remedy_for(const CaseResult& result);

// With the flag that the check's level needs.
std::string command_to_repeat(const CaseResult& result);

}  // namespace ibconform
