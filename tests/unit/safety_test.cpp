// The client against a scripted SA: what it refuses to send, and how it copes with a bad day.
#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <thread>

#include "tests/unit/scripted_sa.h"

namespace ibconform::safety_test {

using Member = McMemberRecord;
using namespace std::chrono_literals;

class Safety : public ::testing::Test {
 protected:
  Client& connect(ClientOptions options) {
    return client.emplace(std::make_unique<ScriptedPort>(sa), std::move(options));
  }
  Client& connect(Level level) {
    return connect({.level = level, .request_rate = 0, .write_rate = 0});
  }

  Query<Member> membership(uint8_t state, uint64_t serial = 1) {
    return Query<Member>()
        .where(Member::mgid, {0xff12'0000'0000'0000 | client->run_tag(), Guid{serial}})
        .where(Member::port_gid, here)
        .where(Member::join_state, state);
  }

  size_t sent(const Layout& layout, Method method) const {
    return std::ranges::count_if(sa.received, [&](const SaHeader& header) {
      return header[SaHeader::attribute] == layout.attribute && header[SaHeader::method] == method;
    });
  }

  void expect_unsent(const AnyQuery& query, Method method) {
    const Request request = query.request(method);
    const size_t before = sent(*request.layout, method);
    EXPECT_THROW(client->exchange(request), Refused) << request.describe();
    EXPECT_THROW(client->exchange_or_silence(request), Refused);
    EXPECT_THROW(client->exchange_all({&request, 1}), Refused);
    EXPECT_EQ(sent(*request.layout, method), before);
  }

  ScriptedSa sa;
  std::optional<Client> client;
};

TEST_F(Safety, TheReadLevelSendsNoWrite) {
  connect(Level::read);
  expect_unsent(membership(1), Method::set);
  expect_unsent(membership(1), Method::remove);
  expect_unsent(Query<InformInfo>(), Method::set);
}

TEST_F(Safety, TheWriteLevelSendsNothingDisruptive) {
  connect(Level::write);
  expect_unsent(membership(1).where(Member::port_gid, {link_local_prefix, Guid{0x22}}),
                Method::set);
  expect_unsent(membership(1).where(Member::mgid, ipoib_broadcast_gid(default_pkey)), Method::set);
  expect_unsent(Query<ServiceRecord>().where(ServiceRecord::service_gid, here), Method::remove);
  expect_unsent(Query<SmInfoRecord>(), Method::set);
  expect_unsent(Query<GuidInfoRecord>(), Method::set);
  expect_unsent(Query<NodeRecord>().trust(Trust::wrong_key), Method::get);
  expect_unsent(Query<PKeyTableRecord>().where(PKeyTableRecord::block_num, 1), Method::get);
  expect_unsent(Query<SlToVlRecord>().where(SlToVlRecord::lid, switch_lid), Method::get_table);
}

TEST_F(Safety, AWriteThatAFaultySaCouldKeepIsDisruptive) {
  const PKey foreign{0x8123};
  connect(Level::write);
  expect_unsent(membership(1).where(Member::port_gid, {link_local_prefix + 1, here.guid}),
                Method::set);
  expect_unsent(membership(1).where(Member::port_gid, Gid{}), Method::set);
  expect_unsent(membership(1).without(Member::mgid), Method::set);
  expect_unsent(membership(1).where(Member::pkey, foreign), Method::set);
  expect_unsent(membership(1).where(Member::pkey, PKey{}), Method::set);
  EXPECT_TRUE(client->set(membership(1).where(Member::pkey, default_pkey)).ok());
  EXPECT_TRUE(client->set(membership(1).where(Member::pkey, foreign)).ok());

  using Service = ServiceRecord;
  const auto endless = Query<Service>()
                           .where(Service::service_id, client->run_tag())
                           .where(Service::service_gid, here)
                           .where(Service::service_pkey, default_pkey);
  expect_unsent(Query(endless).where(Service::service_pkey, foreign), Method::set);
  expect_unsent(Query(endless).where(Service::service_key, {1}), Method::set);
  expect_unsent(Query(endless).without(Service::service_id), Method::set);
  EXPECT_TRUE(client->set(endless).ok());
  EXPECT_TRUE(
      client->set(Query(endless).where(Service::service_pkey, foreign).where(Service::lease, 600))
          .ok());
}

TEST_F(Safety, AGroupWithoutAFullMemberIsLeftAsOne) {
  connect(Level::write);
  client->set(membership(join_state::non_member));
  uint8_t ever_held = 0;
  sa.fate = [&](const SaHeader&) {
    for (const auto& [mgid, state] : sa.joined) ever_held |= state;
    return Status::ok;
  };
  EXPECT_TRUE(client->undo_writes().empty());
  EXPECT_EQ(ever_held, join_state::full | join_state::non_member);
  EXPECT_TRUE(sa.joined.empty());
}

TEST_F(Safety, NothingMoreIsMadeAtAnSaThatRemovesNothing) {
  connect(Level::write);
  sa.fate = [](const SaHeader& header) {
    return header[SaHeader::method] == Method::remove ? std::nullopt : std::optional(Status::ok);
  };
  for (uint64_t serial = 1; serial <= 3; ++serial) {
    client->set(membership(1, serial));
    EXPECT_EQ(client->undo_writes().size(), 1U);
  }
  expect_unsent(membership(1, 4), Method::set);
  sa.fate = [](const SaHeader&) { return Status::ok; };
}

TEST_F(Safety, AKindOfRequestThatIsIgnoredIsAwaitedInFullOnlyOnce) {
  connect({.timeout = 100s, .request_rate = 0});
  sa.fate = [](const SaHeader& header) {
    return header[SaHeader::attribute] == LinkRecord::layout.attribute ? std::nullopt
                                                                       : std::optional(Status::ok);
  };
  EXPECT_THROW(client->table(Query<LinkRecord>()), NoAnswer);
  EXPECT_EQ(std::ranges::min(sa.timeouts), 100s);
  sa.received.clear();
  sa.timeouts.clear();
  EXPECT_THROW(client->table(Query<LinkRecord>()), NoAnswer);
  client->table(Query<SmInfoRecord>());
  for (size_t i = 0; i < sa.received.size(); ++i) {
    EXPECT_EQ(sa.timeouts[i] < 100s, !sa.fate(sa.received[i])) << "request " << i;
  }
}

TEST_F(Safety, HazardsAreRefusedAtEveryLevel) {
  sa.switches = 10'000;
  connect(Level::disruptive);
  const auto on_switch = Query<SlToVlRecord>().where(SlToVlRecord::lid, switch_lid);
  expect_unsent(Query(on_switch).where(SlToVlRecord::output_port, 37), Method::get_table);
  expect_unsent(Query(on_switch).without(SlToVlRecord::lid).where(SlToVlRecord::input_port, 1),
                Method::get);
  EXPECT_TRUE(client->table(Query(on_switch).where(SlToVlRecord::output_port, 36)).ok());
  expect_unsent(Query<PathRecord>(), Method::get_table);
  expect_unsent(Query<PathRecord>().where(PathRecord::slid, Lid{}), Method::get);
  expect_unsent(Query<LinearForwardingRecord>(), Method::get_table);
  expect_unsent(membership(1).where(Member::rate_selector, Selector::less), Method::set);
  expect_unsent(Query<ServiceRecord>().where(ServiceRecord::lease, 1), Method::set);
  client->set(membership(join_state::full | join_state::send_only_full));
  expect_unsent(membership(join_state::full), Method::remove);
}

TEST_F(Safety, APortNumberIsNotSentAgainToAnSmThatWasAway) {
  connect(Level::read);
  const auto of_a_port = Query<SlToVlRecord>()
                             .where(SlToVlRecord::lid, switch_lid)
                             .where(SlToVlRecord::output_port, 36);
  client->table(Query<NodeRecord>());
  sa.fate = [lost = 0](const SaHeader&) mutable {
    return ++lost <= 2 ? std::nullopt : std::optional(Status::ok);
  };
  EXPECT_THROW(client->table(of_a_port), Refused);
  EXPECT_EQ(sent(SlToVlRecord::layout, Method::get_table), 1U);
  EXPECT_TRUE(client->table(of_a_port).ok());
  EXPECT_EQ(sent(NodeRecord::layout, Method::get_table), 2U);
}

class Forwarding : public Safety {
 protected:
  using Block = LinearForwardingRecord;

  static bool is_block(const SaHeader& header) {
    return header[SaHeader::attribute] == Block::layout.attribute;
  }
  size_t blocks_asked() const { return std::ranges::count_if(sa.received, is_block); }

  const Query<Block> of_the_switch = Query<Block>().where(Block::lid, switch_lid);
};

TEST_F(Forwarding, TheFirstBlockIsAskedForOnlyAtAKnownSwitch) {
  connect(Level::disruptive);
  for (const Method method : {Method::get, Method::get_table}) {
    expect_unsent(Query<Block>().where(Block::block_num, 0), method);
    for (const Lid lid : {Lid{0}, Lid{1}, switch_lid + 1, permissive_lid}) {
      expect_unsent(Query<Block>().where(Block::lid, lid), method);
    }
  }
  EXPECT_TRUE(client->table(Query<Block>().where(Block::block_num, 1)).ok());
  EXPECT_TRUE(client->table(of_the_switch).ok());
}

TEST_F(Forwarding, EachAttemptComesStraightAfterAPathFromTheSwitch) {
  connect(Level::read);
  sa.fate = [this](const SaHeader& header) -> std::optional<Status> {
    if (!is_block(header) || blocks_asked() > 2) return Status::ok;
    return blocks_asked() == 1 ? std::optional(Status::busy) : std::nullopt;
  };
  client->exchange_all(std::vector(2, of_the_switch.request(Method::get_table)));
  EXPECT_EQ(blocks_asked(), 4U);
  for (size_t index = 1; index < sa.received.size(); ++index) {
    if (!is_block(sa.received[index])) continue;
    EXPECT_EQ(sa.received[index - 1][SaHeader::attribute], PathRecord::layout.attribute);
  }
}

TEST_F(Forwarding, EachAttemptHasItsOwnProofAboutThatSwitchAlone) {
  connect(Level::read).exchange_all(std::vector(3, of_the_switch.request(Method::get_table)));
  for (size_t index = 2; index < sa.received.size(); ++index) {
    if (!is_block(sa.received[index])) continue;
    const SaHeader& proof = sa.received[index - 2];
    EXPECT_EQ(proof[SaHeader::attribute], SwitchInfoRecord::layout.attribute);
    EXPECT_EQ(proof[SaHeader::component_mask], SwitchInfoRecord::lid.mask);
  }
  EXPECT_EQ(blocks_asked(), 3U);
}

TEST_F(Forwarding, AProofThatCameLateOrHadToBeRepeatedIsNotReliedOn) {
  for (const bool lost : {false, true}) {
    sa.switch_info = {switch_lid};
    // While the path is on its way, another switch returns with the same LID.
    sa.fate = [this, lost](const SaHeader& header) -> std::optional<Status> {
      if (header[SaHeader::attribute] != PathRecord::layout.attribute || sa.switch_info.size() > 1)
        return Status::ok;
      sa.switch_info.push_back(switch_lid);
      if (lost) return std::nullopt;
      std::this_thread::sleep_for(30ms);
      return Status::ok;
    };
    EXPECT_THROW(connect(Level::read).table(of_the_switch), SwitchNotRouted);
    EXPECT_EQ(blocks_asked(), 0U);
  }
}

TEST_F(Forwarding, AnSaThatIsAlwaysSlowIsStillAsked) {
  sa.fate = [](const SaHeader&) {
    std::this_thread::sleep_for(15ms);
    return Status::ok;
  };
  EXPECT_TRUE(connect(Level::read).table(of_the_switch).ok());
}

TEST_F(Forwarding, ASwitchWithoutAPathIsNotAsked) {
  connect(Level::read);
  sa.fate = [](const SaHeader& header) {
    return header[SaHeader::attribute] == PathRecord::layout.attribute ? Status::no_records
                                                                       : Status::ok;
  };
  EXPECT_THROW(client->table(of_the_switch), SwitchNotRouted);
  EXPECT_EQ(blocks_asked(), 0U);
}

TEST_F(Forwarding, ALidThatHasPassedToAnotherSwitchIsNotAsked) {
  sa.path_source = switch_lid + 1;
  EXPECT_THROW(connect(Level::read).table(of_the_switch), SwitchNotRouted);
  EXPECT_EQ(blocks_asked(), 0U);
}

TEST_F(Forwarding, ALidThatAReturningSwitchStillHoldsIsNotAsked) {
  sa.switch_info = {switch_lid, switch_lid};
  EXPECT_THROW(connect(Level::read).table(of_the_switch), SwitchNotRouted);
  EXPECT_EQ(blocks_asked(), 0U);
}

TEST_F(Forwarding, ALoadTestTakesNoFirstBlock) {
  const auto request = [this](size_t) { return of_the_switch.request(Method::get_table); };
  EXPECT_THROW(connect(Level::disruptive).load(1, 1, request, [](const Timed&) { return true; }),
               Refused);
  EXPECT_EQ(blocks_asked(), 0U);
}

TEST_F(Safety, AGroupThatThePortWasInIsNeverTouched) {
  const Gid broadcast = ipoib_broadcast_gid(default_pkey);
  sa.joined[broadcast] = join_state::full;
  connect(Level::disruptive);
  expect_unsent(membership(1).where(Member::mgid, broadcast), Method::set);
  expect_unsent(membership(1).where(Member::mgid, broadcast), Method::remove);
  client.reset();
  EXPECT_EQ(sa.joined[broadcast], join_state::full);
}

TEST_F(Safety, AJoinIsUndoneEvenIfEveryAnswerToItWasLostOrWrong) {
  connect(Level::write);
  for (const std::optional<Status> fate :
       {std::optional<Status>(), std::optional(Status::invalid)}) {
    sa.fate = [&](const SaHeader& header) {
      return header[SaHeader::method] == Method::set ? fate : Status::ok;
    };
    client->exchange_or_silence(membership(5).request(Method::set));
    EXPECT_EQ(sa.joined.size(), 1U);
    sa.fate = [](const SaHeader&) { return Status::ok; };
    EXPECT_TRUE(client->undo_writes().empty());
    EXPECT_TRUE(sa.joined.empty());
  }
}

TEST_F(Safety, JoinsStopAtTheBudgetAndAreAllLeft) {
  connect(Level::write);
  uint64_t joins = 0;
  EXPECT_THROW(while (joins < 1000) client->set(membership(1, ++joins)), Refused);
  EXPECT_LT(joins, 400U);
  client.reset();
  EXPECT_TRUE(sa.joined.empty());
}

TEST_F(Safety, RequestsAndJoinsAreNoFasterThanTheirCaps) {
  connect({.level = Level::write, .request_rate = 200, .write_rate = 20});
  const Clock::time_point start = Clock::now();
  for (int count = 0; count < 11; ++count) client->get(Query<NodeRecord>());
  EXPECT_GE(Clock::now() - start, 48ms);
  for (uint64_t serial = 1; serial <= 3; ++serial) client->set(membership(1, serial));
  EXPECT_GE(Clock::now() - start, 145ms);
}

// An SA whose every answer takes `work`, in a world where nothing else takes time.
struct Pace : testing::Test {
  std::shared_ptr<ScriptedWorld> world = std::make_shared<ScriptedWorld>();
  Client client{world->open_port({}), {.world = world}};

  double requests_a_second(Clock::duration work) {
    constexpr int requests = 4000;
    world->sa.fate = [this, work](const SaHeader&) {
      world->time += work;
      return Status::ok;
    };
    const Clock::time_point start = world->time;
    for (int count = 0; count < requests; ++count) client.get(Query<NodeRecord>());
    return requests / world->seconds_since(start);
  }
};

TEST_F(Pace, AFastSaIsAskedAtTheCeiling) { EXPECT_NEAR(requests_a_second(10us), 5000, 10); }

TEST_F(Pace, HalfOfTheSasTimeIsLeftToOthersAsItSlowsDownAndRecovers) {
  EXPECT_NEAR(requests_a_second(5ms), 100, 2);
  EXPECT_NEAR(requests_a_second(50ms), 10, 0.1);
  EXPECT_NEAR(requests_a_second(5ms), 100, 2);
}

TEST_F(Pace, ALongPauseEarnsOnlyAShortBurst) {
  world->time += 1h;
  EXPECT_NEAR(requests_a_second(5ms), 100, 2);
}

TEST_F(Safety, BusyAndLostAnswersAreRetriedWithFreshTids) {
  connect(Level::read);
  const size_t before = sa.received.size();
  sa.fate = [&](const SaHeader&) -> std::optional<Status> {
    const size_t turn = sa.received.size() - before;
    if (turn == 2) return std::nullopt;
    return turn == 1 ? Status::busy : Status::ok;
  };
  EXPECT_TRUE(client->table(Query<LinkRecord>()).ok());
  EXPECT_EQ(sent(LinkRecord::layout, Method::get_table), 3U);
  std::set<uint32_t> tids;
  for (const SaHeader& header : sa.received) EXPECT_TRUE(tids.insert(header[SaHeader::tid]).second);
}

TEST_F(Safety, AWrongKeyIsSentOnceAndOnlyAfterAnUntrustedAnswer) {
  const auto keyed = [](const SaHeader& header) { return header[SaHeader::sm_key] != 0; };
  sa.fate = [&](const SaHeader& header) {
    return keyed(header) ? std::nullopt : std::optional(Status::ok);
  };
  EXPECT_THROW(connect({.key = 7}), KeyProblem);
  EXPECT_FALSE(keyed(sa.received.front()));
  EXPECT_EQ(std::ranges::count_if(sa.received, keyed), 1);
}

TEST_F(Safety, AnSaThatIsLockedIsWaitedForAndNotTakenToNeedTheKey) {
  sa.fate = [locked_for = 20](const SaHeader& header) mutable {
    const bool needs_lock = header[SaHeader::attribute] != ClassPortInfo::layout.attribute;
    return needs_lock && --locked_for > 0 ? std::nullopt : std::optional(Status::ok);
  };
  EXPECT_TRUE(connect({.request_rate = 0}).answers_untrusted());
  EXPECT_EQ(client->traffic().outages, 0U);
}

TEST_F(Safety, AnSaThatGivesPathsButNoNodesNeedsTheKey) {
  sa.fate = [](const SaHeader& header) {
    const bool is_node = header[SaHeader::attribute] == NodeRecord::layout.attribute;
    return is_node ? std::nullopt : std::optional(Status::ok);
  };
  EXPECT_THROW(connect({.request_rate = 0}), KeyProblem);
}

TEST_F(Safety, AKeyIsNotBlamedWhenTheSaFallsSilent) {
  sa.fate = [this](const SaHeader&) {
    return sa.received.size() > 1 ? std::nullopt : std::optional(Status::ok);
  };
  EXPECT_THROW(connect({.key = 7}), SaSilent);
}

TEST_F(Safety, AKeyThatStopsWorkingIsGivenUp) {
  const auto keyed = [](const SaHeader& header) { return header[SaHeader::sm_key] != 0; };
  connect({.level = Level::write, .key = 7, .request_rate = 0});
  client->set(membership(join_state::full));
  sa.received.clear();
  sa.fate = [&](const SaHeader& header) {
    return keyed(header) ? std::nullopt : std::optional(Status::ok);
  };
  EXPECT_THROW(client->table(Query<LinkRecord>()), SaSilent);
  EXPECT_TRUE(client->undo_everything().empty());
  EXPECT_EQ(std::ranges::count_if(sa.received, keyed), 6);
}

}  // namespace ibconform::safety_test
