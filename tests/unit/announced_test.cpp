// Requests that are sent side by side end as they would alone.
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/unit/scripted_sa.h"

namespace ibconform::announced_test {

class Announcing : public ::testing::Test {
 protected:
  Client connect(Level level) {
    return {std::make_unique<ScriptedPort>(scripted), {.level = level, .request_rate = 0}};
  }

  // The SA gives each Set of a NodeRecord the next of these fates, and ignores all other Sets.
  void script(std::deque<std::optional<Status>> fates) {
    scripted.fate = [fates](const SaHeader& header) mutable -> std::optional<Status> {
      if (header[SaHeader::method] != Method::set) return Status::ok;
      if (header[SaHeader::attribute] != NodeRecord::layout.attribute) return std::nullopt;
      const std::optional<Status> fate = fates.at(0);
      fates.pop_front();
      return fate;
    };
  }

  auto sent_like(const Request& request) const {
    return std::ranges::count_if(scripted.received, [&](const SaHeader& header) {
      return header[SaHeader::method] == request.method &&
             header[SaHeader::attribute] == request.layout->attribute;
    });
  }

  ScriptedSa scripted;
  const Request node = Query<NodeRecord>().request(Method::set);
  const Request link = Query<LinkRecord>().request(Method::set);
};

TEST_F(Announcing, AllLeaveWithTheFirstAndOneLostAnswerIsNotSilence) {
  script({std::nullopt, Status::unsupported});
  Client client = connect(Level::disruptive);
  client.announce(node);
  client.announce(link);
  EXPECT_EQ(sent_like(link), 0);

  EXPECT_EQ(client.exchange_or_silence(node).value().status, Status::unsupported);
  EXPECT_EQ(sent_like(link), 2);
  EXPECT_FALSE(client.exchange_or_silence(link));
  EXPECT_EQ(sent_like(link), 2);
  EXPECT_EQ(std::ranges::min(scripted.timeouts), ClientOptions().timeout);

  EXPECT_FALSE(client.exchange_or_silence(link));
  EXPECT_EQ(sent_like(link), 4) << "a second look asks again";
}

TEST_F(Announcing, BusyIsNoAnswer) {
  script({Status::busy, Status::invalid});
  Client client = connect(Level::disruptive);
  client.announce(node);
  EXPECT_EQ(client.exchange_or_silence(node).value().status, Status::invalid);
}

TEST_F(Announcing, ItIsNoWayAroundTheSafetyLevel) {
  Client client = connect(Level::read);
  const Request query = Query<ClassPortInfo>().request(Method::get);
  client.announce(link);
  client.announce(query);
  EXPECT_TRUE(client.exchange_or_silence(query));
  EXPECT_EQ(sent_like(link), 0);
}

TEST_F(Announcing, AWrongKeyIsSentOnce) {
  script({std::nullopt});
  Client client = connect(Level::disruptive);
  Request wrong = node;
  wrong.trust = Trust::wrong_key;
  client.announce(wrong);
  EXPECT_FALSE(client.exchange_or_silence(wrong));
  EXPECT_EQ(sent_like(wrong), 1);
}

}  // namespace ibconform::announced_test
