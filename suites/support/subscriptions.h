// Subscriptions of this port to the SA's notices.
#pragma once

#include "suites/support/findings.h"
#include "suites/support/own_port.h"

namespace ibconform {

using Subscription = Query<InformInfo>;

// To one generic trap, of any type, from any port.
Subscription subscription_to(uint16_t trap_number);
// The same subscription, to what these ports issue.
Subscription from_lids(Subscription subscription, Lid first, Lid last);
Subscription from_gid(Subscription subscription, Gid gid);
// The request that ends a subscription.
Subscription ending(Subscription subscription);

// Each abandons the case if the SA refuses.
AnyReply subscribe(const Subscription& subscription);
AnyReply unsubscribe(const Subscription& subscription);

Query<InformInfoRecord> own_subscriptions();
// The port of the SM, which issues traps 64 to 67. Skips if this port cannot see it.
const EndPort& sm_port();

// Reports and requests alike use the port's general services queue pair.
constexpr uint32_t gsi_qp = 1;

}  // namespace ibconform
