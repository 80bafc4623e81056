#include "harness/sa/answer_memo.h"

#include <gtest/gtest.h>

#include "harness/fabric/fabric.h"
#include "tests/unit/scripted_sa.h"

namespace ibconform::answer_memo_test {

class Remembering : public ::testing::Test {
 protected:
  static Request port_query(uint16_t lid) {
    return Query<PortInfoRecord>().where(PortInfoRecord::lid, Lid{lid}).request(Method::get);
  }

  // How many of these reach the SA when a new case asks them.
  size_t sent_by_a_case(const std::vector<Request>& requests) {
    memo.begin_case();
    const size_t before = client.traffic().requests;
    const std::vector<AnyReply> replies = client.exchange_all(requests);
    for (size_t index = 0; index < requests.size(); ++index)
      EXPECT_EQ(replies.at(index).request.payload, requests[index].payload);
    return client.traffic().requests - before;
  }

  ScriptedSa scripted;
  Client client{std::make_unique<ScriptedPort>(scripted),
                {.level = Level::write, .key = 1, .request_rate = 0, .write_rate = 0}};
  AnswerMemo memo;
  UsingMemo sharing{client, &memo};
};

TEST_F(Remembering, ALaterCaseGetsAnAnswerOnceAndThenAsksForItself) {
  EXPECT_EQ(sent_by_a_case({port_query(1), port_query(1)}), 2U);
  EXPECT_EQ(sent_by_a_case({port_query(2), port_query(1), port_query(3)}), 2U);
  EXPECT_EQ(sent_by_a_case({port_query(1), port_query(1), port_query(1)}), 2U);
}

TEST_F(Remembering, AQueryWithoutTheKeyIsAnotherQuery) {
  Request untrusted = port_query(1);
  untrusted.trust = Trust::untrusted;
  sent_by_a_case({port_query(1)});
  EXPECT_EQ(sent_by_a_case({untrusted}), 1U);
}

TEST_F(Remembering, WhatOtherHostsMayChangeIsAlwaysAskedFor) {
  const Request services = Query<ServiceRecord>().request(Method::get_table);
  sent_by_a_case({services});
  EXPECT_EQ(sent_by_a_case({services}), 1U);
}

TEST_F(Remembering, FreshTablesEndIt) {
  sent_by_a_case({port_query(1)});
  Fabric(client, {}).refresh();
  EXPECT_EQ(sent_by_a_case({port_query(1)}), 1U);
}

TEST_F(Remembering, AWriteEndsItEvenIfItIsRefused) {
  sent_by_a_case({port_query(1)});
  EXPECT_THROW(client.set(Query<NodeRecord>()), Refused);
  EXPECT_EQ(sent_by_a_case({port_query(1)}), 1U);
}

}  // namespace ibconform::answer_memo_test
