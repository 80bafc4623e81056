// The Enum that tells a port's subscriptions apart, on those that others have made.
#include "harness/runner/check.h"
#include "suites/support/filter_oracle.h"
#include "suites/support/findings.h"
#include "suites/support/record_tables.h"

namespace ibconform {
namespace {

CHECK(InformRecord, Enumeration, .id = "inform.record.enum",
      .statement = "A subscriber's GID and an Enum select the subscriptions listed with them") {
  using Subscriber = InformInfoRecord;
  need_untrusted_answers();
  const auto listed = accepted(sa().table(Query<Subscriber>().untrusted()));
  need_leave(!listed.table.empty(), "a subscriber");
  const Subscriber highest = std::ranges::max(
      listed.records(), {}, [](const Subscriber& each) { return each[Subscriber::enumeration]; });

  FilterOracle oracle{.whole = listed.table, .narrowing = {&Subscriber::subscriber_gid}};
  oracle.base.untrusted();
  oracle.expect_filter(Subscriber::enumeration, highest.bytes);
}

}  // namespace
}  // namespace ibconform
