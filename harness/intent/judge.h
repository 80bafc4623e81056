// Holds a record of the fabric to the rules of an intent. Each function adds to the outcome.
#pragma once

#include "harness/intent/inquiry.h"

namespace ibconform::intent {

void judge(Inquiry& inquiry, const HostsRule& rule, Outcome& outcome);
// All but the routes, which are followed once for all such rules.
void judge(Inquiry& inquiry, const ReachRule& rule, Outcome& outcome);
void judge_routes(Inquiry& inquiry, std::span<const ReachRule> rules, Outcome& outcome);
void judge(Inquiry& inquiry, const ApartRule& rule, Outcome& outcome);
void judge(Inquiry& inquiry, const SmRule& rule, Outcome& outcome);
void judge(Inquiry& inquiry, const RoutingRule& rule, Outcome& outcome);

// A name that matches no host is a mistake even in a group that no rule uses.
void judge_unused_groups(Inquiry& inquiry, Outcome& outcome);

}  // namespace ibconform::intent
