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

Subscription from_lids(Subscription subscription, Lid first, Lid last) {
  return subscription.unmasked(InformInfo::lid_range_begin, first)
      .unmasked(InformInfo::lid_range_end, last);
}

Subscription from_gid(Subscription subscription, Gid gid) {
  return from_lids(subscription.unmasked(InformInfo::gid, gid), {}, {});
}

AnyReply subscribe(const Subscription& subscription) { return accepted(sa().set(subscription)); }
AnyReply unsubscribe(const Subscription& subscription) { return subscribe(ending(subscription)); }

Query<InformInfoRecord> own_subscriptions() {
  return Query<InformInfoRecord>().where(InformInfoRecord::subscriber_gid, own_gid());
}

const EndPort& sm_port() {
  return *need_visible(fabric().find(sa().local().sm_lid),
                       "a partition in common with the SM's port");
}

}  // namespace ibconform
