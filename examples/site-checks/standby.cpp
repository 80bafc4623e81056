// A site's own check. To build it in: cmake -DIBCONFORM_SITE_CHECKS=examples/site-checks
#include "harness/diagnosis/advice.h"
#include "harness/runner/check.h"

namespace ibconform {
namespace {

CHECK(Site, Standby, .id = "site.standby", .scope = Scope::fabric, .needs = {Need::record},
      .statement = "A standby SM is ready to take over") {
  const auto& sms = *need(record().sms, "a record of the SMs");
  const auto standbys = std::ranges::count(sms, SmState::standby, &RecordedSm::state);
  about("the fabric").expect_that(standbys, Ge(1), "no standby SM");
}

const SiteAdvice standby_advice(
    {.checks = "site.standby",
     .why = "Without a standby, no host can connect while the master is down.",
     .remedy = "Run `systemctl start opensm` on the second management host."});

}  // namespace
}  // namespace ibconform
