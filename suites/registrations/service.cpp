// Registering, finding and deleting services.
#include "harness/runner/check.h"
#include "harness/runner/patience.h"
#include "suites/support/filter_oracle.h"
#include "suites/support/findings.h"
#include "suites/support/groups.h"
#include "suites/support/lab.h"
#include "suites/support/own_port.h"
#include "suites/support/paths.h"

namespace ibconform {
namespace {

using Service = ServiceRecord;

// In seconds. What a killed run leaves behind goes by itself.
constexpr uint32_t usual_lease = 600;

// Every byte of data differs from the others, and from those made with another `shade`.
Service with_data(Service service, uint8_t shade) {
  for (size_t i = Service::data8_0.offset / 8; i < Service::size; ++i) {
    service.bytes[i] = static_cast<uint8_t>(i + shade);
  }
  return service;
}

Service fresh_service() {
  const uint64_t id = fresh_id();
  Service service;
  service.set(Service::service_id, id)
      .set(Service::service_gid, own_gid())
      .set(Service::service_pkey, own_pkeys().front())
      .set(Service::lease, usual_lease);
  service.set(Service::name, "ibconform." + Service::service_id.text_in(service.bytes));
  return with_data(service, 0);
}

Service keyed_service() {
  return fresh_service().set(Service::service_key,
                             {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16});
}

Query<Service> whole(const Service& service) { return naming(service, Service::layout.fields); }
Query<Service> identity(const Service& service) {
  return naming(service, Service::layout.identity);
}
Query<Service> by_id(const Service& service) { return naming(service, {&Service::service_id}); }

Service enrol(const Service& service) {
  require_ok(sa().set(whole(service)));
  return service;
}

// All but the key, which depends on trust, and the lease, which may count down.
const FieldList& lasting_fields() {
  static const auto fields =
      maskable_fields(Service::layout, {&Service::service_key, &Service::lease});
  return fields;
}

CHECK(Service, Register, .id = "service.register", .level = Level::write,
      .statement = "A service is echoed and stored with its name and every byte of its data") {
  const Service service = fresh_service();
  expect_echo(accepted(sa().set(whole(service))));
  expect_fields(sa().table(by_id(service)), service.bytes, lasting_fields());
}

CHECK(Service, LongName, .id = "service.name.full", .level = Level::write,
      .statement = "A name that fills its 64 bytes is stored and matched to the last of them") {
  Service service = fresh_service();
  std::string name = service[Service::name];
  name.resize(Service::name.value_size(), 'x');
  enrol(service.set(Service::name, name));
  expect_fields(sa().table(by_id(service)), service.bytes, lasting_fields());
  expect_fields(sa().get(Query<Service>().where(Service::name, name)), service.bytes,
                lasting_fields());
  name.back() = 'y';
  expect_no_records(sa().table(Query<Service>().where(Service::name, name)));
}

SUITE(ServiceComponents, FieldList{&Service::service_id, &Service::service_gid});

CHECK_P(ServiceComponents, Required, .id = "service.components", .level = Level::write,
        .basis = Basis::convention,
        .statement = "A registration without ServiceID or ServiceGID is refused") {
  const Service service = fresh_service();
  expect_status(sa().set(whole(service).without(*param)), Status::invalid);
  expect_no_records(sa().table(by_id(service)));
}

CHECK(Service, Replace, .id = "service.replace", .level = Level::write,
      .statement = "Registering the same identity again replaces the name and the data") {
  const Service first = enrol(fresh_service());
  const Service second = with_data(first, 0x51).set(Service::name, first[Service::name] + ".new");
  expect_fields(sa().set(whole(second)), second.bytes, lasting_fields());
  expect_fields(sa().table(by_id(second)), second.bytes, lasting_fields());
  expect_no_records(sa().table(naming(first, {&Service::name})));
}

SUITE(ServiceFilter, lasting_fields());

CHECK_P(ServiceFilter, Selects, .id = "service.filter", .level = Level::write,
        .statement = "A component selects services by its value, and zero is a value") {
  const Service service = enrol(fresh_service());
  const Table ours = table_of(service);
  const Field* unique = param == &Service::service_id ? static_cast<const Field*>(&Service::name)
                                                      : &Service::service_id;
  // An SA may or may not tell the two memberships of a partition apart.
  const auto is_clear = [&](const Request& request) {
    return raw(Service::service_pkey.read(request.payload)) !=
           (raw(service[Service::service_pkey]) ^ 0x8000);
  };
  FilterOracle{.whole = ours, .narrowing = {unique}, .may_send = is_clear}.expect_filter(
      *param, service.bytes);
}

CHECK(ServiceQuery, Get, .id = "service.get", .level = Level::write, .cites = "C15-0.1.30",
      .statement = "Get finds a service by id or name, and gives TOO_MANY for a shared name") {
  const Service first = enrol(fresh_service());
  const Service second = enrol(fresh_service());
  for (const Service& service : {first, second}) {
    expect_fields(sa().get(by_id(service)), service.bytes, lasting_fields());
    expect_fields(sa().get(naming(service, {&Service::name})), service.bytes, lasting_fields());
  }
  expect_status(sa().get(by_id(first).like(Service::name, second)), Status::no_records);

  enrol(fresh_service().set(Service::name, first[Service::name]));
  expect_status(sa().get(naming(first, {&Service::name})), Status::too_many);
}

CHECK(ServiceQuery, GetNone, .id = "service.get.none", .basis = Basis::convention,
      .statement = "With no such service, Get gives NO_RECORDS and GetTable an empty table") {
  const Service absent = fresh_service();
  expect_finds_nothing(by_id(absent));
  expect_finds_nothing(naming(absent, {&Service::name}));
}

CHECK(ServiceQuery, Listed, .id = "service.listed", .level = Level::write,
      .statement = "The table of all services holds the new ones, once each") {
  Table ours(Service::layout);
  for (uint8_t shade = 0; shade < 3; ++shade)
    ours.add(enrol(with_data(fresh_service(), shade)).bytes);
  const auto is_ours = [&](ByteView record) {
    const auto id_in = [](const Service& service) { return service[Service::service_id]; };
    return std::ranges::count(ours.as<Service>(), Service::service_id.read(record), id_in) > 0;
  };
  expect_records(only(sa().table(Query<Service>()), is_ours), ours);
}

CHECK(
    ServiceQuery, Visible, .id = "service.visible",
    .statement = "An untrusted requester sees no ServiceKey, and no service of another partition") {
  need_untrusted_answers();
  const auto reply = accepted(sa().table(Query<Service>().untrusted()));
  need_leave(!reply.table.empty(), "a registered service, or --writes", Lack::writes);
  for (const Service& service : reply.records()) {
    const PKey key = service[Service::service_pkey];
    about(reply, service).expect_field(Service::service_key, {});
    about(reply, service)
        .expect(!is_valid(key) || is_own_partition(key),
                "a service of another partition is visible", "only P_Keys that this port holds",
                key);
  }
}

CHECK(Service, Delete, .id = "service.delete", .level = Level::write,
      .statement = "Delete returns and removes the service that it names, and no other") {
  const Service going = enrol(fresh_service());
  const Service staying = enrol(fresh_service());
  expect_fields(sa().remove(identity(going)), going.bytes, lasting_fields());
  expect_no_records(sa().table(by_id(going)));
  expect_fields(sa().table(by_id(staying)), staying.bytes, lasting_fields());
}

CHECK(Service, DeleteAbsent, .id = "service.delete.absent", .level = Level::write,
      .basis = Basis::convention,
      .statement = "Deleting a service that does not exist gives NO_RECORDS") {
  expect_status(sa().remove(identity(fresh_service())), Status::no_records);
}

CHECK(ServiceKey, Hidden, .id = "service.key.hidden", .level = Level::write,
      .statement = "ServiceKey is zero in every reply to an untrusted requester") {
  const Service service = keyed_service();
  const Service blank;
  const FieldList key = {&Service::service_key};
  expect_fields(sa().set(whole(service).untrusted()), blank.bytes, key);
  expect_fields(sa().get(by_id(service).untrusted()), blank.bytes, key);
  if (sa().answers_untrusted())
    expect_fields(sa().table(by_id(service).untrusted()), blank.bytes, key);
  expect_fields(sa().remove(whole(service).untrusted()), blank.bytes, key);
}

CHECK(ServiceKey, Shown, .id = "service.key.shown", .level = Level::write,
      .statement = "A trusted requester sees a service's key, and can select by it") {
  need_key();
  const Service service = keyed_service();
  expect_fields(sa().set(whole(service)), service.bytes, {&Service::service_key});
  expect_fields(sa().get(by_id(service)), service.bytes, {&Service::service_key});
  const Table ours = table_of(service);
  const FilterOracle oracle{.whole = ours, .narrowing = {&Service::name}};
  oracle.expect_filter(Service::service_key, service.bytes);
  expect_fields(sa().remove(whole(service)), service.bytes, {&Service::service_key});
}

SUITE(ServiceGuard,
      std::vector<NamedValue<Method>>{{"replace", Method::set}, {"delete", Method::remove}});

CHECK_P(ServiceGuard, WrongKey, .id = "service.key.guards", .level = Level::write,
        .cites = "C15-0.1.14",
        .statement = "A service that has a key cannot be replaced or deleted with another") {
  const Service service = enrol(keyed_service());
  const Service intruder = with_data(service, 0x51).set(Service::service_key, {0xff});
  const AnyReply reply = sa().exchange(whole(intruder).untrusted().request(param.value));
  if (about(reply).expect(!reply.ok(), "the key is not checked", "a refusal", "OK")) {
    expect_fields(sa().table(by_id(service)), service.bytes, lasting_fields());
  }
}

CHECK(ServicePartition, Foreign, .id = "service.partition.foreign", .level = Level::write,
      .cites = "C15-0.1.13",
      .statement = "A port cannot register a service in a partition that it is not in") {
  const Service service = fresh_service().set(Service::service_pkey, foreign_pkey());
  expect_status(sa().set(whole(service)), Status::invalid);
}

CHECK(ServicePartition, Apart, .id = "service.partition.apart", .level = Level::write,
      .statement = "One ServiceID in two partitions is two services") {
  const std::vector<PKey> keys = own_pkeys();
  need(keys.size() >= 2, "this port to be in two partitions");
  const Service first = enrol(fresh_service());
  const Service second = enrol(with_data(first, 0x51).set(Service::service_pkey, keys.back()));
  expect_records(sa().table(by_id(first)), table_of(first, second));

  require_ok(sa().remove(identity(first)));
  expect_fields(sa().table(by_id(second)), second.bytes, lasting_fields());
}

CHECK(ServicePartition, Unnamed, .id = "service.partition.unnamed", .level = Level::write,
      .statement = "A service that names no P_Key is stored with the one that the reply gives") {
  const Service service = fresh_service().set(Service::service_pkey, PKey{0});
  const auto reply = accepted(sa().set(whole(service).without(Service::service_pkey)));
  const auto stored = accepted(sa().get(by_id(service)));
  const PKey told = reply.record()[Service::service_pkey];
  const PKey kept = stored.record()[Service::service_pkey];
  const bool as_sent = told == default_pkey && kept == PKey{0};
  about(stored).expect_that(kept, Eq(told),
                            as_sent ? "the unnamed P_Key is stored" : "ServiceP_Key is wrong");
}

CHECK(ServicePartition, Nobody, .id = "service.partition.unknown_port", .level = Level::disruptive,
      .basis = Basis::convention,
      .statement = "A service for a port that does not exist is refused") {
  expect_status(sa().set(whole(fresh_service().set(Service::service_gid, unused_gid()))),
                Status::invalid);
}

CHECK(ServicePartition, SecondHost, .id = "service.partition.second_host",
      .level = Level::disruptive, .cites = "C15-0.1.13", .needs = {Need::lab},
      .statement = "Another host's service is found in a shared partition, and in no other") {
  const auto [host, foreign] = host_in_another_partition();
  const auto other = client_at(*host);
  const auto enrolled_in = [&, gid = host->gid()](PKey key) {
    const Service service =
        fresh_service().set(Service::service_gid, gid).set(Service::service_pkey, key);
    require_ok(other->set(whole(service)));
    return service;
  };

  const Service shared = enrolled_in(path_to(*host)[PathRecord::pkey]);
  expect_fields(sa().table(by_id(shared)), shared.bytes, lasting_fields());
  const Service hidden = enrolled_in(foreign);
  expect_no_records(sa().table(by_id(hidden)));
  expect_status(sa().remove(identity(hidden)), Status::invalid);
  expect_fields(other->table(by_id(hidden)), hidden.bytes, lasting_fields());
}

CHECK(Service, Multicast, .id = "service.multicast_gid", .level = Level::disruptive,
      .basis = Basis::convention, .statement = "A service may have a group's GID") {
  const Service service = fresh_service().set(Service::service_gid, marked_group()[Member::mgid]);
  if (!expect_status(sa().set(whole(service)), Status::ok)) return;
  expect_fields(sa().table(by_id(service)), service.bytes, lasting_fields());
}

CHECK(ServiceLease, Endless, .id = "service.lease.endless", .level = Level::write,
      .basis = Basis::convention, .statement = "A service that names no lease has an endless one") {
  const Service service = fresh_service();
  const Service endless = Service(service).set(Service::lease, Service::endless_lease);
  expect_fields(sa().set(whole(service).without(Service::lease)), endless.bytes, {&Service::lease});
  expect_fields(sa().get(by_id(service)), endless.bytes, {&Service::lease});
}

CHECK(ServiceLease, Listed, .id = "service.lease.listed", .level = Level::write,
      .basis = Basis::convention,
      .statement = "A query shows a service's lease, or what is left of it") {
  const auto reply = accepted(sa().get(by_id(enrol(fresh_service()))));
  about(reply).expect_that(reply.record()[Service::lease], Between(1U, usual_lease),
                           "Lease is wrong");
}

// Registered when the run starts, so that the short lease runs out while other checks go on.
struct Leases {
  Service brief, renewed, long_lived, endless;
  Clock::time_point brief_ends;
};
Leases& leases() {
  return per_run().get([] { return Leases(); });
}

constexpr uint32_t brief_lease = 2;

void start_leases() {
  const auto enrol_for = [](uint32_t seconds) {
    return enrol(fresh_service().set(Service::lease, seconds));
  };
  constexpr uint32_t a_day = 86'400;
  leases().endless = enrol_for(Service::endless_lease);
  leases().long_lived = enrol_for(a_day);
  leases().renewed = enrol(enrol_for(brief_lease).set(Service::lease, a_day));
  leases().brief = enrol_for(brief_lease);
  leases().brief_ends = world().now() + std::chrono::seconds(brief_lease);
}

CHECK(ServiceLease, Expires, .id = "service.lease.expires", .level = Level::write,
      .statement = "A service goes when its lease ends; a long, endless or renewed one stays") {
  Patience& grace = per_run().get([] { return Patience(std::chrono::seconds(6)); });
  std::optional<AnyReply> reply;
  const auto is_gone = [&] {
    return reply.emplace(sa().table(by_id(leases().brief))).table.empty();
  };
  const bool gone = grace.poll(world(), is_gone, leases().brief_ends);
  require_ok(*reply);
  about(*reply).expect(gone, "the lease does not end", "no record after a lease of 2 s",
                       "still there");

  for (const Service& service : {leases().renewed, leases().long_lived, leases().endless}) {
    expect_fields(sa().table(by_id(service)), service.bytes, lasting_fields());
  }
}
RUNS_LAST(ServiceLease, Expires, start_leases);

}  // namespace
}  // namespace ibconform
