// SMInfoRecords against this port and the ports that say they run an SM.
#include "harness/runner/check.h"
#include "suites/support/record_tables.h"

namespace ibconform {
namespace {

using Sm = SmInfoRecord;

bool runs_sm(const EndPort& port) {
  return port.info[PortInfoRecord::capability_mask] & port_capability::is_sm;
}

Query<Sm> master_query() { return Query<Sm>().where(Sm::lid, sa().local().sm_lid); }

CHECK(SmRecords, Master, .id = "sminfo.master",
      .statement = "The SM that this port is managed by has an SMInfoRecord, as the master") {
  const auto reply = sa().get(master_query());
  require_ok(reply);

  expect_field(reply, reply.record(), Sm::state, SmState::master);
  const auto all = fabric().all<Sm>();
  const auto is_it = [&](const Sm& sm) { return sm[Sm::guid] == reply.record()[Sm::guid]; };
  expect(std::ranges::any_of(all, is_it), {.symptom = "the master is not in the table",
                                           .request = "GetTable(SMInfoRecord)",
                                           .object = fabric().label(sa().local().sm_lid),
                                           .expected = "its record",
                                           .actual = "none"});
}

CHECK(SmRecords, Ports, .id = "sminfo.ports",
      .statement = "The SMInfoRecords are those of the ports that say they run an SM") {
  const auto sms = fabric().all<Sm>();
  for (const Sm& sm : sms) {
    expect_of(Sm::layout, sm.bytes, sm[Sm::state] <= SmState::master, Sm::state, "an SM's state");
    const EndPort* by_lid = fabric().find(sm[Sm::lid]);
    const EndPort* by_guid = fabric().find(sm[Sm::guid]);
    if (!by_lid && !by_guid) continue;  // Hidden by a partition: see pkey.visibility.
    expect_of(Sm::layout, sm.bytes, by_guid && by_guid->lid() == sm[Sm::lid], Sm::guid,
              "the GUID of the port with that LID");
    expect_of(Sm::layout, sm.bytes, !by_guid || runs_sm(*by_guid), Sm::guid, "a port with IsSM");
  }
  for (const EndPort& port : fabric().end_ports()) {
    const auto is_its = [&](const Sm& sm) { return sm[Sm::guid] == port.guid(); };
    if (!runs_sm(port) || std::ranges::any_of(sms, is_its)) continue;
    // Any program can set IsSM, and the master lists only those that answer as an SM.
    report({.symptom = "a port with IsSM has no SMInfoRecord",
            .request = "GetTable(SMInfoRecord)",
            .object = fabric().label(port),
            .expected = "a record",
            .actual = "none",
            .advisory = true});
  }
}

CHECK(SmRecords, KeyHidden, .id = "sminfo.key_hidden",
      .statement = "Without the SA key, every SM_Key reads as zero") {
  need_untrusted_answers();
  for (const auto& reply :
       {sa().table(Query<Sm>().untrusted()), sa().get(master_query().untrusted())}) {
    expect_status(reply, Status::ok);
    for (const Sm& sm : reply.records()) expect_field(reply, sm, Sm::sm_key, 0);
  }
}

CHECK(SmRecords, Activity, .id = "sminfo.filter.activity",
      .statement = "A query by an ActCount that the master is far from leaves the master out") {
  const auto now = sa().get(master_query());
  require_ok(now);

  const uint32_t far_away = now.record()[Sm::act_count] ^ bit(31);
  expect_status(sa().get(master_query().where(Sm::act_count, far_away)), Status::no_records);
}

}  // namespace
}  // namespace ibconform
