// When a simulated host asks the SA for something, and when it does not.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "harness/wire/class_records.h"
#include "tools/lab/hosts/sa_queue.h"
#include "tools/lab/network/port_info.h"

namespace ibconform::lab::lab_host_test {

using testing::ElementsAre;
using testing::IsEmpty;

class LabHost : public testing::Test {
 protected:
  void SetUp() override {
    port.pkeys = {0x7fff, 0x8010};
    host.look_at(port, false);
    ASSERT_THAT(joins(), ElementsAre(0xffff, 0x8010));
  }

  // Lets the host see its port, answers what it asks, and returns the P_Keys of its joins.
  std::vector<uint16_t> joins(bool client_reregister = false, Status status = Status::ok) {
    host.look_at(port, client_reregister);
    requests.clear();
    host.ask([&](Packet request) {
      requests.push_back(std::move(request));
      return static_cast<Host::Ticket>(requests.size());
    });
    std::vector<uint16_t> keys;
    Host::Ticket ticket = 0;
    for (Packet answer : requests) {
      if (answer.attribute() == McMemberRecord::layout.attribute) {
        keys.push_back(raw(McMemberRecord::pkey.read(answer.sa().data)));
      }
      answer.set_status(raw(status));
      host.take_answer(++ticket, answer);
    }
    return keys;
  }

  PortStatus port{.port_guid = 7, .lid = 5, .sm_lid = 1, .state = port_active, .pkey_count = 4};
  Host host{{Guid{7}, 1}, true};
  std::vector<Packet> requests;
};

TEST_F(LabHost, JoinsAgainOnClientReregisterAndOnANewLid) {
  EXPECT_THAT(joins(true), ElementsAre(0xffff, 0x8010));
  EXPECT_EQ(host.state().client_reregisters, 1U);
  port.lid = 6;
  EXPECT_THAT(joins(), ElementsAre(0xffff, 0x8010));
}

TEST_F(LabHost, ANewSmLidAloneIsNoCause) {
  port.sm_lid = 2;
  host.try_again();
  EXPECT_THAT(joins(), IsEmpty());
  joins(true);
  EXPECT_EQ(be16toh(requests.at(0).address().lid), 2);
}

TEST_F(LabHost, OnlyAKeyThatComesOrMovesIsACause) {
  port.pkeys = {0xffff, 0x8010, 0x0020};
  EXPECT_THAT(joins(), ElementsAre(0x8020));
  port.pkeys = {0xffff, 0, 0, 0x8010};
  EXPECT_THAT(joins(), ElementsAre(0x8010));
  EXPECT_EQ(requests.size(), 1U);
  EXPECT_EQ(host.state().registrations.size(), 2U);
}

TEST_F(LabHost, ForgetsInSilenceWhenItsLinkGoesDown) {
  host.want({.kind = Registration::Kind::service, .service_id = 9});
  joins();
  port.state = port_down;
  joins();
  EXPECT_THAT(requests, IsEmpty());
  for (const Registration& each : host.state().registrations) EXPECT_FALSE(each.registered());
  port.state = port_active;
  joins();
  EXPECT_EQ(requests.size(), 3U);
}

TEST_F(LabHost, KeepsARefusalUntilItTriesAgain) {
  joins(true, Status::invalid);
  EXPECT_EQ(host.state().registrations.at(0).status, Status::invalid);
  EXPECT_THAT(joins(), IsEmpty());
  host.try_again();
  EXPECT_THAT(joins(), ElementsAre(0xffff, 0x8010));
  EXPECT_FALSE(host.has_failures());
}

TEST_F(LabHost, JoinsAndLeavesAnApplicationsGroup) {
  const Gid mgid{0xff12'0000'0000'0000, Guid{1}};
  host.want({.kind = Registration::Kind::group, .pkey = PKey{0x10}, .mgid = mgid});
  EXPECT_THAT(joins(), ElementsAre(0x8010));
  host.leave(mgid);
  joins();
  EXPECT_EQ(requests.at(0).header().method, raw(Method::remove));
  EXPECT_THAT(joins(true), ElementsAre(0xffff, 0x8010));
}

TEST_F(LabHost, OnlyASubscriberAnswersAReport) {
  Packet report;
  report.resize(mad_size);
  Notice::trap_number.write(report.sa().data, trap::port_down);
  EXPECT_FALSE(host.take_report(report));
  host.want({.kind = Registration::Kind::subscription, .trap = trap::port_down});
  EXPECT_TRUE(host.take_report(report).value().is_response());
  EXPECT_EQ(host.state().reports.at(0).trap, trap::port_down);
}

TEST_F(LabHost, ASilentSaGetsOneRepeatAtATimeAndTheRestOnceItAnswers) {
  SaQueue queue;
  Host::Ticket last = 0;
  host.look_at(port, true);
  host.ask([&](Packet request) {
    queue.add(host, ++last, std::move(request));
    return last;
  });
  std::vector<Packet> sent;
  const auto transmit = [&](Host& /*host*/, Packet packet) {
    sent.push_back(std::move(packet));
    return true;
  };

  const Clock::time_point start{std::chrono::hours(1)};
  const Clock::time_point repeat = queue.run(transmit, start).value();
  EXPECT_EQ(sent.size(), 2U);
  queue.run(transmit, repeat);
  EXPECT_EQ(sent.size(), 3U);
  EXPECT_FALSE(queue.settled(repeat));
  EXPECT_TRUE(queue.settled(start + std::chrono::minutes(1)));

  EXPECT_EQ(queue.note_answer(sent.back(), repeat), 1U);
  queue.run(transmit, repeat);
  EXPECT_EQ(queue.note_answer(sent.at(3), repeat), 2U);
  EXPECT_TRUE(queue.settled(repeat));
}

}  // namespace ibconform::lab::lab_host_test
