// Queries for subscriptions that need none of our own.
#include "harness/runner/check.h"
#include "suites/support/filter_oracle.h"
#include "suites/support/findings.h"
#include "suites/support/paths.h"
#include "suites/support/record_tables.h"

namespace ibconform {
namespace {

CHECK(InformRecord, Enumeration, .id = "inform.record.enum",
      .statement = "A subscriber's GID and an Enum select the subscriptions listed with them") {
  using Subscriber = InformInfoRecord;
  need_untrusted_answers();
  const auto listed = accepted(sa().table(Query<Subscriber>().untrusted()));
  need_leave(!listed.table.empty(), "a subscriber", Lack::subject);
  const Subscriber highest = std::ranges::max(
      listed.records(), {}, [](const Subscriber& each) { return each[Subscriber::enumeration]; });

  FilterOracle oracle{.whole = listed.table, .narrowing = {&Subscriber::subscriber_gid}};
  oracle.base.untrusted();
  oracle.expect_filter(Subscriber::enumeration, highest.bytes);
}

// Which refusal it is, is for inform.record.get.none.
CHECK(InformRecord, Absent, .id = "inform.record.absent",
      .statement = "A Get for the subscription of a port that does not exist does not succeed") {
  const auto reply =
      sa().get(Query<InformInfoRecord>().where(InformInfoRecord::subscriber_gid, unused_gid()));
  about().in(reply).expect(!reply.ok(), "a subscription is made up", "a refusal", "OK");
}

}  // namespace
}  // namespace ibconform
