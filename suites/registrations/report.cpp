// Reports really arrive, say the right thing, and come only to those who asked.
//
// To see that a Report stays away, a later event's is awaited, since the SA sends them in order.
#include "harness/runner/check.h"
#include "harness/runner/patience.h"
#include "suites/support/groups.h"
#include "suites/support/lab.h"
#include "suites/support/paths.h"
#include "suites/support/subscriptions.h"

namespace ibconform {
namespace {

constexpr Milliseconds report_time{5000};
// The SM learns of a port by a trap or, failing that, by its next sweep.
constexpr Milliseconds sweep_time{30'000};
constexpr uint8_t subnet_management = 3;
constexpr uint32_t class_manager = 4;
constexpr const char* unwanted_report = "an unwanted Report";

// What report.absent has found, which runs before the others.
bool& reports_are_absent() {
  return per_run().get([] { return false; });
}

void listen(std::initializer_list<uint16_t> traps = {}) {
  if (reports_are_absent()) skip("needs an SA that sends Reports; see report.absent");
  if (!sa().listen_for_reports()) skip("another program on this port holds the Report method");
  sa().forget_reports();
  for (const uint16_t number : traps) subscribe(subscription_to(number));
}

// A subscription outlives the program that made it, and its Reports would look like ours.
void listen_alone(std::initializer_list<uint16_t> traps = {}) {
  listen();
  for (const InformInfoRecord& record : sa().table(own_subscriptions()).records()) {
    const uint16_t number = record[InformInfoRecord::trap_number];
    const uint32_t producer = record[InformInfoRecord::producer_type];
    if ((number == trap::group_created || number == trap::group_deleted ||
         number == InformInfo::any) &&
        (producer == class_manager || producer == InformInfo::any_producer)) {
      skip("needs a port that no other program has subscribed to traps 66 and 67");
    }
  }
  for (const uint16_t number : traps) subscribe(subscription_to(number));
}

struct Event {
  uint16_t trap;
  Gid subject;

  bool operator()(const Notice& notice) const {
    return notice[Notice::trap_number] == trap && notice[Notice::subject_gid] == subject;
  }
  About about() const {
    return ibconform::about(Subject(to_text(subject))).in("Report of trap " + std::to_string(trap));
  }
  // A Report that is sent again for want of an answer counts once.
  size_t count() const {
    std::set<uint32_t> transactions;
    for (const Client::Report& report : sa().reports()) {
      if ((*this)(report.notice)) transactions.insert(report.header[SaHeader::tid]);
    }
    return transactions.size();
  }
};

std::string what_came() {
  if (sa().reports().empty()) return "no Report at all";
  const Notice& last = sa().reports().back().notice;
  return "only others, the last being trap " + Notice::trap_number.text_in(last.bytes) + " for " +
         to_text(last[Notice::subject_gid]);
}

Patience& patience_for(uint16_t number) {
  auto& by_trap = per_run().get([] { return std::map<uint16_t, Patience>(); });
  const bool of_a_port = number == trap::port_up || number == trap::port_down;
  return by_trap.try_emplace(number, of_a_port ? sweep_time : report_time).first->second;
}

Notice await(const Event& event) {
  Patience& patience = patience_for(event.trap);
  const Milliseconds wait = patience.allowed();
  const Clock::time_point start = world().now();
  if (const auto arrived = sa().await_report(event, wait)) {
    patience.came_after(world().now() - start);
    held();
    return arrived->notice;
  }
  patience.stayed_away();
  const bool in_full = wait == report_time || wait == sweep_time;
  event.about().fail(
      "no Report",
      in_full ? fmt::format("a Report within {} s", wait.count() / 1000)
              : fmt::format("a Report within {} ms, since an earlier one never came", wait.count()),
      what_came());
  abandon();
}

void expect_from_sm(const Event& event) {
  const Notice notice = await(event);
  const EndPort* sm = fabric().find(sa().local().sm_lid);
  Notice expected = notice;
  expected.set(Notice::is_generic, true)
      .set(Notice::type, subnet_management)
      .set(Notice::producer_type, class_manager)
      .set(Notice::issuer_lid, sa().local().sm_lid);
  if (sm) expected.set(Notice::issuer_gid, sm->gid());
  for (const Field* field : Notice::layout.fields) {
    event.about().expect(field->equal_in(notice.bytes, expected.bytes),
                         words("{} is wrong", field->name), field->text_in(expected.bytes),
                         field->text_in(notice.bytes));
  }
}

Gid create_and_delete() {
  const Gid mgid = fresh_mgid();
  join(creation(mgid));
  leave(mgid);
  return mgid;
}

// Causes trap 66, and returns once trap 67 shows that its time has passed.
Event past_creation() {
  const Gid mgid = create_and_delete();
  await({trap::group_deleted, mgid});
  return {trap::group_created, mgid};
}

CHECK(Report, AtAll, .id = "report.absent", .level = Level::write,
      .statement = "Reports are not switched off: a subscriber to traps 66 and 67 gets some") {
  reports_are_absent() = false;
  listen({trap::group_created, trap::group_deleted});

  create_and_delete();
  held();
  if (sa().await_report([](const Notice&) { return true; }, report_time)) return;
  reports_are_absent() = true;
  about("the SA")
      .advisory(run_options().may_be_nvidias_sm)
      .fail("no Report at all", words("a Report within {} s", report_time.count() / 1000), "none");
}

CHECK(Report, Groups, .id = "report.group", .level = Level::write,
      .cites = "o14-12.1.11, C13-32.1.2",
      .statement = "Traps 66 and 67 are reported by the SM and name the group") {
  listen({trap::group_created, trap::group_deleted});

  const Gid mgid = fresh_mgid();
  const Event created{trap::group_created, mgid};
  const Event deleted{trap::group_deleted, mgid};
  join(creation(mgid));
  expect_from_sm(created);
  deleted.about().expect_that(deleted.count(), Eq(0U), unwanted_report);
  leave(mgid);
  expect_from_sm(deleted);
}

CHECK(Report, Once, .id = "report.once", .level = Level::write, .basis = Basis::convention,
      .statement = "A group is reported once, however it is joined, and the subscription goes on") {
  listen_alone({trap::group_created});

  const Event first{trap::group_created, fresh_mgid()};
  join(creation(first.subject));
  await(first);
  join(membership(first.subject, join_state::full | join_state::non_member));
  await({trap::group_created, create_and_delete()});
  first.about().expect(first.count() == 1, "the Report is repeated", "1 Report",
                       words("{} Reports", first.count()));
}

// OpenSM sends an unanswered Report every 200 ms. One repeat may be due to a late answer.
bool comes_three_times(const Event& event) {
  constexpr Milliseconds two_repeats{500};
  std::map<uint32_t, int> copies;
  size_t seen = 0;
  const auto third_copy = [&](const Notice& notice) {
    const uint32_t transaction = sa().reports()[seen++].header[SaHeader::tid];
    return event(notice) && ++copies[transaction] == 3;
  };
  return sa().await_report(third_copy, two_repeats).has_value();
}

bool answers_promptly(const Query<Member>& query) {
  const Clock::time_point asked = world().now();
  sa().get(query);
  return world().now() - asked <= Milliseconds{50};
}

CHECK(Report, Acknowledged, .id = "report.acknowledged", .level = Level::write,
      .basis = Basis::convention,
      .statement = "A Report that has been answered is not sent again") {
  constexpr int tries = 2;
  listen({trap::group_created});

  Event created{trap::group_created, {}};
  for (int i = 0; i < tries; ++i) {
    created.subject = fresh_mgid();
    join(creation(created.subject));
    await(created);
    if (!comes_three_times(created)) return;
  }
  need(answers_promptly(group_query(created.subject)),
       "an SA that gets our answer before it repeats");
  created.about().fail("the answer is ignored", "1 copy", "3 copies or more");
}

CHECK(Report, Stops, .id = "report.unsubscribed", .level = Level::write,
      .statement = "Reports stop after unsubscribing") {
  listen_alone({trap::group_created, trap::group_deleted});
  unsubscribe(subscription_to(trap::group_created));

  const Event created = past_creation();
  created.about().expect_that(created.count(), Eq(0U), unwanted_report);
}

// Narrows a subscription to trap 66.
using Narrowing = NamedValue<void (*)(Subscription&)>;

// A port that may be subscribed to, and does not issue the SM's traps.
const EndPort& bystander() {
  if (fabric().self().lid() != sa().local().sm_lid) return fabric().self();
  return *partners().front();
}

void subscribe_narrowly(const Narrowing& narrowing) {
  listen_alone();
  Subscription subscription = subscription_to(trap::group_created);
  narrowing.value(subscription);
  subscribe(subscription);
  subscribe(subscription_to(trap::group_deleted));
}

SUITE(ReportWanted,
      std::vector<Narrowing>{
          {"type_and_producer",
           [](Subscription& it) {
             it.unmasked(InformInfo::type, subnet_management)
                 .unmasked(InformInfo::producer_type, class_manager);
           }},
          {"all_traps",
           [](Subscription& it) {
             need_key();
             it.unmasked(InformInfo::trap_number, InformInfo::any);
           }},
          {"gid", [](Subscription& it) { it = from_gid(it, sm_port().gid()); }},
          {"lid_range",
           [](Subscription& it) { it = from_lids(it, sm_port().lid(), sm_port().lid()); }},
          {"lid", [](Subscription& it) { it = from_lids(it, sm_port().lid(), {}); }}});

CHECK_P(ReportWanted, Arrives, .id = "report.match", .level = Level::write,
        .statement = "A notice is reported to a subscription that its issuer and kind match") {
  // A Report that is lost comes again, but after the next one.
  constexpr int tries = 3;
  subscribe_narrowly(param);
  Event created = past_creation();
  for (int i = 1; i < tries && created.count() == 0; ++i) created = past_creation();
  created.about().expect(created.count() > 0, "the subscription does not match", "a Report",
                         "only the next trap's");
}

SUITE(ReportUnwanted,
      std::vector<Narrowing>{
          {"trap", [](Subscription& it) { it.unmasked(InformInfo::trap_number, trap::port_up); }},
          {"type", [](Subscription& it) { it.unmasked(InformInfo::type, 1); }},
          {"producer", [](Subscription& it) { it.unmasked(InformInfo::producer_type, 1); }},
          {"vendor", [](Subscription& it) { it.unmasked(InformInfo::is_generic, 0); }},
          {"gid", [](Subscription& it) { it = from_gid(it, bystander().gid()); }},
          {"lid_range",
           [](Subscription& it) { it = from_lids(it, bystander().lid(), bystander().lid()); }}});

CHECK_P(ReportUnwanted, StaysAway, .id = "report.mismatch", .level = Level::write,
        .statement = "A notice is not reported to a subscription for another issuer or kind") {
  subscribe_narrowly(param);
  const Event created = past_creation();
  created.about().expect_that(created.count(), Eq(0U), unwanted_report);
}

CHECK(Report, LastFullMember, .id = "report.last_full_member", .level = Level::disruptive,
      .cites = "o15-0.2-1.9",
      .statement = "Trap 67 is reported when the last full member leaves, whoever else remains") {
  const Gid other = partners().front()->gid();
  listen({trap::group_deleted});
  const Event deleted{trap::group_deleted, fresh_mgid()};
  join(marked_creation(deleted.subject));
  join(membership_of(other, deleted.subject, join_state::full | join_state::non_member));

  require_ok(sa().remove(membership_of(other, deleted.subject)));
  past_creation();
  deleted.about().expect_that(deleted.count(), Eq(0U), unwanted_report);
  leave(deleted.subject);
  await(deleted);
}

CHECK(Report, Partition, .id = "report.partition", .level = Level::disruptive,
      .cites = "o13-17.1.1", .needs = {Need::lab},
      .statement = "A group is reported to those in its partition and no others, whoever made it") {
  const auto [host, foreign] = host_in_another_partition();
  const auto other = client_at(*host);
  const auto made_in = [&, creator = host->gid()](PKey key) {
    const Gid mgid = mgid_shared_with(*other);
    const auto request = marked_creation(mgid).where(Member::port_gid, creator);
    require_ok(other->set(Query(request).where(Member::pkey, key)));
    require_ok(other->remove(membership_of(creator, mgid)));
    return mgid;
  };
  listen({trap::group_created, trap::group_deleted});

  const Gid hidden = made_in(foreign);
  await({trap::group_deleted, made_in(as_full_member(path_to(*host)[PathRecord::pkey]))});
  for (const uint16_t number : {trap::group_created, trap::group_deleted}) {
    const Event event{number, hidden};
    event.about().expect(event.count() == 0, "a Report about another partition's group",
                         "no Report", words("one for a group with P_Key {}", foreign));
  }
}

CHECK(Report, Ports, .id = "report.port", .level = Level::disruptive,
      .cites = "C14-72.1.1, C14-72.1.2", .needs = {Need::lab},
      .statement = "Traps 65 and 64 are reported when a port goes and comes, and name it") {
  const Gid gid = spare_gid();
  listen({trap::port_up, trap::port_down});

  const Event gone{trap::port_down, gid};
  const Event back{trap::port_up, gid};
  {
    const Unplugged unplugged;
    expect_from_sm(gone);
    back.about().expect_that(back.count(), Eq(0U), unwanted_report);
  }
  expect_from_sm(back);
}

}  // namespace
}  // namespace ibconform
