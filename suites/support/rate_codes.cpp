#include "suites/support/rate_codes.h"

#include "harness/runner/expect.h"

namespace ibconform {

bool is_advertised(Rate rate) {
  const uint32_t advertised = sa_capabilities2();
  if (rate.code <= 10) return true;
  if (rate.code <= 18) return (advertised & sa_capability2::extended_speeds) != 0;
  if (rate.code == 19) return (advertised & sa_capability2::width_2x) != 0;
  if (rate.code == 20) return (advertised & (sa_capability2::width_2x | sa_capability2::hdr)) != 0;
  if (rate.code <= 22) return (advertised & sa_capability2::hdr) != 0;
  return rate.code <= 24 && (advertised & (sa_capability2::ndr | sa_capability2::xdr)) != 0;
}

bool surely_slower(Rate a, Rate b) { return a < b && !order_is_disputed(a, b); }

}  // namespace ibconform
