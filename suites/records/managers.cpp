// SMInfoRecords against this port and the ports that say they run an SM.
#include "harness/runner/check.h"
#include "suites/support/findings.h"
#include "suites/support/record_tables.h"

namespace ibconform {
namespace {

using Sm = SmInfoRecord;

bool runs_sm(const EndPort& port) {
  return port.info[PortInfoRecord::capability_mask] & port_capability::is_sm;
}

bool is_listed(Guid guid) {
  return std::ranges::any_of(fabric().all<Sm>(),
                             [&](const Sm& sm) { return sm[Sm::guid] == guid; });
}

CHECK(SmRecords, Master, .id = "sminfo.master",
      .statement = "The SM that this port is managed by has an SMInfoRecord, as the master") {
  const auto reply = accepted(sa().get(master_query()));

  about(reply).expect_field(Sm::state, SmState::master);
  about(sa().local().sm_lid)
      .in(Sm::layout)
      .expect(is_listed(reply.record()[Sm::guid]), "the master is not in the table", "its record",
              "none");
}

CHECK(SmRecords, Ports, .id = "sminfo.ports",
      .statement = "The SMInfoRecords are those of the ports that say they run an SM") {
  for (const Sm& sm : fabric().all<Sm>()) {
    about(sm).expect_field(Sm::state, Le(SmState::master), "an SM's state");
    const EndPort* port = fabric().find(sm[Sm::guid]);
    if (!port && !fabric().find(sm[Sm::lid])) continue;  // Hidden: see pkey.visibility.
    about(sm).expect_field(Sm::guid, port && port->lid() == sm[Sm::lid],
                           "the GUID of the port with that LID");
    about(sm).expect_field(Sm::guid, !port || runs_sm(*port), "a port with IsSM");
  }
  for (const EndPort& port : fabric().end_ports()) {
    if (!runs_sm(port) || is_listed(port.guid())) continue;
    // Any program can set IsSM, and the master lists only those that answer as an SM.
    about(port)
        .in(Sm::layout)
        .advisory()
        .fail("a port with IsSM has no SMInfoRecord", "a record", "none");
  }
}

CHECK(SmRecords, KeyHidden, .id = "sminfo.key_hidden",
      .statement = "Without the SA key, every SM_Key reads as zero") {
  need_untrusted_answers();
  for (const auto& reply :
       {sa().table(Query<Sm>().untrusted()), sa().get(master_query().untrusted())}) {
    expect_status(reply, Status::ok);
    for (const Sm& sm : reply.records()) about(reply, sm).expect_field(Sm::sm_key, 0);
  }
}

CHECK(SmRecords, KeyFilter, .id = "sminfo.filter.key",
      .statement = "The master's SM_Key is withheld, or a query by that key finds the master") {
  need_key();
  const auto master = accepted(sa().get(master_query()));
  if (master.record()[Sm::sm_key] == 0) return held();
  expect_records(sa().get(master_query().like(Sm::sm_key, master.record())), master.table);
}

CHECK(SmRecords, Activity, .id = "sminfo.filter.activity",
      .statement = "A query by an ActCount that the master is far from leaves the master out") {
  const auto now = accepted(sa().get(master_query()));

  const uint32_t far_away = now.record()[Sm::act_count] ^ bit(31);
  expect_status(sa().get(master_query().where(Sm::act_count, far_away)), Status::no_records);
}

}  // namespace
}  // namespace ibconform
