// Mutants of services, subscriptions, Reports and alias GUIDs.
#include <fmt/core.h>

#include "tools/lab/faults/families.h"

namespace ibconform::faults {
namespace {

using Service = ServiceRecord;

// The SM keeps a wrong value, and the reply to the write does not show it.
Effect storing_wrong(const Field& field) {
  const Change restore = [&field](Exchange& x) {
    if (x.reply->ok()) field.store(x.reply->payload, field.value_in(x.asked.payload));
  };
  return {sending_wrong(field).before, field.nature == Nature::secret ? Change() : restore};
}

bool is_registered(const Exchange& x) {
  return x.memory.services.contains(Service::layout.identity_of(x.asked.payload));
}

bool has_short_lease(const Exchange& x) {
  return is_set(x) && x.asked.names(Service::lease) && x.asked[Service::lease] < 60;
}

void add_lease_faults(const Topic& service) {
  const auto leasing = [](uint32_t seconds) -> Effect {
    return {[seconds](Exchange& x) { x.request.name(Service::lease, seconds); },
            [](Exchange& x) { x.reply->set(Service::lease, x.asked[Service::lease]); }};
  };
  service.add("lease-endless", "Leases never expire", has_short_lease,
              leasing(Service::endless_lease));
  service.add("lease-over-at-once", "A service with a lease is gone at once", is_query,
              without_records([](RecordBytes record) {
                return Service::lease.read(record) != Service::endless_lease;
              }));
  service.add("lease-always-short", "Every lease expires after two seconds", is_set, leasing(2));
}

void add_service_faults(const Topic& service) {
  const FieldList one_of_each_kind = {&Service::service_key, &Service::name,
                                      &Service::data8_15,    &Service::data16_7,
                                      &Service::data32_3,    &Service::data64_1};
  service.add_each("stored", "Another {} is kept than was given", is_set, one_of_each_kind,
                   storing_wrong);
  service.add_each("set-reply", "{} is wrong in the reply to a Set", is_set,
                   {&Service::service_id, &Service::service_gid, &Service::service_pkey,
                    &Service::lease, &Service::service_key, &Service::name, &Service::data64_1},
                   showing_wrong);
  service.add_each("delete-reply", "{} is wrong in the reply to a Delete", is_delete,
                   {&Service::service_id, &Service::service_key, &Service::name}, showing_wrong);
  add_changed_refusals(service, "status.set", is_set, {Status::invalid});
  add_changed_refusals(service, "status.delete", is_delete, {Status::no_records});
  add_lease_faults(service);

  service.add_each("optional", "A Set may leave out {}", is_set,
                   {&Service::service_id, &Service::service_gid}, assuming);
  service.add("set-refused", "No service can be registered", is_set, answering(Status::invalid));
  service.add("port-guid-only", "A ServiceGID cannot be an alias or a group's",
              both(is_set,
                   [](const Exchange& x) {
                     return !x.memory.guids.empty() &&
                            !x.memory.lid_of(x.asked[Service::service_gid].guid);
                   }),
              answering(Status::invalid));
  service.add("not-restored", "The services in the SM's database are not loaded", is_query,
              without_records([](const Exchange& x, RecordBytes record) {
                return !x.memory.services.contains(Service::layout.identity_of(record));
              }));
  service.add("set-forgotten", "A Set is acknowledged and not recorded", is_set,
              answering(Status::ok));
  service.add("replace-forgotten", "A second Set leaves the first in place",
              both(is_set, is_registered), answering(Status::ok));
  service.add("delete-forgotten", "A Delete is acknowledged and not carried out",
              both(is_delete, is_registered), answering(Status::ok));
  service.add("delete-unknown", "Deleting a service that does not exist succeeds", is_delete,
              accepting());
  service.add("set-any-partition", "A service can be put in a partition that its port is not in",
              is_set, ignoring(Service::service_pkey));
  service.add("name-cut", "Names are cut to 63 characters", is_set, before([](Exchange& x) {
                x.request.set(Service::name, x.asked[Service::name].substr(0, 63));
              }));
  service.add("key-shown", "Queries show ServiceKey to the untrusted", is_query, trusting());
  service.add("key-echoed", "Writes show ServiceKey to the untrusted", is_write, trusting());
  service.add("key-hidden", "ServiceKey is hidden from the trusted", always, distrusting());
  service.add("any-partition", "A service of a partition that the requester is not in is shown",
              wants_everything, leaking([](RecordBytes record) {
                Service::service_pkey.write(record, foreign_pkey);
              }));
}

bool subscribes(const Exchange& x) { return is_set(x) && x.asked[InformInfo::subscribe] == 1; }
bool unsubscribes(const Exchange& x) { return is_set(x) && x.asked[InformInfo::subscribe] == 0; }
bool is_by_gid(const Exchange& x) { return x.asked[InformInfo::gid] != Gid{}; }
bool is_by_lid(const Exchange& x) {
  return !is_by_gid(x) && x.asked[InformInfo::lid_range_begin] != permissive_lid;
}

void add_subscription_faults(const Topic& inform) {
  inform.add_each("reply", "{} is wrong in the reply to a subscription", subscribes,
                  InformInfo::layout.fields, showing_wrong);
  inform.add_each("stored", "Another {} is kept than was given", is_set,
                  {&InformInfo::lid_range_end, &InformInfo::type, &InformInfo::trap_number,
                   &InformInfo::resp_time_value, &InformInfo::producer_type},
                  storing_wrong);
  add_changed_refusals(inform, "status", is_set, {Status::invalid});

  const Effect refusing = answering(Status::invalid);
  inform.add("gid-refused", "No subscription by GID is accepted", both(subscribes, is_by_gid),
             refusing);
  inform.add("range-refused", "No subscription by LID is accepted", both(subscribes, is_by_lid),
             refusing);
  inform.add("long-range-refused", "A range of LIDs cannot run past the highest in use",
             both(subscribes,
                  [](const Exchange& x) {
                    return !x.memory.guids.empty() && raw(x.asked[InformInfo::lid_range_end]) >
                                                          raw(x.memory.guids.rbegin()->first) + 128;
                  }),
             refusing);
  inform.add("subscribe-refused", "No subscription is accepted", subscribes, refusing);
  inform.add("readable", "A query for InformInfo claims to succeed", is_query,
             answering(Status::ok));
  inform.add("any-gid", "Any GID can be subscribed to", both(subscribes, is_by_gid), accepting());
  inform.add("any-range", "Any LID can be subscribed to", both(subscribes, is_by_lid), accepting());
  inform.add("subscribe-forgotten", "A subscription is acknowledged and not recorded", subscribes,
             answering(Status::ok));
  inform.add("unsubscribe-forgotten", "Unsubscribing is acknowledged and not carried out",
             unsubscribes, answering(Status::ok));
  inform.add("unsubscribe-by-qpn-0", "Only QPN 0 ends a subscription, not the subscriber's own",
             unsubscribes, sending_wrong(InformInfo::qpn));
  inform.add("unsubscribe-unknown", "Ending a subscription that does not exist succeeds",
             unsubscribes, accepting());
  inform.add(
      "subscribe-2", "Subscribe may be above 1",
      [](const Exchange& x) { return x.asked[InformInfo::subscribe] > 1; }, accepting());
  inform.add("refusal-subscribes", "A refusal still says Subscribe=1", subscribes,
             after([](Exchange& x) { x.reply->set(InformInfo::subscribe, 1); }));
  inform.add("security-traps", "The untrusted can subscribe to security traps", is_set, trusting());
  inform.add("security-traps-refused", "The trusted cannot subscribe to security traps", is_set,
             distrusting());
}

void add_subscription_record_faults(const Topic& inform) {
  inform.add("qpn-shown", "QPN is shown to the untrusted", is_query, trusting());
  inform.add("qpn-hidden", "QPN is hidden from the trusted", is_query, distrusting());
  inform.add("any-partition", "A subscriber that the requester cannot see is shown",
             wants_everything, leaking([](RecordBytes record) {
               record[InformInfoRecord::subscriber_gid.offset / 8 + 8] ^= 0x40;
             }));
}

Test is_trap(uint16_t number) {
  return [number](const Exchange& x) { return x.asked[Notice::trap_number] == number; };
}

void add_report_faults(Faults& faults) {
  const Topic report{"report", Notice::layout, faults};
  for (const uint16_t number :
       {trap::port_up, trap::port_down, trap::group_created, trap::group_deleted}) {
    report.add(fmt::format("lost-{}", number), fmt::format("Report {} is never sent", number),
               is_trap(number), losing());
    report.add(fmt::format("subject-{}", number), fmt::format("Report {} names no GID", number),
               is_trap(number), after([](Exchange& x) { x.reply->set(Notice::subject_gid, {}); }));
  }
  report.add("unacknowledged", "Each Report is sent four times, as if no ReportResp had come",
             always, after([](Exchange& x) { x.copies = 4; }));

  using Member = McMemberRecord;
  Topic{"report", Member::layout, faults}.add(
      "any-partition", "A new group is reported to the whole default partition", creates_group,
      {[](Exchange& x) { x.request.set(Member::pkey, default_pkey); },
       [](Exchange& x) { x.reply->set(Member::pkey, x.asked[Member::pkey]); }});

  const Topic subscription{"report", InformInfo::layout, faults};
  const Change echo = [](Exchange& x) {
    if (x.reply->ok()) x.reply->payload = x.asked.payload;
  };
  const auto widen = [&](const char* suffix, const char* summary, Change change) {
    subscription.add(suffix, summary, is_set, {std::move(change), echo});
  };
  widen("any-trap", "Subscribers get traps of every number",
        [](Exchange& x) { x.request.set(InformInfo::trap_number, InformInfo::any); });
  widen("any-type", "Subscribers get traps of every type",
        [](Exchange& x) { x.request.set(InformInfo::type, InformInfo::any); });
  widen("any-producer", "Subscribers get traps of every producer",
        [](Exchange& x) { x.request.set(InformInfo::producer_type, InformInfo::any_producer); });
  widen("any-issuer", "Subscribers get traps of every issuer", [](Exchange& x) {
    x.request.set(InformInfo::gid, {});
    x.request.set(InformInfo::lid_range_begin, permissive_lid);
  });
}

void add_alias_faults(const Topic& guidinfo) {
  using Block = GuidInfoRecord;
  guidinfo.add("set-forgotten", "An alias is acknowledged and not recorded", is_set,
               answering(Status::ok));
  guidinfo.add("set-refused", "No alias can be set", is_set, answering(Status::invalid));
  guidinfo.add("delete-forgotten", "Deleting an alias is acknowledged and not carried out",
               is_delete, answering(Status::ok));
  guidinfo.add("assigned-anew", "A slot that is set to 0 gets another GUID each time", is_set,
               before([serial = std::make_shared<uint64_t>(0x0214'0500'0000'0000)](Exchange& x) {
                 for (const auto* slot : Block::slots) {
                   if (x.asked.names(*slot) && x.asked[*slot] == Guid{})
                     x.request.set(*slot, Guid{++*serial});
                 }
               }));
  guidinfo.add("refusal-ok", "A write that is refused claims to succeed", is_write, accepting());
  guidinfo.add_each("optional", "A write may leave out {}", is_write,
                    {&Block::lid, &Block::block_num}, assuming);
  guidinfo.add("set-echoed", "A Set is echoed, so a duplicate seems granted and zero gets no GUID",
               is_set, after([](Exchange& x) {
                 for (const Field* slot : Block::slots) {
                   if (x.asked.names(*slot))
                     slot->store(x.reply->payload, slot->value_in(x.asked.payload));
                 }
               }));
  add_changed_refusals(
      guidinfo, "status", is_write,
      {Status::invalid, Status::insufficient_components, Status::no_records, Status::denied});
}

}  // namespace

void add_registration_faults(Faults& faults) {
  add_service_faults({"service", Service::layout, faults});
  add_subscription_faults({"inform", InformInfo::layout, faults});
  add_subscription_record_faults({"inform", InformInfoRecord::layout, faults});
  add_report_faults(faults);
  add_alias_faults({"guidinfo", GuidInfoRecord::layout, faults});
}

}  // namespace ibconform::faults
