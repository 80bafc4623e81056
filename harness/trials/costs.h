// The words for what an event or a choice costs, which drills, failures and engines share.
#pragma once

#include "harness/routing/comparison.h"
#include "harness/routing/deadlock.h"
#include "harness/trials/host_losses.h"

namespace ibconform {

// From best to worst. `route.deadlock` warns of the second and third, and fails the last.
enum class DeadlockRisk { none, of_switches, by_multicast, unknown, loop };

DeadlockRisk risk_of(const routing::Deadlock& deadlock);

// "52%". Only the whole is 100%, and only nothing is 0%.
std::string percent_text(double share);
// "none", or "31%".
std::string moved_text(const routing::Movement& movement);
// "96%, 12% at one leaf", of what there was.
std::string bandwidth_text(const std::optional<routing::BandwidthLeft>& left);

// Clauses for a sentence.
std::string bandwidth_clause(const routing::BandwidthLeft& left);
std::string moved_clause(const routing::Movement& movement);
std::vector<std::string> host_clauses(const HostLosses& hosts);

}  // namespace ibconform
