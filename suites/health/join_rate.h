// The rate to which the SA holds a port's joins. That is its own idea of the link, and an SA that
// predates a speed takes such a link for a much slower one.
#pragma once

#include "harness/inventory/inventory.h"

namespace ibconform {

struct JoinRate {
  std::optional<Rate> granted;  // It refuses a faster group. Nothing if that is not known.
  std::optional<Rate> proven;   // It has given such a port a path of this rate.
};

// The first call for each kind of link costs up to four requests.
JoinRate join_rate_of(const RecordedPort& port);
// The fastest rate that the SA has shown that it grants to each of them, in any order of rates.
std::optional<Rate> common_rate(const std::vector<const RecordedPort*>& ports);
// Whether the SA works out one rate for both.
bool has_like_link(const RecordedPort& a, const RecordedPort& b);

// By the rate of payload, as OpenSM orders them: 120 Gb/s of QDR is less than 100 of EDR.
bool carries_less(Rate a, Rate b);

}  // namespace ibconform
