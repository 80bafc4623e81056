// What an SM that keeps a database still knows after a restart.
#include <fmt/core.h>

#include "harness/runner/check.h"
#include "suites/support/aliases.h"
#include "suites/support/groups.h"
#include "suites/support/lab.h"
#include "suites/support/paths.h"
#include "suites/support/services.h"
#include "suites/support/subscriptions.h"

namespace ibconform {
namespace {

// With all that has happened so far written, so that a change that is not noted stays unwritten.
const LabAccess& lab_with_database() {
  const LabAccess& lab = the_lab();
  need(lab.keeps_database(), "an SM that keeps a database, as on the fabric `uneven`");
  need_key();
  lab.save_database();
  return lab;
}

// Each registers something, and returns the query that finds it.
SUITE(DatabaseEntry,
      std::vector<NamedValue<AnyQuery (*)()>>{
          {"group",
           []() -> AnyQuery {
             const Gid mgid = fresh_mgid();
             join(marked_creation(mgid));
             join(membership_of(sm_port().gid(), mgid, join_state::non_member));
             return members_query(mgid);
           }},
          {"service",
           []() -> AnyQuery {
             const auto registration = new_service(own_gid())
                                           .where(ServiceRecord::name, "ibconform, with spaces")
                                           .where(ServiceRecord::data16_7, 0x1234)
                                           .where(ServiceRecord::data32_3, 0x1234'5678);
             require_ok(sa().set(registration));
             return service_query(registration);
           }},
          {"subscription",
           []() -> AnyQuery {
             subscribe(
                 subscription_to(trap::port_up).unmasked(InformInfo::producer_type, 0x12'3456));
             return own_subscriptions();
           }},
          {"alias", []() -> AnyQuery {
             return between(sm_port(), fabric().self()).where(PathRecord::dgid, new_alias());
           }}});

CHECK_P(DatabaseEntry, Restored, .id = "database.restored", .level = Level::disruptive,
        .needs = {Need::lab},
        .statement = "What was registered is back after a restart, and stays gone once removed") {
  const LabAccess& lab = lab_with_database();
  const Request listing = param.value().request(Method::get_table);
  const AnyReply before = accepted(sa().exchange(listing));

  lab.save_database();
  lab.restart_sm();
  if (!expect_records(sa().exchange(listing), before.table)) return;

  sa().undo_writes();
  if (!expect_no_records(sa().exchange(listing))) return;
  const Unplugged to_start_a_sweep;
  expect_no_records(sa().exchange(listing));
}

CHECK(Database, Orphans, .id = "database.orphaned_group", .level = Level::disruptive,
      .needs = {Need::lab},
      .statement = "A group is not restored if its only full member has gone in the meantime") {
  const LabAccess& lab = lab_with_database();
  const Gid mgid = fresh_mgid();
  join(marked_creation(mgid).where(Member::port_gid, spare_gid()));
  join(membership(mgid, join_state::non_member));

  lab.save_database();
  const Unplugged unplugged;
  lab.restart_sm();
  expect_no_group(mgid);
}

CHECK(Database, WellKnown, .id = "database.well_known", .level = Level::disruptive,
      .basis = Basis::convention, .needs = {Need::lab},
      .statement = "The database gains and loses a group as its partition comes and goes") {
  const LabAccess& lab = lab_with_database();
  const Gid mgid = fresh_mgid();
  const std::string partition =
      fmt::format("added={}:\n  mgid={}\n  {}=full;\n", to_text(PKey{partition_of(foreign_pkey())}),
                  to_text(mgid), to_text(own_gid().guid));
  const std::string entry = fmt::format("mgid={:#018x}:{:#018x}", mgid.prefix, raw(mgid.guid));

  for (const bool added : {true, false}) {
    lab.add_partitions(added ? partition : "");
    const bool is_saved = lab.save_database().find(entry) != std::string::npos;
    const auto reply = sa().table(group_query(mgid));
    about(to_text(mgid))
        .in(reply)
        .expect_that(reply.table.size(), Eq(added ? 1U : 0U),
                     "the group does not follow its partition");
    about(to_text(mgid))
        .in("the SM's database")
        .expect(is_saved == added,
                added ? "a new group is not saved" : "a group that went is saved");
  }
}

}  // namespace
}  // namespace ibconform
