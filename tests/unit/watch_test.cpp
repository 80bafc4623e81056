#include "harness/watch/watch.h"

#include <gtest/gtest.h>

#include "harness/sa/lookout.h"
#include "harness/transport/port_wrappers.h"
#include "harness/watch/feeds.h"
#include "harness/watch/judgement.h"
#include "harness/watch/pkey_roll.h"
#include "harness/watch/pulse.h"
#include "tests/unit/scripted_sa.h"

namespace ibconform::watching::watch_test {

using Fate = Absence::Fate;

template <class R>
Table table_of(std::vector<R> records) {
  Table table(R::layout);
  for (const R& record : records) table.add(record.bytes);
  return table;
}

std::vector<Fate> fates(const Roster& roster, double now) {
  std::vector<Fate> all;
  for (const Absence& absence : roster.absences(now)) all.push_back(absence.fate);
  return all;
}

// Probes 1 to `last`, four a second, after an answer at 0. Returns the pulse, and counts in
// `needing_the_lock`.
Pulse probed_until(uint32_t last, bool alive = false, unsigned* needing_the_lock = nullptr) {
  Pulse pulse;
  pulse.probe_sent(Probe::service, 0, 0);
  pulse.served(0, 0);
  for (uint32_t ticket = 1; ticket <= last; ++ticket) {
    const Probe probe = pulse.next_probe(ticket / 4.0);
    pulse.probe_sent(probe, ticket, ticket / 4.0);
    if (probe == Probe::life && alive) pulse.saw_life(ticket);
    if (probe == Probe::service && needing_the_lock) ++*needing_the_lock;
  }
  return pulse;
}

TEST(Pulse, OneLostProbeIsNoOutageButMayHideARestart) {
  const auto recovery = probed_until(3, true).served(3, 0.75);
  EXPECT_FALSE(recovery.outage);
  EXPECT_TRUE(recovery.dropped);
}

TEST(Pulse, ALateAnswerToTheOnlyProbeIsNothing) {
  const auto recovery = probed_until(1).served(1, 60);
  EXPECT_FALSE(recovery.outage || recovery.dropped);
}

TEST(Pulse, AnSmThatAnswersAnOldProbeHasForgottenNothing) {
  const auto recovery = probed_until(44).served(1, 11.1);
  EXPECT_NEAR(recovery.outage.value().seconds, 10.85, 0.001);
  EXPECT_FALSE(recovery.dropped);
  EXPECT_TRUE(probed_until(44).served(44, 11.1).dropped);
}

TEST(Pulse, SignsOfLifeEndNoOutageAndFewProbesWaitForTheLock) {
  unsigned waiting = 0;
  Pulse pulse = probed_until(240, true, &waiting);
  EXPECT_TRUE(pulse.in_outage());
  EXPECT_EQ(waiting, 5U);
  EXPECT_EQ(pulse.next_probe(60), Probe::life);
  pulse.saw_no_life();
  pulse.saw_life(241);
  EXPECT_EQ(pulse.next_probe(60), Probe::service);
}

TEST(Outages, WhatWasNotSeenIsNeitherAPassNorAFailure) {
  const auto judged = [](std::vector<Outage> outages, Span blind) {
    const auto [findings, doubt] =
        judge_outages({.max_outage = 5, .outages = std::move(outages), .blind_spells = {blind}});
    if (!findings.empty()) return "fail";
    return doubt.empty() ? "pass" : "doubt";
  };
  EXPECT_STREQ(judged({}, {10, 14}), "pass");
  EXPECT_STREQ(judged({}, {10, 16}), "doubt");
  EXPECT_STREQ(judged({{14, 4, true}}, {10, 14}), "doubt");
  EXPECT_STREQ(judged({{20, 4, true}}, {10, 14}), "pass");
  EXPECT_STREQ(judged({{9, 7, true}}, {10, 14}), "doubt");
  EXPECT_STREQ(judged({{9, 10, true}}, {10, 14}), "fail");
}

TEST(PKeyTables, SelfExplainsOnlyWhatPassesFromOneMasterToTheOther) {
  const PKey limited{0x7fff};
  const PKey red{0x8021};
  const SmPortKeys usual{{default_pkey}, {limited}};
  const SmPortKeys with_red{{default_pkey, red}, {limited}};
  EXPECT_TRUE(self_explains(usual, {}));
  EXPECT_TRUE(self_explains(with_red, with_red));
  EXPECT_FALSE(self_explains(with_red, usual));
  EXPECT_FALSE(self_explains(with_red, {{default_pkey, red}, {limited, red}}));
  EXPECT_FALSE(self_explains({{limited}, {default_pkey}}, usual));
  EXPECT_FALSE(self_explains({{default_pkey}, {limited, red}}, usual));
}

const Gid job_group{0xff12'a01b'ffff'0000, Guid{7}};
const McMemberRecord group_record = McMemberRecord().set(McMemberRecord::mgid, job_group);
const Table no_groups(McMemberRecord::layout);

TEST(Roster, AGroupIsLostOnlyIfItWentAcrossTrouble) {
  Roster roster({});
  roster.take(Watched::groups, no_groups, {0, 0});
  roster.take(Watched::groups, table_of<McMemberRecord>({group_record}), {2, 2});
  EXPECT_TRUE(roster.take(Watched::groups, no_groups, {4, 4}).empty());
  roster.troubles().suspect({5, 6});
  EXPECT_TRUE(fates(roster, 7).empty());

  roster.take(Watched::groups, table_of<McMemberRecord>({group_record}), {8, 8});
  roster.take(Watched::groups, no_groups, {10, 10});
  roster.troubles().suspect({9, 11});
  EXPECT_EQ(fates(roster, 11), std::vector{Fate::short_lived});

  for (const double now : {12, 30}) {
    roster.take(Watched::groups, table_of<McMemberRecord>({group_record}), {now, now});
  }
  roster.take(Watched::groups, no_groups, {32, 32});
  roster.troubles().suspect({31, 33});
  roster.take(Watched::groups, no_groups, {5000, 5000});
  EXPECT_EQ(fates(roster, 5000), std::vector{Fate::lost});
}

TEST(Roster, WhatWentBeforeTheSilenceOfAFailoverIsNotPutDownToIt) {
  Roster roster({});
  roster.take(Watched::groups, table_of<McMemberRecord>({group_record}), {0, 0});
  roster.take(Watched::groups, no_groups, {2, 2});
  roster.troubles().suspect({3, 4});
  roster.troubles().confirm_within({1, 5});
  EXPECT_EQ(fates(roster, 5), std::vector{Fate::left});
}

TEST(Roster, WhatIsMissingIsDatedByWhenItWentAndNotByWhenThatWasNoticed) {
  for (const auto& [trouble, since] :
       {std::pair{Span{5, 20}, 5.0}, std::pair{Span{1, 20}, 3.0}, std::pair{Span{22, 23}, 3.0}}) {
    Roster roster({});
    roster.take(Watched::groups, table_of<McMemberRecord>({group_record}), {3, 3});
    roster.troubles().suspect(trouble);
    roster.take(Watched::groups, no_groups, {21, 21});
    EXPECT_EQ(roster.absences(30).at(0).since, since);
    EXPECT_EQ(roster.absences(30).at(0).noticed, 21);
  }
}

TEST(Account, TellsOfOutagesMastersAndEachLostHostOnce) {
  Timeline timeline{.sa_answers = true, .reigns = {{0, "a"}}};
  EXPECT_EQ(account_of(timeline), "no outage was seen; the master is still a");

  timeline.outages = {{1, 2, true}, {5, 9, true}};
  timeline.reigns.push_back({14, "b"});
  EXPECT_TRUE(account_of(timeline).ends_with("whether hosts joined again was not seen"));

  timeline.headcounts.at(raw(Watched::memberships)) = {{0, 5}};
  for (const auto& [name, fate] :
       {std::pair{"gpu1 mlx5_0", Fate::lost}, std::pair{"gpu1 mlx5_1", Fate::lost},
        std::pair{"gpu2 mlx5_0", Fate::lost}, std::pair{"gpu3 mlx5_0", Fate::on_demand}})
    timeline.absences.push_back({Watched::memberships, fate, "a group", NamedPort{name}});
  EXPECT_EQ(account_of(timeline),
            "the SA had 2 outages of 11.0 s in all and 9.0 s at most; the new master is b; "
            "2 hosts did not join again: gpu[1-2]");
}

TEST(Roster, OfWhatWasThereAtFirstOnlyABroadcastGroupMayNotLeave) {
  Roster roster({});
  const auto broadcast =
      McMemberRecord().set(McMemberRecord::mgid, ipoib_broadcast_gid(default_pkey));
  roster.take(Watched::groups, table_of<McMemberRecord>({broadcast, group_record}), {0, 0});
  roster.take(Watched::groups, no_groups, {2, 2});
  EXPECT_EQ(fates(roster, 2), (std::vector{Fate::lost, Fate::left}));
}

TEST(Roster, AnSaThatHasNoMembersLeftHasRestarted) {
  Roster roster({});
  std::vector<McMemberRecord> members(
      2, McMemberRecord()
             .set(McMemberRecord::mgid, ipoib_broadcast_gid(default_pkey))
             .set(McMemberRecord::join_state, join_state::full));
  members[1].set(McMemberRecord::port_gid, here);
  roster.take(Watched::memberships, table_of(members), {0, 0});
  roster.take(Watched::memberships, no_groups, {2, 2});
  EXPECT_EQ(fates(roster, 2), (std::vector{Fate::lost, Fate::lost}));
}

TEST(Roster, OneHostThatLosesIpoibIsALossThoughTheSmSeemedUndisturbed) {
  for (const auto& [mgid, fate] : {std::pair{ipoib_broadcast_gid(default_pkey), Fate::lost},
                                   std::pair{Gid{0xff12'0000'0000'0000, Guid{1}}, Fate::left}}) {
    Roster roster({});
    const auto stays = McMemberRecord()
                           .set(McMemberRecord::mgid, mgid)
                           .set(McMemberRecord::join_state, join_state::full);
    const auto goes = McMemberRecord(stays).set(McMemberRecord::port_gid, here);
    roster.take(Watched::memberships, table_of<McMemberRecord>({stays, goes}), {0, 0});
    roster.take(Watched::memberships, table_of<McMemberRecord>({stays}), {2, 2});
    EXPECT_EQ(fates(roster, 2), std::vector{fate});
  }
}

TEST(Roster, ASendOnlyMemberIsNotWaitedFor) {
  Roster roster({});
  const auto sender =
      McMemberRecord(group_record).set(McMemberRecord::join_state, join_state::send_only);
  roster.take(Watched::memberships, table_of<McMemberRecord>({sender}), {0, 0});
  roster.troubles().suspect({1, 2});
  roster.take(Watched::memberships, no_groups, {3, 3});
  EXPECT_EQ(fates(roster, 3), std::vector{Fate::on_demand});
}

TEST(Roster, AGroupThatOnlySendersKeptAliveIsNotWaitedFor) {
  for (const auto& [state, fate] :
       {std::pair{join_state::send_only_full, Fate::on_demand},
        std::pair{join_state::send_only, Fate::lost}, std::pair{join_state::full, Fate::lost}}) {
    Roster roster({});
    roster.take(Watched::groups, table_of<McMemberRecord>({group_record}), {0, 0});
    roster.take(Watched::memberships,
                table_of<McMemberRecord>(
                    {McMemberRecord(group_record).set(McMemberRecord::join_state, state)}),
                {0, 0});
    roster.troubles().confirm_within({1, 2});
    for (const Watched kind : {Watched::groups, Watched::memberships})
      roster.take(kind, no_groups, {3, 3});
    EXPECT_EQ(fates(roster, 3).at(0), fate);
  }
}

TEST(Succession, LostRequestsAreNoTroubleIfTheMasterHasRunOn) {
  using Sm = SmInfoRecord;
  for (const auto& [count, fate] :
       {std::pair{1010U, Fate::left}, std::pair{900U, Fate::lost}, std::pair{1500U, Fate::lost}}) {
    Roster roster({});
    Succession succession(roster);
    Sm master =
        Sm().set(Sm::guid, Guid{1}).set(Sm::state, SmState::master).set(Sm::act_count, 1000);
    succession.take({&master, 1}, Lid{}, {0, 0});
    roster.take(Watched::groups, table_of<McMemberRecord>({group_record}), {0, 0});
    roster.troubles().suspect({1, 2});
    roster.take(Watched::groups, no_groups, {3, 3});
    master.set(Sm::act_count, count);
    succession.take({&master, 1}, Lid{}, {4, 4});
    EXPECT_EQ(fates(roster, 4), std::vector{fate}) << count;
  }
}

TEST(Roster, ALeaseExcusesAServiceOnceItHasRunOutUnlessItWasBeingRenewed) {
  const Table leased = table_of<ServiceRecord>({ServiceRecord().set(ServiceRecord::lease, 10)});
  for (const double last_seen : {2.0, 30.0}) {
    Roster roster({});
    roster.take(Watched::services, leased, {0, 0});
    roster.take(Watched::services, leased, {last_seen, last_seen});
    roster.troubles().suspect({last_seen, last_seen + 1});
    roster.take(Watched::services, Table(ServiceRecord::layout), {last_seen + 2, last_seen + 2});
    EXPECT_EQ(fates(roster, last_seen + 2), std::vector{Fate::lost});
    EXPECT_EQ(fates(roster, 60), std::vector{last_seen < 10 ? Fate::expired : Fate::lost});
  }
}

TEST(Succession, AnSmIsCalledStuckOnce) {
  using Sm = SmInfoRecord;
  Roster roster({});
  Succession succession(roster);
  const std::vector sms{Sm().set(Sm::guid, Guid{1}).set(Sm::state, SmState::master),
                        Sm().set(Sm::guid, Guid{2}).set(Sm::state, SmState::discovering)};
  std::vector<std::string> kinds;
  for (int second = 0; second < 60; ++second) {
    const double now = second;
    for (const auto& event : succession.take(sms, Lid{}, {now, now})) kinds.push_back(event.kind);
  }
  EXPECT_EQ(kinds, (std::vector<std::string>{"master", "sm_discovering", "standby_stuck"}));
}

TEST(Feeds, StayUnderTheirLimitHoweverLargeTheTables) {
  for (const size_t bytes : {size_t{1000}, size_t{1'200'000}, size_t{60'000'000}}) {
    double a_second = 0;
    for (const Feed& feed : all_feeds())
      a_second += static_cast<double>(bytes) / feed.gap_after(bytes);
    EXPECT_LE(a_second, 100'001);
  }
}

TEST(Lookout, SendsNoWriteAndNothingThatCanHurtAnSmThatIsSweeping) {
  ScriptedSa sa;
  Lookout lookout(std::make_unique<ScriptedPort>(sa), {});
  for (const Request& request :
       {Query<ServiceRecord>().request(Method::set), Query<PathRecord>().request(Method::get_table),
        Query<LinearForwardingRecord>()
            .where(LinearForwardingRecord::lid, switch_lid)
            .request(Method::get_table)}) {
    EXPECT_THROW(lookout.send(request, Milliseconds(1)), Refused);
  }
  EXPECT_TRUE(sa.received.empty());
}

TEST(LastingPort, IsOpenedAgainAfterItsDeviceHasGone) {
  struct GonePort : ScriptedPort {
    using ScriptedPort::ScriptedPort;
    void send(ByteView, Milliseconds) override { throw CouldNotTest("no such device"); }
  };
  ScriptedSa sa;
  Lookout lookout(
      lasting(std::make_unique<GonePort>(sa), [&] { return std::make_unique<ScriptedPort>(sa); }),
      {});
  const Request probe = Query<ClassPortInfo>().request(Method::get);
  lookout.send(probe, Milliseconds(1000));
  EXPECT_FALSE(lookout.receive(Milliseconds(0)));
  lookout.port().refresh();
  lookout.send(probe, Milliseconds(1000));
  EXPECT_TRUE(lookout.receive(Milliseconds(0)).value().from_the_sa);
}

TEST(Watch, NoSecondHoldsMoreThanTenRequestsOnceStarted) {
  ScriptedSa sa;
  std::vector<Clock::time_point> sent;
  sa.fate = [&](const SaHeader&) {
    sent.push_back(Clock::now());
    return sent.size() % 5 == 0 ? Status::busy : Status::ok;
  };
  watch_fabric(std::make_unique<ScriptedPort>(sa), {.key = 1},
               {.seconds = 1.5, .state_of = [](const LocalPort&) { return PortState::active; }});
  constexpr size_t first_reading = 10;
  ASSERT_GT(sent.size(), first_reading);
  for (size_t index = first_reading; index < sent.size(); ++index) {
    EXPECT_GT(sent[index] - sent[index - 1], Milliseconds(100));
  }
}

}  // namespace ibconform::watching::watch_test
