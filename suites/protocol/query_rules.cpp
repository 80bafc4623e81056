// Rules of every query, for the tables that record_queries.cpp does not take them to.
#include "harness/runner/check.h"
#include "suites/support/groups.h"
#include "suites/support/paths.h"
#include "suites/support/record_queries.h"
#include "suites/support/services.h"
#include "suites/support/subscriptions.h"

namespace ibconform {
namespace {

// The reply is the same when the fields that the query does not name are filled with ones.
void expect_unmasked_ignored(const AnyQuery& query) {
  const AnyReply plain = accepted(sa().exchange(query.request(Method::get_table)));
  need_visible(plain.table, "a record that this port can see");
  expect_records(sa().exchange(with_unmasked_filled(plain.request)), plain.table);
}

CHECK(Unmasked, Switches, .id = "switch.filter.unmasked_lid",
      .statement = "In a query for SwitchInfoRecords, a LID that is not masked has no effect") {
  expect_unmasked_ignored(Query<SwitchInfoRecord>());
}

CHECK(Unmasked, Groups, .id = "mcast.query.unmasked",
      .statement = "In a query for groups, fields that are not masked have no effect") {
  expect_unmasked_ignored(group_query(existing_groups().front()[Member::mgid]));
}

CHECK(Unmasked, Services, .id = "service.unmasked", .level = Level::write,
      .statement = "In a query for services, fields that are not masked have no effect") {
  const auto registration = new_service(own_gid());
  require_ok(sa().set(registration));
  expect_unmasked_ignored(service_query(registration));
}

CHECK(Unmasked, Subscriptions, .id = "inform.record.unmasked", .level = Level::write,
      .statement = "In a query for subscriptions, fields that are not masked have no effect") {
  // With a producer that no other program has subscribed to.
  subscribe(
      subscription_to(trap::port_up).unmasked(InformInfo::producer_type, sa().run_tag() >> 8));
  expect_unmasked_ignored(own_subscriptions());
}

SUITE(Registrations, std::vector<const Layout*>{&Member::layout, &ServiceRecord::layout,
                                                &InformInfoRecord::layout});

CHECK_P(Registrations, GetMulti, .id = "reply.get_multi", .level = Level::disruptive,
        .statement = "A GetMulti of groups, services or subscriptions is refused as unsupported") {
  // With its first field masked and zero, an SA that serves the request has nothing to send.
  const Field& first = *param->fields.front();
  Request request =
      AnyQuery(*param).where(first, Bytes(first.value_size())).request(Method::get_multi);
  request.rmpp = true;
  expect_unsupported(sa().exchange(request));
}

CHECK(PathTrust, Untrusted, .id = "path.untrusted", .basis = Basis::convention,
      .statement = "The paths between two ports are the same with and without the SA key") {
  need_key();
  auto query = between(fabric().self(), sm_port());
  const auto trusted = accepted(sa().table(query));
  need(trusted.table, "a path to the SM's port");
  // Some routing engines draw the SL anew for each query.
  expect_records(sa().table(query.untrusted()), trusted.table, {&PathRecord::sl});
}

}  // namespace
}  // namespace ibconform
