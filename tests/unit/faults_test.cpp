#include <gtest/gtest.h>

#include "harness/base/errors.h"
#include "tools/lab/faults/catalogue.h"
#include "tools/lab/faults/injector.h"

namespace ibconform::faults::faults_test {

constexpr Lid client{7};
constexpr uint64_t key = 0x1234;

Message request_for(const Layout& layout, Method method, uint64_t mask = 0) {
  Message request = Message::from({});
  request.header.set(SaHeader::method, method)
      .set(SaHeader::attribute, layout.attribute)
      .set(SaHeader::component_mask, mask);
  return request;
}

// What the client gets from an SM that grants everything; nothing if it gets no answer.
std::optional<Status> status_of(Injector& injector, const Message& request) {
  const Passage passage = injector.on_request(client, request.bytes());
  Delivery delivery = passage.answer;
  if (passage.to_sm) {
    Lid destination = passage.seen_as;
    delivery =
        injector.on_reply(destination, Message::from(*passage.to_sm).answer(Status::ok).bytes());
    EXPECT_EQ(destination, client);
  }
  if (delivery.copies == 0) return std::nullopt;
  return Message::from(delivery.mad).status();
}

std::vector<std::optional<Status>> thousand_answers(const std::vector<std::string>& faults) {
  Injector injector(faults, key);
  std::vector<std::optional<Status>> answers(1000);
  for (auto& answer : answers) {
    answer = status_of(injector, request_for(NodeRecord::layout, Method::get));
  }
  return answers;
}

std::vector<std::string> mutant_names() {
  std::vector<std::string> names;
  for (const Listed& fault : listing()) {
    if (fault.name.find('.') != std::string::npos) names.push_back(fault.name);
  }
  return names;
}

TEST(Conditions, TouchTheirShareOfExchanges) {
  EXPECT_NEAR(std::ranges::count(thousand_answers({"lose:5"}), std::optional<Status>()), 50, 20);
  EXPECT_NEAR(std::ranges::count(thousand_answers({"busy:20"}), Status::busy), 200, 40);
  EXPECT_NEAR(std::ranges::count(thousand_answers({"sometimes:10", "node.status.get-unsupported"}),
                                 Status::unsupported),
              100, 30);
  EXPECT_EQ(std::ranges::count(thousand_answers({"silent-after:30"}), Status::ok), 30);
}

TEST(Conditions, FollowTheSeed) {
  EXPECT_EQ(thousand_answers({"lose:50", "seed:3"}), thousand_answers({"seed:3", "lose:50"}));
  EXPECT_NE(thousand_answers({"lose:50", "seed:3"}), thousand_answers({"lose:50", "seed:4"}));
}

TEST(Conditions, ALostAnswerWasActedOnAndABusyOneWasNot) {
  const Bytes set = request_for(ServiceRecord::layout, Method::set).bytes();
  EXPECT_EQ(Injector({"lose:100"}, key).on_request(client, set).to_sm, set);
  EXPECT_FALSE(Injector({"busy:100"}, key).on_request(client, set).to_sm);
}

TEST(Conditions, LateAndRepeatedAnswersAreOtherwiseTrue) {
  Injector injector({"late:250", "repeat"}, key);
  const Message request = request_for(NodeRecord::layout, Method::get);
  const Bytes reply = request.answer(Status::no_records).bytes();
  Lid destination = injector.on_request(client, request.bytes()).seen_as;

  const Delivery delivery = injector.on_reply(destination, reply);

  EXPECT_EQ(delivery.mad, reply);
  EXPECT_EQ(delivery.copies, 2);
  EXPECT_EQ(delivery.delay.count(), 250);
}

TEST(EnhancedTrust, DropsMostUntrustedRequests) {
  Injector injector({"enhanced-trust"}, key);
  const uint64_t from = PathRecord::slid.mask, to = PathRecord::dgid.mask;
  Message nodes = request_for(NodeRecord::layout, Method::get_table);

  EXPECT_TRUE(status_of(injector, request_for(ClassPortInfo::layout, Method::get)));
  EXPECT_TRUE(status_of(injector, request_for(PathRecord::layout, Method::get_table, from | to)));
  EXPECT_FALSE(status_of(injector, request_for(PathRecord::layout, Method::get_table, from)));
  EXPECT_FALSE(status_of(injector, nodes));
  nodes.header.set(SaHeader::sm_key, key);
  EXPECT_TRUE(status_of(injector, nodes));
}

TEST(EnhancedTrust, LimitsWhatAPortHoldsAtOnce) {
  Injector injector({"enhanced-trust"}, key);
  const auto write = [&injector](Method method, uint64_t id) {
    Message request = request_for(ServiceRecord::layout, method);
    request.set(ServiceRecord::service_id, id);
    return status_of(injector, request);
  };
  for (uint64_t id = 0; id < 32; ++id) ASSERT_EQ(write(Method::set, id), Status::ok);

  EXPECT_EQ(write(Method::set, 32), Status::no_resources);
  EXPECT_EQ(write(Method::remove, 0), Status::ok);
  EXPECT_EQ(write(Method::set, 32), Status::ok);
}

TEST(Mutants, NeverAskTheSmForEveryPairOrForPortsWithoutALid) {
  const Message path = request_for(PathRecord::layout, Method::get_table, PathRecord::dlid.mask);
  const Message sl2vl = request_for(SlToVlRecord::layout, Method::get_table, 0x7);
  for (const std::string& name : mutant_names()) {
    Injector injector({name}, key);
    if (const auto sent = injector.on_request(client, path.bytes()).to_sm) {
      EXPECT_TRUE(Message::from(*sent).names(PathRecord::dlid)) << name;
    }
    if (const auto sent = injector.on_request(client, sl2vl.bytes()).to_sm) {
      const Message seen = Message::from(*sent);
      EXPECT_TRUE(seen.names(SlToVlRecord::lid) || seen.mask() == 0) << name;
    }
  }
}

// A fault runs inside the SM, so what it throws would end the SM.
TEST(Mutants, CopeWithAnyRequest) {
  std::mt19937_64 random(1);
  for (const std::string& name : mutant_names()) {
    Injector injector({name}, key);
    for (const Layout* layout : all_layouts()) {
      for (const Method method : {Method::get, Method::get_table, Method::set, Method::remove}) {
        Message request = request_for(*layout, method, random());
        std::ranges::fill(request.payload, random() % 2 == 0 ? 0 : random());
        ASSERT_NO_THROW(status_of(injector, request)) << name << ", " << layout->name;
      }
    }
  }
}

TEST(Catalogue, TakesNamesAsPeopleTypeThem) {
  for (const char* name : {"NODE.wrong.lid", " Lose:5 ", "late:0x10", "silent"}) {
    EXPECT_NO_THROW(validate(name)) << name;
  }
  for (const char* name : {"", "lose", "lose:", "lose:101", "lose:-1", "silent:1", "node.wrong"}) {
    EXPECT_THROW(validate(name), UsageError) << name;
  }
}

}  // namespace ibconform::faults::faults_test
