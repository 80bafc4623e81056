// Subscribing to notices, and the table of subscriptions.
#include "harness/runner/check.h"
#include "suites/support/filter_oracle.h"
#include "suites/support/lab.h"
#include "suites/support/paths.h"
#include "suites/support/subscriptions.h"

namespace ibconform {
namespace {

using Listed = InformInfoRecord;

// No node is of this type, so the subscriptions here bring no Report, and it marks them as ours.
uint32_t own_producer() { return (sa().run_tag() & 0x3f'ffff) | 0x40'0000; }

Subscription quiet_subscription(uint16_t trap_number = trap::group_created) {
  return subscription_to(trap_number).unmasked(InformInfo::producer_type, own_producer());
}

bool is_ours(ByteView record) { return Listed::producer_type.read(record) == own_producer(); }

// The SA shows the QPN to the trusted alone.
Table records_of(const std::vector<Subscription>& subscriptions) {
  Table expected(Listed::layout);
  for (const Subscription& subscription : subscriptions) {
    Listed record;
    std::ranges::copy(subscription.record().bytes, record.bytes.begin() + Listed::gid.offset / 8);
    record.set(Listed::subscriber_gid, own_gid()).set(Listed::qpn, sa().trusted() ? gsi_qp : 0);
    expected.add(record.bytes);
  }
  return expected;
}

// Our subscriptions, without the Enum that the SA chose.
AnyReply listed() {
  AnyReply reply = only(sa().table(own_subscriptions()), is_ours);
  Table unnumbered(Listed::layout);
  for (Listed record : reply.table.as<Listed>()) {
    unnumbered.add(record.set(Listed::enumeration, 0).bytes);
  }
  reply.table = unnumbered;
  return reply;
}

void expect_refused(const Subscription& request) {
  const auto reply = sa().set(request);
  if (!expect_status(reply, Status::invalid)) return;
  const uint8_t flag = InformInfo::from(reply.echo)[InformInfo::subscribe];
  about(reply).expect_that(flag, Eq(0), "the refusal keeps Subscribe");
  expect_no_records(listed());
}

Subscription by_lids(Lid first, Lid last) { return from_lids(quiet_subscription(), first, last); }
Subscription by_gid(Gid gid) { return from_gid(quiet_subscription(), gid); }

SUITE(InformKind,
      std::vector<NamedValue<Subscription (*)()>>{
          {"trap",
           [] { return quiet_subscription(trap::port_down).unmasked(InformInfo::type, 3); }},
          {"all_traps", [] { return quiet_subscription(InformInfo::any); }},
          {"gid", [] { return by_gid(own_gid()); }},
          {"lid", [] { return by_lids(fabric().self().lid(), {}); }},
          {"lid_range",
           [] {
             const EndPort& self = fabric().self();
             return by_lids(self.lid(), self.lid() + (self.lid_count() - 1));
           }},
          {"vendor", [] { return quiet_subscription(0x1234).unmasked(InformInfo::is_generic, 0); }},
          {"zeros", [] {
             return Subscription()
                 .unmasked(InformInfo::subscribe, 1)
                 .unmasked(InformInfo::producer_type, own_producer());
           }}});

CHECK_P(InformKind, Lifecycle, .id = "inform.subscribe", .level = Level::write,
        .cites = "o13-12.1.1",
        .statement = "A subscription is echoed and listed, and unsubscribing removes it") {
  Subscription subscription = param.value();
  if (subscription.record()[InformInfo::trap_number] == InformInfo::any) need_key();
  expect_echo(subscribe(subscription));
  expect_records(listed(), records_of({subscription}));
  expect_echo(unsubscribe(subscription));
  expect_no_records(listed());
}

CHECK(Inform, Repeat, .id = "inform.repeat", .level = Level::write, .basis = Basis::convention,
      .statement = "Subscribing again, whatever QPN is named, leaves one subscription") {
  subscribe(quiet_subscription());
  subscribe(quiet_subscription().unmasked(InformInfo::qpn, 0));
  expect_records(listed(), records_of({quiet_subscription()}));
  unsubscribe(quiet_subscription());
  expect_no_records(listed());
}

CHECK(Inform, Several, .id = "inform.several", .level = Level::write,
      .statement = "A port holds several subscriptions, and ends them one by one") {
  const Subscription first = quiet_subscription(trap::group_created);
  const Subscription second = quiet_subscription(trap::group_deleted);
  subscribe(first);
  subscribe(second);
  expect_records(listed(), records_of({first, second}));
  unsubscribe(second);
  expect_records(listed(), records_of({first}));
  unsubscribe(first);
  expect_no_records(listed());
}

CHECK(Inform, Issuers, .id = "inform.several_issuers", .level = Level::write,
      .statement = "Subscriptions that differ only in whose notices they want are kept apart") {
  const EndPort& self = fabric().self();
  const EndPort& peer = *peers(1).front();
  std::vector<Subscription> all = {by_gid(self.gid()), by_gid(peer.gid()),
                                   by_lids(self.lid(), self.lid()),
                                   by_lids(peer.lid(), peer.lid())};
  for (const Subscription& subscription : all) subscribe(subscription);
  while (expect_records(listed(), records_of(all)) && !all.empty()) {
    unsubscribe(all.back());
    all.pop_back();
  }
}

CHECK(Inform, SecondHost, .id = "inform.second_host", .level = Level::disruptive,
      .needs = {Need::lab},
      .statement = "The same subscription from another host is another, and ends by itself") {
  const auto other = client_at(*partners().front());
  subscribe(quiet_subscription());
  expect_status(other->set(ending(quiet_subscription())), Status::invalid);
  require_ok(other->set(quiet_subscription()));
  require_ok(other->set(ending(quiet_subscription())));
  expect_records(listed(), records_of({quiet_subscription()}));
}

CHECK(Inform, PortGone, .id = "inform.port_gone", .level = Level::disruptive, .needs = {Need::lab},
      .statement = "With drop_event_subscriptions, a port that goes loses its subscriptions") {
  need(the_lab().sm_options().is_on("drop_event_subscriptions"),
       "an SM that drops subscriptions, as on the fabric `uneven`");
  const auto spare = client_at(*fabric().find(spare_gid().guid));
  require_ok(spare->set(quiet_subscription()));
  subscribe(quiet_subscription());
  { const Unplugged for_one_sweep; }

  const auto theirs = Query<Listed>().where(Listed::subscriber_gid, spare_gid());
  expect_no_records(only(sa().table(theirs), is_ours));
  expect_records(listed(), records_of({quiet_subscription()}));
}

CHECK(Inform, UndefinedFlag, .id = "inform.subscribe_undefined", .level = Level::write,
      .basis = Basis::convention, .statement = "A Subscribe value above 1 is refused") {
  expect_status(sa().set(quiet_subscription().unmasked(InformInfo::subscribe, 2)), Status::invalid);
  expect_no_records(listed());
}

CHECK(Inform, Nothing, .id = "inform.unsubscribe.absent", .level = Level::write,
      .cites = "o13-13.1.1", .statement = "Unsubscribing with nothing subscribed is refused") {
  expect_refused(ending(quiet_subscription()));
}

SUITE(InformMismatch,
      FieldList{&InformInfo::lid_range_begin, &InformInfo::is_generic, &InformInfo::type,
                &InformInfo::trap_number, &InformInfo::qpn, &InformInfo::producer_type});

CHECK_P(InformMismatch, Refused, .id = "inform.unsubscribe.mismatch", .level = Level::write,
        .cites = "o13-2.1.1",
        .statement = "Unsubscribing with another QPN or other values leaves the subscription") {
  const Subscription subscription = quiet_subscription();
  subscribe(subscription);
  Subscription request = ending(subscription);
  Bytes other = param->value_in(request.record().bytes);
  other.back() ^= 1;
  request.AnyQuery::where(*param, other);
  expect_status(sa().set(request), Status::invalid);
  expect_records(listed(), records_of({subscription}));
}

CHECK(InformAccess, Partner, .id = "inform.access.shared", .level = Level::write,
      .cites = "o13-14.1.1",
      .statement = "A port may subscribe to a port that it can reach, by GID or by LID") {
  const EndPort& peer = *peers(1).front();
  expect_echo(subscribe(by_gid(peer.gid())));
  expect_echo(subscribe(by_lids(peer.lid(), peer.lid())));
}

CHECK(InformAccess, Unknown, .id = "inform.access.unknown", .level = Level::write,
      .cites = "o13-13.1.1, o13-14.1.1",
      .statement = "A subscription to a GID that no port has is refused, with Subscribe 0") {
  expect_refused(by_gid(unused_gid()));
}

CHECK(InformAccess, Beyond, .id = "inform.access.beyond", .level = Level::write,
      .basis = Basis::convention,
      .statement = "A subscription to LIDs beyond the unicast range is refused") {
  expect_refused(by_lids(first_multicast_lid, first_multicast_lid + 1));
}

CHECK(InformAccess, LongRange, .id = "inform.access.long_range", .level = Level::write,
      .basis = Basis::convention,
      .statement = "A range of LIDs may run on past the highest that is in use") {
  const Lid highest = fabric().end_ports().back().lid();
  if (!sees_every_port()) {
    // None are known to be hidden where no switch is in view.
    const std::vector<Lid> hidden = hidden_lids();
    // New LIDs can bring this about, and the SM is then no worse than in a baseline.
    need_leave(!hidden.empty() && std::ranges::max(hidden) < highest,
               "a partition in common with the port that has the highest LID", Lack::sight);
  }
  const Lid last_unicast{raw(first_multicast_lid) - 1};
  expect_echo(sa().set(by_lids(highest, last_unicast)));
}

CHECK(InformAccess, Hidden, .id = "inform.access.partition", .level = Level::write,
      .cites = "o13-14.1.1",
      .statement = "A LID range that holds a port outside the subscriber's partitions is refused") {
  const Lid hidden = need(hidden_lids(), "a port that shares no partition with this one").front();
  expect_refused(by_lids(hidden, hidden));
  const auto [first, last] = std::minmax({hidden, fabric().self().lid()});
  expect_refused(by_lids(first, last));
}

SUITE(InformSecurity,
      std::vector<NamedValue<uint16_t>>{{"256", 256}, {"257", 257}, {"258", 258}, {"259", 259}});

CHECK_P(InformSecurity, Untrusted, .id = "inform.trust.refused", .level = Level::write,
        .cites = "C15-0.2-1.16",
        .statement = "An untrusted requester cannot subscribe to a security trap") {
  expect_status(sa().set(quiet_subscription(param.value).untrusted()), Status::invalid);
  expect_no_records(listed());
}

CHECK_P(InformSecurity, Trusted, .id = "inform.trust.accepted", .level = Level::write,
        .cites = "C15-0.2-1.16",
        .statement = "A trusted requester can subscribe to a security trap") {
  need_key();
  expect_echo(subscribe(quiet_subscription(param.value)));
}

CHECK(InformTrust, Qpn, .id = "inform.trust.qpn", .level = Level::write, .cites = "C15-0.2-1.16",
      .statement = "A subscriber's QPN is shown to a trusted requester and to no other") {
  subscribe(quiet_subscription());
  for (const bool trusted : {false, true}) {
    if (!(trusted ? sa().trusted() : sa().answers_untrusted())) continue;
    const auto reply = sa().table(trusted ? own_subscriptions() : own_subscriptions().untrusted());
    const Listed shown = Listed{}.set(Listed::qpn, trusted ? gsi_qp : 0);
    expect_fields(only(reply, is_ours), shown.bytes, {&Listed::qpn});
  }
}

SUITE(InformFilter, maskable_fields(Listed::layout));

CHECK_P(InformFilter, Selects, .id = "inform.record.filter", .level = Level::write,
        .statement = "A component selects subscriptions by its value, and zero is a value") {
  // An untrusted requester is shown every QPN as zero.
  if (param == &Listed::qpn) need_key();
  subscribe(quiet_subscription().unmasked(InformInfo::type, 3));
  const AnyReply whole = only(sa().table(own_subscriptions()), is_ours);
  if (!expect_fields(whole, {}, {})) return;
  const FilterOracle oracle{
      .whole = whole.table, .narrowing = {&Listed::subscriber_gid}, .judged = is_ours};
  oracle.expect_filter(*param, whole.table[0]);
}

CHECK(InformRecord, GetNone, .id = "inform.record.get.none", .basis = Basis::convention,
      .statement = "With no such subscriber, Get gives NO_RECORDS and GetTable an empty table") {
  for (const Gid gid : {unused_gid(), Gid{}}) {
    expect_finds_nothing(Query<Listed>().where(Listed::subscriber_gid, gid));
  }
}

CHECK(InformRecord, Enumeration, .id = "inform.record.enum",
      .statement = "A subscriber's GID and an Enum select the subscriptions listed with them") {
  need_untrusted_answers();
  const auto all = accepted(sa().table(Query<Listed>().untrusted()));
  need_leave(!all.table.empty(), "a subscriber", Lack::subject);
  const Listed highest = std::ranges::max(
      all.records(), {}, [](const Listed& each) { return each[Listed::enumeration]; });

  FilterOracle oracle{.whole = all.table, .narrowing = {&Listed::subscriber_gid}};
  oracle.base.untrusted();
  oracle.expect_filter(Listed::enumeration, highest.bytes);
}

// Which refusal it is, is for inform.record.get.none.
CHECK(InformRecord, Absent, .id = "inform.record.absent",
      .statement = "A Get for the subscription of a port that does not exist does not succeed") {
  const auto reply = sa().get(Query<Listed>().where(Listed::subscriber_gid, unused_gid()));
  about().in(reply).expect(!reply.ok(), "a subscription is made up", "a refusal", "OK");
}

CHECK(InformRecord, Get, .id = "inform.record.get", .level = Level::write, .cites = "C15-0.1.30",
      .statement = "Get gives a port's only subscription, and TOO_MANY when it has two") {
  subscribe(quiet_subscription(trap::group_created));
  const auto table = accepted(sa().table(own_subscriptions()));
  // Another program on this port may hold subscriptions too.
  if (table.table.size() == 1) expect_records(sa().get(own_subscriptions()), table.table);

  subscribe(quiet_subscription(trap::group_deleted));
  expect_status(sa().get(own_subscriptions()), Status::too_many);
}

CHECK(InformRecord, Visible, .id = "inform.record.visible",
      .statement = "An untrusted requester sees no QPN, and no subscriber of another partition") {
  need_untrusted_answers();
  if (sa().level() >= Level::write) subscribe(quiet_subscription());
  const auto reply = accepted(sa().table(Query<Listed>().untrusted()));
  need_leave(!reply.table.empty(), "a subscriber, or --writes", Lack::writes);
  for (const Listed& record : reply.records()) {
    about(reply, record).expect_field(Listed::qpn, 0);
    const Gid subscriber = record[Listed::subscriber_gid];
    if (fabric().find(subscriber.guid)) continue;
    about(to_text(subscriber))
        .in(reply)
        .fail("a subscriber of another partition is visible", "only ports that have a NodeRecord",
              "a subscription to trap " + Listed::trap_number.text_in(record.bytes));
  }
}

CHECK(InformMethod, Query, .id = "inform.method.query", .basis = Basis::convention,
      .statement = "InformInfo cannot be read") {
  expect_status(sa().get(Subscription()), Status::unsupported);
  expect_status(sa().table(Subscription()), Status::unsupported);
}

Request set_of_a_record() {
  return Query<Listed>().where(Listed::subscriber_gid, unused_gid()).request(Method::set);
}

CHECK(InformMethod, Write, .id = "inform.method.write", .level = Level::disruptive,
      .basis = Basis::convention, .statement = "InformInfoRecords cannot be set") {
  expect_answered_with(set_of_a_record(), Status::unsupported);
}
RUNS_LAST(InformMethod, Write, [] { sa().announce(set_of_a_record()); });

}  // namespace
}  // namespace ibconform
