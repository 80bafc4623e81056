// Services of this run's own, for checks whose subject is something else.
#pragma once

#include "suites/support/own_port.h"

namespace ibconform {

// The registration of a new service, whose lease ends it should the run be killed.
inline Query<ServiceRecord> new_service(Gid gid, PKey key = own_pkeys().front()) {
  constexpr uint32_t ten_minutes = 600;
  return Query<ServiceRecord>()
      .where(ServiceRecord::service_id, fresh_id())
      .where(ServiceRecord::service_gid, gid)
      .where(ServiceRecord::service_pkey, key)
      .where(ServiceRecord::lease, ten_minutes);
}

inline Query<ServiceRecord> service_query(const Query<ServiceRecord>& registration) {
  return Query<ServiceRecord>().like(ServiceRecord::service_id, registration.record());
}

}  // namespace ibconform
