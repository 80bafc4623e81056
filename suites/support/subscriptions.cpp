#include "suites/support/subscriptions.h"

namespace ibconform {

Subscription subscription_to(uint16_t trap_number) {
  constexpr uint8_t about_a_second = 18;
  return Subscription()
      .unmasked(InformInfo::lid_range_begin, permissive_lid)
      .unmasked(InformInfo::is_generic, 1)
      .unmasked(InformInfo::subscribe, 1)
      .unmasked(InformInfo::type, InformInfo::any)
      .unmasked(InformInfo::trap_number, trap_number)
      .unmasked(InformInfo::qpn, gsi_qp)
      .unmasked(InformInfo::resp_time_value, about_a_second)
      .unmasked(InformInfo::producer_type, InformInfo::any_producer);
}

Subscription ending(Subscription subscription) {
  return subscription.unmasked(InformInfo::subscribe, 0).unmasked(InformInfo::qpn, gsi_qp);
}

void subscribe(const Subscription& subscription) { require_ok(sa().set(subscription)); }
void unsubscribe(const Subscription& subscription) { require_ok(sa().set(ending(subscription))); }

Query<InformInfoRecord> own_subscriptions() {
  return Query<InformInfoRecord>().where(InformInfoRecord::subscriber_gid, own_gid());
}

const EndPort& sm_port() {
  return *need(fabric().find(sa().local().sm_lid), "a partition in common with the SM's port");
}

}  // namespace ibconform
